#include "core/campaign/run/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "core/api/reasons.hpp"
#include "core/formats/training_names.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

// Covers pulling an image of several gigabytes over a slow link.
constexpr Duration kLongestStart = 1h;
// Lets the worker report its own timeout, with the log, and lets a group's other pods report.
constexpr Duration kLastWords = 10s;
// A node of a group asks NVML before and after the test, and gives a call that hangs 90 seconds.
constexpr Duration kSlowestNode = 2min;

ResultDocument inconclusive(Cause cause) {
  return {.verdict = Verdict::Inconclusive,
          .reason = std::move(cause.reason),
          .message = std::move(cause.message)};
}

Ending after(Duration timeout, const Cause& cause) { return {inconclusive(cause), timeout, cause}; }

ResultDocument unreadable(const Pod& pod, const std::string& problem) {
  const auto exit = pod.exit.value_or(ContainerExit{});
  auto outcome = inconclusive(pod.trouble.value_or(
      Cause{exit.message.empty() ? reasons::kNoResult : reasons::kGarbledResult,
            fmt::format("pod {} ended with exit code {} ({}) and no readable result: {}", pod.meta.name,
                        exit.code, exit.reason.empty() ? "no reason given" : exit.reason, problem)}));
  outcome.log = exit.message;
  return outcome;
}

ResultDocument reportOf(const Pod& pod) {
  if (!pod.exit || pod.exit->message.empty()) return unreadable(pod, "it wrote none");
  ResultDocument report;
  try {
    report = parseDocument(pod.exit->message);
  } catch (const std::invalid_argument& error) {
    return unreadable(pod, error.what());
  }
  if (!pod.image.empty()) report.parameters["image"] = pod.image;
  if (report.verdict != Verdict::Passed) return report;
  if (pod.exit->code != 0) return unreadable(pod, "it claims a pass");
  if (std::ranges::none_of(report.measurements, [](const auto& entry) { return entry.second > 0; })) {
    return inconclusive(
        {reasons::kNoEvidence, fmt::format("pod {} reported a pass but no work", pod.meta.name)});
  }
  return report;
}

/// In a group, it is the one pod that stands for no node, and sits on any of them.
bool isMpiLauncher(const Pod& pod, const RunEvidence& evidence) {
  return pod.leads && evidence.run.kind == WorkloadKind::MPIJob;
}

bool hasReportedItsNode(const Pod& pod, const RunEvidence& evidence) {
  return pod.finished && !isMpiLauncher(pod, evidence);
}

/// Such as rank0, which is about the reporting node alone.
bool isRankPlacement(std::string_view parameter) {
  constexpr std::string_view kPrefix = "rank";
  return parameter.starts_with(kPrefix) &&
         parameter.find_first_not_of("0123456789", kPrefix.size()) == std::string_view::npos;
}

/// The node that a launcher's finding is about; empty for a finding about the pod's own.
std::string_view nodeNamedBy(const Finding& finding) {
  const auto mark = finding.device.find(training::kDeviceOnNode);
  return mark == std::string::npos ? "" : std::string_view{finding.device}.substr(mark + 1);
}

/// The failures in which the launcher names a device of `node`, as that node would have reported them.
std::vector<Finding> accusationsOf(std::string_view node, const ResultDocument& lead) {
  std::vector<Finding> accusations;
  for (const auto& finding : lead.findings) {
    if (finding.severity != Severity::Fail || node.empty() || nodeNamedBy(finding) != node) continue;
    accusations.push_back(finding);
    accusations.back().device.resize(finding.device.size() - node.size() - 1);
  }
  return accusations;
}

Cause causeOf(const Finding& finding) {
  return {finding.reason, fmt::format("{}: {}", finding.device, finding.message)};
}

/// The fault of its own node in the `report` of a group's pod.
std::optional<Cause> ownFault(const Pod& pod, const ResultDocument& report, const RunEvidence& evidence) {
  if (report.verdict != Verdict::Failed || !hasReportedItsNode(pod, evidence)) return std::nullopt;
  if (!pod.leads) return {{report.reason, report.message}};
  // Its verdict may be the whole group's, but findings that name no node come from the watch on its own.
  const auto finding = std::ranges::find_if(report.findings, [](const Finding& each) {
    return each.severity == Severity::Fail && nodeNamedBy(each).empty();
  });
  if (finding == report.findings.end()) return std::nullopt;
  if (finding->reason.empty() || finding->reason == report.reason) return {{report.reason, report.message}};
  return causeOf(*finding);
}

/// What a group's members are told, unless they have a fault of their own.
ResultDocument sharedOutcome(ResultDocument report, const std::optional<Cause>& fault) {
  if (fault) {
    const auto ended = fmt::format("; the test ended with {}: {}", report.reason, report.message);
    report.message = fault->message + (report.reason == fault->reason ? "" : ended);
    report.reason = fault->reason;
  } else if (report.verdict != Verdict::Failed) {
    return report;
  }
  report.verdict = Verdict::Inconclusive;
  report.message = fmt::format("the group failed with {}: {}", report.reason, report.message);
  report.reason = fault ? reasons::kPartnerFailed : reasons::kGroupFailed;
  return report;
}

