#include "machine/system/process.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

namespace burnin {
namespace {

using namespace std::chrono_literals;

std::map<pid_t, Process*> running;

std::vector<std::string> environmentOf(const Command& command) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string variable = *entry;
    if (!command.environment.contains(variable.substr(0, variable.find('=')))) variables.push_back(variable);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) variables.push_back(name + "=" + *value);
  }
  return variables;
}

pid_t spawn(const Command& command, int output, int errors) {
  auto arguments = command.arguments;
  auto environment = environmentOf(command);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, command.inputFile.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, errors, STDERR_FILENO);

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t allSignals;
  sigfillset(&allSignals);
  posix_spawnattr_setsigdefault(&attributes, &allSignals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGDEF);

  pid_t pid = 0;
  const int error = posix_spawn(&pid, arguments.front().c_str(), &files, &attributes,
                                pointersTo(arguments).data(), pointersTo(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot run " + arguments.front());
  return pid;
}

}  // namespace

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::string ExitStatus::describe() const {
  return signal != 0 ? fmt::format("was killed by signal {}", signal)
                     : fmt::format("exited with code {}", code);
}

// The writing end stays open here too. A child's end is learnt from waitpid, never from its pipes,
// which its own children may hold for longer.
Process::Stream::Stream(LineHandler onLine) : lines_(std::move(onLine)) {
  if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
}

Process::Stream::~Stream() {
  for (const int end : ends_) close(end);
}

void Process::Stream::deliverWaiting() {
  int waiting = 0;
  if (ioctl(readEnd(), FIONREAD, &waiting) != 0 || waiting == 0) return;
  std::string chunk(waiting, '\0');
  const auto size = read(readEnd(), chunk.data(), chunk.size());
  if (size > 0) feed(std::string_view{chunk}.substr(0, size));
}

void Process::Stream::feed(std::string_view chunk) {
  while (!chunk.empty()) {
    if (std::exchange(afterReturn_, false) && chunk.starts_with('\n')) chunk.remove_prefix(1);
    const auto end = chunk.find('\r');
    lines_.feed(chunk.substr(0, end));
    if (end == std::string_view::npos) return;
    afterReturn_ = lines_.isInLine();
    lines_.finish();
    chunk.remove_prefix(end + 1);
  }
}

bool Process::Stream::finish() {
  deliverWaiting();
  const bool inLine = lines_.isInLine();
  lines_.finish();
  return inLine;
}

Process::Process(const Command& command, LineHandler onLine)
    : onLine_(std::move(onLine)),
      output_([this](std::string_view line) { deliver(line); }),
      errors_([this](std::string_view line) { deliver(line); }),
      pid_(spawn(command, output_.writeEnd(), errors_.writeEnd())) {
  running[pid_] = this;
}

Process::~Process() {
  onLine_ = nullptr;
  terminate();
  if (!exitStatus_) running.erase(pid_);
}

void Process::serviceAll(Duration limit) {
  std::vector<pollfd> streams;
  for (const auto& [pid, process] : running) {
    streams.push_back({.fd = process->output_.readEnd(), .events = POLLIN});
    streams.push_back({.fd = process->errors_.readEnd(), .events = POLLIN});
  }
  poll(streams.data(), streams.size(), static_cast<int>(limit.count()));
  for (const auto& [pid, process] : running) {
    process->output_.deliverWaiting();
    process->errors_.deliverWaiting();
  }
  int waitStatus = 0;
  for (pid_t pid = 0; (pid = waitpid(-1, &waitStatus, WNOHANG)) > 0;) {
    if (const auto entry = running.extract(pid)) entry.mapped()->markEnded(waitStatus);
  }
}

void Process::serviceFor(Duration duration) {
  for (const auto end = Clock::now() + duration; Clock::now() < end;) serviceAll(kTick);
}

ExitStatus Process::awaitExit(const Stop& stop) const {
  while (!exitStatus_) {
    stop.throwIfDue();
    serviceAll(kTick);
  }
  return *exitStatus_;
}

void Process::send(int signal) const {
  if (!exitStatus_) kill(-pid_, signal);
}

void Process::terminate() {
  // mpirun needs a moment to take its ranks down. A child stuck in a driver survives even SIGKILL.
  signalAndWait(SIGTERM, 3s);
  signalAndWait(SIGKILL, 1s);
}

void Process::deliver(std::string_view line) {
  tail_.add(line);
  if (onLine_) onLine_(line);
}

void Process::markEnded(int waitStatus) {
  kill(-pid_, SIGKILL);
  const bool endedInLine = output_.finish();
  errors_.finish();
  exitStatus_ = WIFSIGNALED(waitStatus) ? ExitStatus{.signal = WTERMSIG(waitStatus)}
                                        : ExitStatus{.code = WEXITSTATUS(waitStatus)};
  exitStatus_->endedInLine = endedInLine;
}

void Process::signalAndWait(int signal, Duration limit) {
  send(signal);
  const auto deadline = Clock::now() + limit;
  while (!exitStatus_ && Clock::now() < deadline) serviceAll(kTick);
}

ProgramRun runUntilStopped(const Command& command, const Stop& stop, LineHandler onLine) {
  ProgramRun run;
  Process process(command, std::move(onLine));
  while (!process.exitStatus() && !(run.endedEarly = stop.cause())) Process::serviceAll(kTick);
  process.terminate();
  run.exit = process.exitStatus().value_or(ExitStatus{});
  run.log = process.logTail();
  return run;
}

}  // namespace burnin
