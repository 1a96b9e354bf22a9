#include "core/campaign/verdicts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/text.hpp"
#include "core/campaign/course.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/reasons.hpp"

namespace burnin {
namespace {

constexpr size_t kMaxWarnings = 6;
constexpr size_t kWarningBytes = 200;

std::string withWarnings(std::string message, const ResultStatus& status) {
  for (const auto& warning : status.warnings) message += "; " + warning.message;
  return message;
}

}  // namespace

bool rememberWarning(ResultStatus& status, const Finding& finding) {
  auto& warnings = status.warnings;
  if (std::ranges::count(warnings, finding.reason, &Cause::reason) > 0) return false;
  const auto message = finding.device.empty() ? finding.message : finding.device + ": " + finding.message;
  if (warnings.size() < kMaxWarnings) warnings.push_back({finding.reason, head(message, kWarningBytes)});
  return true;
}

void warn(Member& member, const std::string& test, int groupSize, const Finding& finding) {
  auto warning = finding;
  warning.severity = Severity::Warn;
  if (rememberWarning(member.edit(), warning))
    member.edit().newEvidence.push_back({test, groupSize, {warning}});
}

void closeStep(const Context& context, Member& member, int step, int groupSize, const Cause& cause) {
  auto& record = editRecord(member, context.test(step).name, groupSize);
  auto& status = member.edit();
  status.retries = 0;
  if (record.closed || record.verdict == Verdict::Failed) return;
  record.verdict = Verdict::Inconclusive;
  record.cause = cause;
  record.closed = true;
  record.step = step;
  record.review = Review::Done;
  record.reviewed.reset();
  if (status.verdict != Verdict::Passed) return;
  status.reopened = true;
  concludeFromRuns(member);
}

void blame(const Context& context, Member& member, FinishedRun& record, const Finding& finding) {
  record.verdict = Verdict::Failed;
  record.cause = {finding.reason, finding.message};
  record.review = Review::Done;
  auto& status = member.edit();
  status.newEvidence.push_back({record.test, record.groupSize, {finding}});
  if (status.verdict == Verdict::Failed) return;
  const auto fault = drilledFault(context, member, record.step);
  const auto* injected = fault == "slow" ? reasons::kSlow : reasons::kDataCorruption;
  status.drill = !fault.empty() && finding.reason == injected;
  accuse(context, member, record);
}

void accuse(const Context& context, Member& member, const FinishedRun& record) {
  const bool hasNeighbours = std::ranges::any_of(
      context.spec.failureDomains, [&](const auto& key) { return !member.domain(key).empty(); });
  if (hasNeighbours && reasons::mayBeEnvironmental(record.cause.reason) && !member.status().drill) {
    return reopen(member);
  }
  convict(context, member, record);
}

void convict(const Context& context, Member& member, const FinishedRun& record) {
  const auto& status = member.status();
  const auto message = (status.drill ? "drill in " : "") + describe(record);
  const bool mayHaveOtherCause =
      record.cause.reason == reasons::kSlow || record.cause.reason == reasons::kDidNotFinish;
  fail(context, member, {record.cause.reason, mayHaveOtherCause ? withWarnings(message, status) : message});
}

std::string describe(const FinishedRun& record) {
  return fmt::format("test {}{}: {}", record.test,
                     record.groupSize > 1 ? fmt::format(" on {} nodes", record.groupSize) : "",
                     record.cause.message.empty() ? record.cause.reason : record.cause.message);
}

void fail(const Context& context, Member& member, const Cause& cause) {
  member.edit().needsReservation = !member.claimed() && !whyWithdrawn(context, member);
  conclude(member, Verdict::Failed, cause);
}

void reopen(Member& member) {
  if (!member.status().verdict || member.status().verdict == Verdict::Failed) return;
  member.edit().reopened = member.status().reopened || member.status().verdict == Verdict::Passed;
  member.edit().verdict.reset();
  member.edit().cause = {};
}

void concludeFromRuns(Member& member) {
  const auto& status = member.status();
  const auto doubt = std::ranges::find(status.runs, Verdict::Inconclusive, &FinishedRun::verdict);
  if (doubt != status.runs.end()) {
    conclude(member, Verdict::Inconclusive, {doubt->cause.reason, describe(*doubt)});
  } else if (!status.sharedFaults.empty()) {
    const auto& fault = status.sharedFaults.front();
    conclude(member, Verdict::Inconclusive,
             {fault.cause.reason, fmt::format("test {}: {}", fault.test, fault.cause.message)});
  } else if (status.runs.empty()) {
    conclude(member, Verdict::Untested, nothingToTest());
  } else {
    conclude(member, Verdict::Passed, {"AllTestsPassed", withWarnings("every test passed", status)});
  }
}

void concludeUnfinished(Member& member, const Cause& cause) {
  const auto& status = member.status();
  const bool ran = !status.runs.empty() || status.inquiry || !status.outages.empty();
  auto message = cause.message;
  if (status.inquiry) message += "; its group had failed: " + status.inquiry->failure.cause.message;
  conclude(member, ran ? Verdict::Inconclusive : Verdict::Untested, {cause.reason, message});
}

void conclude(Member& member, Verdict verdict, const Cause& cause) {
  auto& status = member.edit();
  status.verdict = verdict;
  status.cause = cause;
  status.waiting.reset();
  member.errand = {};
}

std::string drilledFault(const Context& context, const Member& member, int step) {
  const auto& drill = context.spec.drill;
  const bool drilled =
      drill && drill->node == member.name() && context.test(step).kind->canInject(drill->fault);
  return drilled ? drill->fault : "";
}

}  // namespace burnin