/// A job that crashes because one of its pods was taken away says nothing about its nodes.
std::optional<Cause> lostPod(const RunEvidence& evidence) {
  const auto ofNodes = std::ranges::count_if(
      evidence.pods, [&](const Pod* pod) { return !pod->meta.deleted && !isMpiLauncher(*pod, evidence); });
  if (!evidence.run.started || evidence.groupSize == 1 || ofNodes >= evidence.groupSize) return std::nullopt;
  return {{reasons::kPodLost, fmt::format("a pod of run {} was deleted", evidence.run.name)}};
}

struct GroupReports {
  std::optional<ResultDocument> lead;
  /// The first other pod that did not pass, and the first fault of a node's own.
  std::optional<ResultDocument> dissent;
  std::optional<Cause> fault;
};

GroupReports reportsOf(const RunEvidence& evidence) {
  GroupReports reports;
  auto& [lead, dissent, fault] = reports;
  for (const auto* pod : evidence.pods) {
    if (!pod->finished) continue;
    auto report = reportOf(*pod);
    if (const auto own = ownFault(*pod, report, evidence); own && !fault) {
      fault = {own->reason, fmt::format("on {}: {}", pod->node, own->message)};
    }
    if (pod->leads) {
      lead = std::move(report);
    } else if (report.verdict != Verdict::Passed && !dissent) {
      report.message = fmt::format("on {}: {}", pod->node, report.message);
      dissent = std::move(report);
    }
  }
  for (const auto* pod : evidence.pods) {
    if (!lead || fault) break;
    const auto accusations = accusationsOf(pod->node, *lead);
    if (accusations.empty()) continue;
    fault = causeOf(accusations.front());
    fault->message = fmt::format("on {}: {}", pod->node, fault->message);
  }
  return reports;
}

std::optional<Ending> assessGroupReports(const RunEvidence& evidence) {
  const auto [lead, dissent, fault] = reportsOf(evidence);
  if (!lead && !dissent) return std::nullopt;
  const bool leadTells =
      lead && (lead->verdict == Verdict::Failed || !dissent || (fault && lead->verdict != Verdict::Passed));
  Ending ending{sharedOutcome(leadTells ? *lead : *dissent, fault), lead ? kSlowestNode : kLastWords,
                reasons::causeOf(reasons::kFinishing)};
  if (ending.outcome.reason == reasons::kGroupFailed)
    ending.wrongAnswer = leadTells ? lead->reason : dissent->reason;
  // The pod that leads an Indexed Job also stands for its own node, whose port it is.
  const bool isOfLeadsPort =
      evidence.run.kind == WorkloadKind::Job && ending.outcome.reason == reasons::kPortDown;
  ending.isDissent = (!leadTells || isOfLeadsPort) && !fault;
  if (const auto lost = lostPod(evidence); lost && reasons::isUnfinished(ending.outcome.reason)) {
    ending.outcome = inconclusive(*lost);
  }
  if (lead && std::ranges::all_of(evidence.pods, &Pod::finished)) ending.timeout = {};
  ending.keptIfStopped = lead && ending.outcome.verdict != Verdict::Passed;
  return ending;
}

std::optional<Ending> assessReports(const RunEvidence& evidence) {
  if (evidence.groupSize > 1) return assessGroupReports(evidence);
  const auto pod = std::ranges::find_if(evidence.pods, &Pod::finished);
  if (pod == evidence.pods.end()) return std::nullopt;
  return Ending{.outcome = reportOf(**pod)};
}

std::optional<Ending> assessStarted(const RunEvidence& evidence, Time now) {
  if (std::ranges::none_of(evidence.pods, &Pod::leads)) {
    return after({}, {reasons::kPodLost, fmt::format("the pod of run {} was deleted", evidence.run.name)});
  }
  if (const auto lost = lostPod(evidence)) return after({}, *lost);
  // A launcher's clock starts when its nodes have answered, and they report only once it has given up.
  const auto allowance = evidence.groupSize > 1 ? kSlowestNode : kLastWords;
  if (now - *evidence.run.started > evidence.timeout + allowance) {
    return after({},
                 {reasons::kTimedOut, fmt::format("no result within {}", formatDuration(evidence.timeout))});
  }
  return std::nullopt;
}

