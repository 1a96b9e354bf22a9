#include "workload-images/worker/group/group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/formats/log_status.hpp"
#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/group/node.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;

constexpr size_t kSessionsAtOnce = 64;
// NVML alone can take tens of seconds to wake eight idle GPUs.
constexpr Duration kAnswerLimit = 2min;
// Well within a pod's usual 30 seconds of grace.
constexpr Duration kReleaseLimit = 10s;
constexpr Duration kRetryPause = 1s;
constexpr Duration kReminderPeriod = 30s;

struct Answer {
  bool succeeded = false;
  std::string output;
  std::optional<ResultDocument> document;
};

void waitUntil(Clock::time_point deadline, const std::function<bool()>& done,
               const std::function<void()>& checkpoint) {
  while (!done() && Clock::now() < deadline) {
    checkpoint();
    Process::serviceAll(kTick);
  }
}

// The image's shell may print lines of its own around the answer.
LineHandler keepDocument(Answer& answer) {
  return [&answer](std::string_view line) {
    try {
      answer.document = parseDocument(line);
    } catch (const std::invalid_argument&) {
      return;
    }
  };
}

std::vector<Answer> runAll(const std::vector<Command>& commands, Duration limit,
                           const std::function<void()>& checkpoint) {
  std::vector<Answer> answers(commands.size());
  for (size_t first = 0; first < commands.size(); first += kSessionsAtOnce) {
    std::list<Process> sessions;
    for (size_t i = first; i < std::min(first + kSessionsAtOnce, commands.size()); ++i) {
      sessions.emplace_back(commands[i], keepDocument(answers[i]));
    }
    const auto hasEnded = [](const Process& session) { return session.exitStatus().has_value(); };
    waitUntil(Clock::now() + limit, [&] { return std::ranges::all_of(sessions, hasEnded); }, checkpoint);
    for (size_t i = first; const auto& session : sessions) {
      answers[i].succeeded = hasEnded(session) && session.exitStatus()->succeeded();
      answers[i++].output = hasEnded(session) ? session.logTail() : "no answer in " + formatDuration(limit);
    }
  }
  return answers;
}

std::string inOneLine(const std::string& output) {
  return tail(fmt::format("{}", fmt::join(wordsOf(output), " ")), kQuotedBytes);
}

void requirePassed(const std::string& host, const ResultDocument& document) {
  if (document.verdict == Verdict::Passed) return;
  throw Inconclusive(document.reason, fmt::format("{}: {}", host, document.message));
}

}  // namespace

Group::Group(std::vector<std::string> hosts, const SshKey& key, uint16_t sshPort,
             std::function<void()> checkpoint)
    : hosts_(std::move(hosts)), client_(key, hosts_, sshPort), checkpoint_(std::move(checkpoint)) {}

Group::~Group() {
  try {
    const auto answers = runAll(peerCommands(hosts_, "release"), kReleaseLimit, [] {});
    for (size_t i = 0; i < hosts_.size(); ++i) {
      if (answers[i].succeeded) continue;
      printLine(fmt::format("could not release {}: {}", hosts_[i], inOneLine(answers[i].output)));
    }
  } catch (const std::exception& error) {
    printLine(fmt::format("could not release the nodes: {}", error.what()));
  }
}

std::vector<NodeFacts> Group::assemble(int devices) const {
  std::map<std::string, ResultDocument> answered;
  auto nextReminder = Clock::now();
  for (auto awaited = hosts_; !awaited.empty();) {
    const auto answers = runAll(peerCommands(awaited, fmt::format("describe --devices {}", devices)),
                                kAnswerLimit, checkpoint_);
    const bool remind = Clock::now() >= nextReminder;
    if (remind) nextReminder = Clock::now() + kReminderPeriod;
    std::vector<std::string> silent;
    for (size_t i = 0; i < awaited.size(); ++i) {
      if (answers[i].document) {
        answered.emplace(awaited[i], *answers[i].document);
        continue;
      }
      silent.push_back(awaited[i]);
      if (remind) printLine(fmt::format("waiting for {}: {}", awaited[i], inOneLine(answers[i].output)));
    }
    awaited = silent;
    waitUntil(Clock::now() + kRetryPause, [&] { return awaited.empty(); }, checkpoint_);
  }
  // Judged only now, because a node that has yet to start could not be released.
  std::vector<NodeFacts> facts;
  facts.reserve(answered.size());
  for (const auto& host : hosts_) {
    requirePassed(host, answered.at(host));
    facts.push_back(factsIn(answered.at(host)));
  }
  return facts;
}

void Group::distribute(const std::filesystem::path& file) const {
  ask("store " + file.filename().string(), std::vector(hosts_.size(), readFile(file)));
}

std::vector<std::string> Group::ask(const std::string& words, const std::vector<std::string>& inputs,
                                    Duration work) const {
  const ScratchFolder folder;
  auto commands = peerCommands(hosts_, words);
  for (size_t i = 0; i < hosts_.size(); ++i) {
    commands[i].inputFile = folder.path() / std::to_string(i);
    writeFile(commands[i].inputFile, inputs.at(i));
  }
  auto answers = runAll(commands, kAnswerLimit + work, checkpoint_);
  std::vector<std::string> texts;
  for (size_t i = 0; i < hosts_.size(); ++i) {
    texts.push_back(answers[i].document ? answers[i].document->parameters[kAnswer] : "");
    if (answers[i].succeeded) continue;
    if (answers[i].document) requirePassed(hosts_[i], *answers[i].document);
    throw Inconclusive(reasons::kNodeUnreachable, fmt::format("cannot send the input to {}: {}", hosts_[i],
                                                              inOneLine(answers[i].output)));
  }
  return texts;
}

std::vector<Command> Group::peerCommands(const std::vector<std::string>& hosts,
                                         const std::string& words) const {
  // SSH hands this to the node's shell. It holds only the worker's own path, fixed words and a number.
  const auto remote = fmt::format("'{}' peer {}", workerExecutable().string(), words);
  std::vector<Command> commands;
  for (const auto& host : hosts) {
    auto& arguments = commands.emplace_back(client_.command()).arguments;
    arguments.insert(arguments.end(), {host, remote});
  }
  return commands;
}

std::vector<std::string> indexedJobHosts(const std::string& job, const std::string& domain, int nodes) {
  std::vector<std::string> hosts;
  hosts.reserve(nodes);
  for (int index = 0; index < nodes; ++index) hosts.push_back(fmt::format("{}-{}.{}", job, index, domain));
  return hosts;
}

}  // namespace burnin::worker
