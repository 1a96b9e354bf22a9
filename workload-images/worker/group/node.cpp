#include "workload-images/worker/group/node.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <istream>
#include <iterator>

#include "machine/system/environment.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/group/node_facts.hpp"
#include "workload-images/worker/ranks/ranks.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;

constexpr auto kNodePidVariable = "BURNIN_NODE_PID";
constexpr auto kNodePathVariable = "BURNIN_NODE_PATH";
constexpr int kReleaseSignal = SIGUSR1;
// The session that brought the release needs the pod for a moment longer, to say goodbye.
constexpr Duration kFarewell = 1s;

std::atomic<bool> released;

std::filesystem::path refusalFile() { return groupFolder() / "refusal"; }

/// Returns what a session needs to know of this node.
Environment listenForRelease() {
  std::signal(kReleaseSignal, [](int /*signal*/) { released = true; });
  return {{kNodePidVariable, std::to_string(getpid())}, {kNodePathVariable, variableOrEmpty("PATH")}};
}

}  // namespace

Node::Node(int devices, const SshKey& key, uint16_t sshPort)
    : devices_(devices), server_(key, sshPort, listenForRelease()) {
  forgetRanks(groupFolder());
  std::filesystem::remove(refusalFile());
}

// A node without its GPUs serves all the same: the launcher must hear of that, or it would wait for ever.
ResultDocument Node::serveUntilReleased(const Stop& stop) const {
  printLine("node: serving SSH until the launcher has finished");
  auto document = documentOf([&] {
    while (!released) {
      stop.throwIfDue();
      throwIfUnreachable();
      Process::serviceAll(kTick);
    }
    Process::serviceFor(kFarewell);
    return report(stop);
  });
  if (document.verdict != Verdict::Passed) document.log = server_.logTail();
  return withRanks(std::move(document), groupFolder());
}

ResultDocument Node::report(const Stop& stop) const {
  return documentOf([&] {
    if (std::filesystem::exists(refusalFile())) return parseDocument(readFile(refusalFile()));
    examineThisNode(devices_, stop);
    return ResultDocument{.verdict = Verdict::Passed,
                          .message = "served its group to the end",
                          .measurements = {{"seconds", secondsSince(started_)}}};
  });
}

std::filesystem::path groupFolder() { return bundleRoot() / "run"; }

void keepingRefusal(const std::function<void()>& check) {
  try {
    check();
  } catch (const Inconclusive& refusal) {
    std::filesystem::create_directories(groupFolder());
    replaceFile(refusalFile(), formatDocument(refusal.document()));
    throw;
  }
}

void storeGroupInput(const std::string& name, std::istream& input) {
  std::filesystem::create_directories(groupFolder());
  writeFile(groupFolder() / name, std::string{std::istreambuf_iterator<char>{input}, {}});
}

ResultDocument answerLauncher(const Question& question, std::istream& input, const Stop& stop) {
  // The SSH server replaces PATH, and some clusters mount nvidia-smi in a folder of its own.
  if (const char* path = std::getenv(kNodePathVariable)) setenv("PATH", path, 1);
  return {.verdict = Verdict::Passed,
          .parameters = {{kAnswer, question({std::istreambuf_iterator<char>{input}, {}}, stop)}}};
}

void releaseThisNode() {
  const auto pid = numberIn<pid_t>(variableOrEmpty(kNodePidVariable)).value_or(0);
  if (pid <= 0) throw std::runtime_error("this is not a session of a node's SSH server");
  if (kill(pid, kReleaseSignal) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot release");
}

}  // namespace burnin::worker