std::optional<Ending> assessStarting(const RunEvidence& evidence, const Timeouts& timeouts, Time now) {
  if (evidence.refusal != nullptr && !hasAllPods(evidence))
    return after(timeouts.start, {reasons::kWorkloadRefused, *evidence.refusal});
  for (const auto* pod : evidence.pods) {
    if (pod->trouble) return after(timeouts.start, *pod->trouble);
  }
  const auto& run = evidence.run;
  // It may have queued for long before it was made.
  auto made = std::max(run.created, evidence.job != nullptr ? evidence.job->meta.created : Time{});
  for (const auto* pod : evidence.pods) made = std::max(made, pod->meta.created);
  if (evidence.job != nullptr && std::ssize(evidence.pods) < evidence.groupSize &&
      now - made > timeouts.start) {
    return after(timeouts.start,
                 {reasons::kNotStarted,
                  fmt::format("{} {} has {} of its {} pods; is its controller running?", nameOf(run.kind),
                              run.name, evidence.pods.size(), evidence.groupSize)});
  }
  if (now - made > kLongestStart) {
    const bool exists = evidence.job != nullptr || !evidence.pods.empty();
    return after(
        exists ? Duration{} : timeouts.start,
        {reasons::kNotStarted, fmt::format("the containers of {} {} did not start within {}",
                                           nameOf(run.kind), run.name, formatDuration(kLongestStart))});
  }
  return std::nullopt;
}

/// A result speaks only for the nodes that it came from. A half-recorded run no longer lists them all.
std::optional<Ending> assessPlacement(const RunEvidence& evidence) {
  if (std::ssize(evidence.nodes) < evidence.groupSize) return std::nullopt;
  for (const auto* pod : evidence.pods) {
    if (pod->node.empty() || std::ranges::binary_search(evidence.nodes, pod->node)) continue;
    return after({},
                 {reasons::kWrongNode, fmt::format("pod {} was placed on {}", pod->meta.name, pod->node)});
  }
  return std::nullopt;
}

}  // namespace

std::optional<Ending> assess(const RunEvidence& evidence, const Timeouts& timeouts, Time now) {
  if (auto ending = assessPlacement(evidence)) return ending;
  if (auto ending = assessReports(evidence)) return ending;
  // The pod's own report is better, and its watch may be behind the job's.
  if (evidence.job != nullptr && evidence.job->failure) {
    return after(kLastWords, {reasons::kJobFailed, *evidence.job->failure});
  }
  return evidence.run.started ? assessStarted(evidence, now) : assessStarting(evidence, timeouts, now);
}

Outcome outcomeOn(std::string_view node, const RunEvidence& evidence, const Ending& ending) {
  Outcome outcome{ending.outcome, ending.wrongAnswer};
  if (evidence.groupSize == 1) return outcome;
  auto& own = outcome.report;
  own.findings = accusationsOf(node, ending.outcome);
  if (!own.findings.empty()) {
    outcome.isOwn = true;
    own.verdict = Verdict::Failed;
    own.reason = own.findings.front().reason;
    own.message = causeOf(own.findings.front()).message;
  }
  own.devices.clear();
  own.gpus.clear();
  std::erase_if(own.parameters, [](const auto& parameter) { return isRankPlacement(parameter.first); });
  // Only a doubt that another run would meet again keeps its node out of the next.
  const bool singlesOut =
      ending.isDissent && !reasons::isTransient(own.reason) && !reasons::isUnfinished(own.reason);
  bool reported = false;
  for (const auto* pod : evidence.pods) {
    if (pod->node != node || !hasReportedItsNode(*pod, evidence)) continue;
    reported = true;
    auto report = reportOf(*pod);
    auto cause = ownFault(*pod, report, evidence);
    if (cause) own.verdict = Verdict::Failed;
    if (!cause && singlesOut && report.reason == own.reason) cause = {report.reason, report.message};
    if (cause) {
      outcome.isOwn = true;
      own.reason = std::move(cause->reason);
      own.message = std::move(cause->message);
    }
    own.parameters.merge(report.parameters);
    std::erase_if(report.findings, [](const Finding& finding) { return !nodeNamedBy(finding).empty(); });
    own.gpus = report.gpus;
    std::ranges::move(report.findings, std::back_inserter(own.findings));
    std::ranges::move(report.devices, std::back_inserter(own.devices));
  }
  if (singlesOut && !outcome.isOwn) own.reason = reasons::kPartnerFailed;
  if (reported || own.verdict != Verdict::Passed) return outcome;
  return {
      inconclusive({reasons::kNoResult, "its group passed, but its own pod did not report on its health"})};
}

bool hasAllPods(const RunEvidence& evidence) {
  const auto ofNodes =
      std::ranges::count_if(evidence.pods, [&](const Pod* pod) { return !isMpiLauncher(*pod, evidence); });
  // An MPIJob's launcher is not due until its workers have started.
  return (evidence.groupSize == 1 || ofNodes >= evidence.groupSize) &&
         (std::ranges::any_of(evidence.pods, &Pod::leads) ||
          !std::ranges::all_of(evidence.pods, &Pod::started));
}

bool allContainersStarted(const RunEvidence& evidence) {
  return hasAllPods(evidence) && std::ranges::all_of(evidence.pods, &Pod::started);
}

}  // namespace burnin
