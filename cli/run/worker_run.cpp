#include "cli/run/worker_run.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "cli/command.hpp"
#include "cli/output/console.hpp"
#include "machine/system/files.hpp"

namespace burnin::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorker = "burnin-worker";
// The limit of a document, so that one fits in the pipe while the worker is being stopped.
constexpr int kPipeBytes = 1 << 20;
constexpr size_t kMaxLineBytes = size_t{2} * kPipeBytes;

bool isProgram(const fs::path& path) { return access(path.c_str(), X_OK) == 0 && !fs::is_directory(path); }

}  // namespace

std::string findWorker(const std::string& given) {
  if (!given.empty()) {
    if (!isProgram(given)) throw UsageError(fmt::format("--worker: {} is not a program", printable(given)));
    return fs::absolute(given);
  }
  const auto folder = fs::read_symlink("/proc/self/exe").parent_path();
  if (isProgram(folder / kWorker)) return folder / kWorker;
  if (const auto found = findOnPath(kWorker)) return *found;
  throw UsageError(
      fmt::format("{} is neither in {} nor on PATH; give its path with --worker", kWorker, folder.string()));
}

WorkerRun::OutputPipe::OutputPipe() {
  if (pipe2(ends_.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");
  fcntl(ends_[1], F_SETFD, 0);
  fcntl(ends_[1], F_SETPIPE_SZ, kPipeBytes);
}

WorkerRun::OutputPipe::~OutputPipe() {
  for (const int end : ends_) close(end);
}

Command WorkerRun::OutputPipe::redirect(Command command) const {
  command.arguments.insert(command.arguments.begin(),
                           {"/bin/sh", "-c", fmt::format(R"(exec "$@" >/proc/self/fd/{})", ends_[1]), "sh"});
  return command;
}

std::string WorkerRun::OutputPipe::takeWaiting() const {
  int waiting = 0;
  if (ioctl(ends_[0], FIONREAD, &waiting) != 0 || waiting == 0) return "";
  std::string chunk(waiting, '\0');
  chunk.resize(std::max<ssize_t>(0, read(ends_[0], chunk.data(), chunk.size())));
  return chunk;
}

WorkerRun::WorkerRun(Command command, LineHandler onLine)
    : onLine_(std::move(onLine)),
      process_(output_.redirect(std::move(command)), [this](std::string_view line) { log(line); }) {}

void WorkerRun::service() {
  Process::serviceAll(kTick);
  readOutput();
}

void WorkerRun::stop() {
  process_.terminate();
  readOutput();
}

Duration WorkerRun::elapsed() const { return std::chrono::duration_cast<Duration>(Clock::now() - started_); }

void WorkerRun::readOutput() {
  for (const char byte : output_.takeWaiting()) {
    if (byte == '\n') {
      endLine();
    } else if (line_.size() < kMaxLineBytes) {
      line_ += byte;
    }
  }
  if (exitStatus()) endLine();
}

void WorkerRun::endLine() {
  if (line_.empty()) return;
  const bool isDocument = line_.starts_with('{');
  document_ = isDocument ? line_ : "";
  if (!isDocument) log(line_);
  line_.clear();
}

void WorkerRun::log(std::string_view line) {
  log_.add(line);
  onLine_(line);
}

}  // namespace burnin::cli
