#include "core/campaign/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/text.hpp"

namespace burnin {
namespace {

constexpr size_t kMessageBytes = 500;
constexpr size_t kLogBytes = 2048;
constexpr size_t kMaxPartners = 8;

/// A node that failed its own checks has no say about others, and a group's hashes speak for no one node.
std::optional<Ballot> ballotOf(const Step& step, const ResultDocument& outcome) {
  const auto& fingerprints = outcome.fingerprints;
  if (outcome.verdict != Verdict::Passed || step.groupSize > 1 || !fingerprints ||
      fingerprints->byStep.empty()) {
    return std::nullopt;
  }
  Ballot ballot{fingerprints->key};
  for (const auto& [number, digits] : fingerprints->byStep)
    ballot.hashes.emplace_back(number, parseHash(digits));
  return ballot;
}

FinishedRun finishedRun(const Member& member, const Step& step, const ResultDocument& outcome,
                        std::span<const std::string> group) {
  FinishedRun run{.test = step.test->name,
                  .groupSize = step.groupSize,
                  .verdict = outcome.verdict,
                  .cause = {outcome.reason.empty() ? "Passed" : outcome.reason},
                  .ballot = ballotOf(step, outcome)};
  // Keeping a group's job would keep its workers on their nodes.
  if (outcome.abridged && step.groupSize == 1) run.pendingLog = member.status().current->name;
  for (const auto& node : group) {
    if (run.partners.size() == kMaxPartners) break;
    if (node != member.name()) run.partners.push_back(node);
  }
  return run;
}

/// Keeps one entry for each step. Standing in as a partner repeats a step, and a pass then erases nothing.
void store(ResultStatus& status, FinishedRun run, const ResultDocument& outcome) {
  const auto sameStep = [&](const auto& entry) {
    return entry.test == run.test && entry.groupSize == run.groupSize;
  };
  const auto earlier = std::ranges::find_if(status.runs, sameStep);
  if (earlier != status.runs.end() && run.verdict == Verdict::Passed) return;

  status.measurements.eraseStep(run.test, run.groupSize);
  for (const auto& [name, value] : outcome.measurements) {
    status.measurements.add({name, value, run.test, run.groupSize});
  }
  keepEvidence(status, run, outcome);
  std::erase_if(status.runs, sameStep);
  status.runs.push_back(std::move(run));
}

/// A test that did not pass in a small group would only spoil a larger one.
int stepAfter(const Context& context, int step, Verdict verdict) {
  int next = step + 1;
  while (verdict != Verdict::Passed && next < context.stepCount() &&
         context.step(next).test == context.step(step).test &&
         context.step(next).groupSize > context.step(step).groupSize) {
    ++next;
  }
  return next;
}

/// An injected fault can only corrupt data, and `slow` does not even that. Any other failure is real.
bool isInjected(const ResultDocument& outcome, std::string_view fault) {
  constexpr std::string_view kCorruption = "DataCorruption";
  const auto isReal = [&](const Finding& finding) {
    return finding.severity == Severity::Fail && finding.reason != kCorruption;
  };
  return !fault.empty() && fault != "slow" && outcome.verdict == Verdict::Failed &&
         outcome.reason == kCorruption && std::ranges::none_of(outcome.findings, isReal);
}

}  // namespace

void keepEvidence(ResultStatus& status, FinishedRun& run, const ResultDocument& document) {
  // A comparison with other nodes may have overruled the document.
  if (run.verdict == document.verdict) run.cause.message = head(document.message, kMessageBytes);
  run.parameters = document.parameters;
  run.abridged = document.abridged;
  status.newEvidence.push_back({run.test, run.groupSize, document.findings, document.devices});
  if (document.verdict != Verdict::Passed) status.logExcerpt = tail(document.log, kLogBytes);
}

void recordRun(const Context& context, Member& member, int step, const ResultDocument& outcome,
               std::span<const std::string> group) {
  auto& status = member.edit();
  store(status, finishedRun(member, context.step(step), outcome, group), outcome);
  status.nextStep = std::max(status.nextStep, stepAfter(context, step, outcome.verdict));
  status.current.reset();
  status.waiting.reset();
  // It was outvoted on an earlier test while this one ran.
  if (status.verdict == Verdict::Failed) return;
  status.drill = isInjected(outcome, drilledFault(context, member, step));
  if (outcome.verdict == Verdict::Failed || (status.verdict && outcome.verdict != Verdict::Passed)) {
    concludeFromRuns(member);
  }
}

void concludeFromRuns(Member& member) {
  const auto& runs = member.status().runs;
  for (const auto verdict : {Verdict::Failed, Verdict::Inconclusive}) {
    const auto run = std::ranges::find(runs, verdict, &FinishedRun::verdict);
    if (run == runs.end()) continue;
    conclude(member, verdict,
             {run->cause.reason,
              fmt::format("{}test {}{}: {}", member.status().drill ? "drill in " : "", run->test,
                          run->groupSize > 1 ? fmt::format(" on {} nodes", run->groupSize) : "",
                          run->cause.message.empty() ? run->cause.reason : run->cause.message)});
    return;
  }
  conclude(member, Verdict::Passed, {"AllTestsPassed", "every test passed"});
}

void concludeUnfinished(Member& member, const Cause& cause) {
  conclude(member, member.status().runs.empty() ? Verdict::Untested : Verdict::Inconclusive, cause);
}

void conclude(Member& member, Verdict verdict, const Cause& cause) {
  auto& status = member.edit();
  status.verdict = verdict;
  status.cause = cause;
  status.waiting.reset();
}

std::string drilledFault(const Context& context, const Member& member, int step) {
  const auto& drill = context.spec.drill;
  const bool drilled =
      drill && drill->node == member.name() && context.step(step).test->kind->canInjectFaults();
  return drilled ? drill->fault : "";
}

}  // namespace burnin
