#include "core/campaign/assessment.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace burnin {
namespace {

using namespace std::chrono_literals;

// Covers pulling an image of several gigabytes over a slow link.
constexpr Duration kLongestStart = 1h;
// Lets the worker report its own timeout, with the log, and lets a group's other pods report.
constexpr Duration kLastWords = 10s;

Ending final(ResultDocument outcome) { return {.outcome = std::move(outcome)}; }

Ending after(Duration patience, const Cause& cause) { return {inconclusive(cause), patience, cause}; }

ResultDocument unreadable(const Pod& pod, const std::string& problem) {
  const auto exit = pod.exit.value_or(ContainerExit{});
  auto outcome = inconclusive(pod.trouble.value_or(
      Cause{exit.message.empty() ? "NoResult" : "GarbledResult",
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
  if (report.verdict != Verdict::Passed) return report;
  if (pod.exit->code != 0) return unreadable(pod, "it claims a pass");
  if (std::ranges::none_of(report.measurements, [](const auto& entry) { return entry.second > 0; })) {
    return inconclusive({"NoEvidence", fmt::format("pod {} reported a pass but no work", pod.meta.name)});
  }
  return report;
}

/// A group's failure does not say which member caused it.
ResultDocument blamingNobody(ResultDocument report) {
  if (report.verdict != Verdict::Failed) return report;
  report.verdict = Verdict::Inconclusive;
  report.message = fmt::format("the group failed with {}: {}", report.reason, report.message);
  report.reason = "GroupFailed";
  return report;
}

std::optional<Ending> assessReports(const RunEvidence& evidence) {
  std::optional<ResultDocument> lead;
  std::optional<ResultDocument> dissent;
  for (const auto* pod : evidence.pods) {
    if (!pod->finished) continue;
    auto report = reportOf(*pod);
    if (pod->leads) {
      lead = std::move(report);
    } else if (report.verdict != Verdict::Passed && !dissent) {
      report.message = fmt::format("on {}: {}", pod->node, report.message);
      dissent = blamingNobody(std::move(report));
    }
  }
  if (lead && evidence.groupSize == 1) return final(*lead);
  if (lead && lead->verdict != Verdict::Passed) return final(blamingNobody(*lead));
  if (lead && dissent) return final(*dissent);
  if (!lead && !dissent) return std::nullopt;
  const bool allReported = lead && std::ranges::all_of(evidence.pods, &Pod::finished);
  return Ending{lead ? *lead : *dissent,
                allReported ? Duration{} : kLastWords,
                {"Finishing", "the group's other pods have yet to report"}};
}

std::optional<Ending> assessStarted(const RunEvidence& evidence, Time now) {
  if (std::ranges::none_of(evidence.pods, &Pod::leads)) {
    return after({}, {"PodLost", fmt::format("the pod of run {} was deleted", evidence.run.name)});
  }
  if (now - *evidence.run.started > evidence.timeout + kLastWords) {
    return after({}, {"TimedOut", fmt::format("no result within {}", formatDuration(evidence.timeout))});
  }
  return std::nullopt;
}

std::optional<Ending> assessStarting(const RunEvidence& evidence, const Patience& patience, Time now) {
  if (evidence.refusal != nullptr) return after(patience.start, {"WorkloadRefused", *evidence.refusal});
  for (const auto* pod : evidence.pods) {
    if (pod->trouble) return after(patience.start, *pod->trouble);
  }
  const auto& run = evidence.run;
  if (evidence.job != nullptr && std::ssize(evidence.pods) < evidence.groupSize &&
      now - run.created > patience.start) {
    return after(
        patience.start,
        {"NotStarted", fmt::format("{} {} has {} of its {} pods; is its controller running?",
                                   nameOf(run.kind), run.name, evidence.pods.size(), evidence.groupSize)});
  }
  if (now - run.created > kLongestStart) {
    return after({}, {"NotStarted", fmt::format("the containers of {} {} did not start within {}",
                                                nameOf(run.kind), run.name, formatDuration(kLongestStart))});
  }
  return std::nullopt;
}

/// A result speaks only for the nodes that it came from. A half-recorded run no longer lists them all.
std::optional<Ending> assessPlacement(const RunEvidence& evidence) {
  if (std::ssize(evidence.nodes) < evidence.groupSize) return std::nullopt;
  for (const auto* pod : evidence.pods) {
    if (pod->node.empty() || std::ranges::binary_search(evidence.nodes, pod->node)) continue;
    return after({}, {"WrongNode", fmt::format("pod {} was placed on {}", pod->meta.name, pod->node)});
  }
  return std::nullopt;
}

}  // namespace

ResultDocument inconclusive(Cause cause) {
  return {.verdict = Verdict::Inconclusive,
          .reason = std::move(cause.reason),
          .message = std::move(cause.message)};
}

std::optional<Ending> assess(const RunEvidence& evidence, const Patience& patience, Time now) {
  if (auto ending = assessPlacement(evidence)) return ending;
  if (auto ending = assessReports(evidence)) return ending;
  // The pod's own report is better, and its watch may be behind the job's.
  if (evidence.job != nullptr && evidence.job->failure) {
    return after(kLastWords, {"JobFailed", *evidence.job->failure});
  }
  return evidence.run.started ? assessStarted(evidence, now) : assessStarting(evidence, patience, now);
}

ResultDocument outcomeOn(std::string_view node, const RunEvidence& evidence, ResultDocument outcome) {
  if (evidence.groupSize == 1) return outcome;
  outcome.findings.clear();
  outcome.devices.clear();
  for (const auto* pod : evidence.pods) {
    if (!pod->finished || pod->node != node) continue;
    auto report = reportOf(*pod);
    // The leader's failures are the whole group's.
    std::ranges::copy_if(report.findings, std::back_inserter(outcome.findings), [&](const Finding& finding) {
      return !pod->leads || finding.severity == Severity::Warn;
    });
    std::ranges::move(report.devices, std::back_inserter(outcome.devices));
  }
  return outcome;
}

bool allContainersStarted(const RunEvidence& evidence) {
  return std::ssize(evidence.pods) >= evidence.groupSize && std::ranges::any_of(evidence.pods, &Pod::leads) &&
         std::ranges::all_of(evidence.pods, &Pod::started);
}

}  // namespace burnin
