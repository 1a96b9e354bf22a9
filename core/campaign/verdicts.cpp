#include "core/campaign/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/text.hpp"

namespace burnin {
namespace {

constexpr size_t kMessageBytes = 500;
constexpr size_t kLogBytes = 2048;
constexpr size_t kMaxPartners = 8;
constexpr size_t kMaxFindings = 16;
constexpr size_t kMaxMeasurements = 256;

FinishedRun finishedRun(const Member& member, const Step& step, const ResultDocument& outcome,
                        std::span<const std::string> group) {
  FinishedRun run{
      .test = step.test->name,
      .groupSize = step.groupSize,
      .verdict = outcome.verdict,
      .cause = {outcome.reason.empty() ? "Passed" : outcome.reason, head(outcome.message, kMessageBytes)},
      .parameters = outcome.parameters};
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

  std::erase_if(status.measurements, sameStep);
  for (const auto& [name, value] : outcome.measurements) {
    if (status.measurements.size() == kMaxMeasurements) break;
    status.measurements.push_back({name, value, run.test, run.groupSize});
  }
  for (const auto& finding : outcome.findings) {
    if (status.findings.size() < kMaxFindings) status.findings.push_back(finding);
  }
  if (run.verdict != Verdict::Passed) status.logExcerpt = tail(outcome.log, kLogBytes);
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

}  // namespace

void recordRun(const Context& context, Member& member, int step, const ResultDocument& outcome,
               std::span<const std::string> group) {
  auto& status = member.edit();
  store(status, finishedRun(member, context.step(step), outcome, group), outcome);
  status.nextStep = std::max(status.nextStep, stepAfter(context, step, outcome.verdict));
  status.current.reset();
  status.waiting.reset();
  status.drill = outcome.verdict == Verdict::Failed && !drilledFault(context, member, step).empty();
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
