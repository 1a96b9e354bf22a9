#include "core/campaign/verdict/transitions.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/run_inputs.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {

struct VerdictKey {};

namespace {

void conclude(CampaignNode& member, Verdict verdict, const Cause& cause) {
  auto& status = member.editVerdict(VerdictKey{});
  status.verdict = verdict;
  status.cause = {cause.reason, withDifferences(cause.message, status)};
  status.waiting.reset();
  member.next = {};
}

/// Labels aside, many nodes can share their power, their cooling or their network. A wrong answer is never
/// excused, and the speeds of single nodes have been through the judge's rule for clusters.
bool mayBeShared(const Context& context, const CampaignNode& member, const StepTally& tally) {
  const auto& reason = reasons::about(tally.cause.reason);
  if (tally.groupSize > 1 && reason.kind == reasons::Class::Hang) return true;
  return reason.handling == reasons::Handling::Domain &&
         (mayBeSharedWithoutLabel(tally) || hasDomain(context, member));
}

}  // namespace

bool mayBeSharedWithoutLabel(const StepTally& failed) {
  return failed.groupSize > 1 || reasons::about(failed.cause.reason).kind == reasons::Class::Hardware;
}

void closeStep(const Context& context, CampaignNode& member, int step, int groupSize, const Cause& cause) {
  auto& tally = editTally(member, context.test(step).name, groupSize);
  member.edit().retries = 0;
  if (tally.closed || tally.verdict == Verdict::Failed) return;
  tally.verdict = Verdict::Inconclusive;
  tally.cause = cause;
  tally.closed = true;
  tally.step = step;
  tally.review = Review::Done;
  tally.reviewed.reset();
  if (member.status().verdict != Verdict::Passed) return;
  reopen(member);
  concludeFromRuns(member);
}

void failStep(const Context& context, CampaignNode& member, StepTally& tally, const Finding& finding) {
  tally.verdict = Verdict::Failed;
  tally.cause = {finding.reason, finding.message};
  tally.review = Review::Done;
  member.edit().newEvidence.push_back({tally.test, tally.groupSize, {finding}});
  const auto fault = drilledFault(context, member, tally.step);
  const auto* injected = fault == "slow" ? reasons::kSlow : reasons::kDataCorruption;
  failUnlessShared(context, member, tally, !fault.empty() && finding.reason == injected);
}

void failUnlessShared(const Context& context, CampaignNode& member, const StepTally& tally, bool isDrill) {
  if (member.status().verdict == Verdict::Failed) return;
  if (!isDrill && mayBeShared(context, member, tally)) return reopen(member);
  auto cause = causeOfFailure(member.status(), tally);
  if (isDrill) cause.message.insert(0, "drill in ");
  failNode(context, member, cause, isDrill);
}

void failNode(const Context& context, CampaignNode& member, const Cause& cause, bool isDrill) {
  member.edit().needsReservation = !member.claimed() && !whyWithdrawn(context, member);
  member.editVerdict(VerdictKey{}).drill = isDrill;
  conclude(member, Verdict::Failed, cause);
}

void concludeFromRuns(CampaignNode& member) {
  const auto& status = member.status();
  const auto doubt = std::ranges::find(status.runs, Verdict::Inconclusive, &StepTally::verdict);
  if (doubt != status.runs.end()) {
    conclude(member, Verdict::Inconclusive, {doubt->cause.reason, describe(*doubt)});
  } else if (!status.sharedFaults.empty()) {
    const auto& fault = status.sharedFaults.front();
    conclude(member, Verdict::Inconclusive,
             {fault.cause.reason, fmt::format("test {}: {}", fault.test, fault.cause.message)});
  } else if (status.shortfall) {
    conclude(member, Verdict::Inconclusive, *status.shortfall);
  } else if (status.runs.empty()) {
    conclude(member, Verdict::Untested, reasons::causeOf(reasons::kNothingToTest));
  } else {
    conclude(member, Verdict::Passed, {reasons::kAllTestsPassed, withWarnings("every test passed", status)});
  }
}

void concludeEarly(CampaignNode& member, const Cause& cause) {
  const auto& status = member.status();
  const bool ran = !status.runs.empty() || status.inquiry || !status.outages.empty();
  auto message = cause.message;
  if (status.inquiry) message += "; its group had failed: " + status.inquiry->failure.cause.message;
  conclude(member, ran ? Verdict::Inconclusive : Verdict::Untested, {cause.reason, message});
}

void concludePreempted(CampaignNode& member, const Cause& cause) {
  const auto& status = member.status();
  const bool inDoubt =
      status.inquiry || !status.outages.empty() ||
      std::ranges::any_of(status.runs, [](const StepTally& run) { return run.verdict != Verdict::Passed; });
  if (inDoubt) return concludeEarly(member, cause);
  conclude(member, Verdict::Untested, cause);
}

void concludeInconclusive(CampaignNode& member, const Cause& cause) {
  conclude(member, Verdict::Inconclusive, cause);
}

void restateVerdict(CampaignNode& member) {
  const auto& status = member.status();
  if (status.verdict)
    member.editVerdict(VerdictKey{}).cause.message = withDifferences(status.cause.message, status);
}

void reopen(CampaignNode& member) {
  if (!member.status().verdict || member.status().verdict == Verdict::Failed) return;
  auto& status = member.editVerdict(VerdictKey{});
  status.reopened = status.reopened || status.verdict == Verdict::Passed;
  status.verdict.reset();
  status.cause = {};
  status.inDoubt = false;
}

void withdrawVerdict(CampaignNode& member) {
  if (member.status().verdict != Verdict::Failed) return reopen(member);
  auto& status = member.editVerdict(VerdictKey{});
  status.verdict.reset();
  status.cause = {};
  status.withheld = Withheld::No;
  status.needsReservation = false;
}

std::string describe(const StepTally& tally) {
  return fmt::format("test {}{}: {}", tally.test,
                     tally.groupSize > 1 ? fmt::format(" on {} nodes", tally.groupSize) : "",
                     tally.cause.message.empty() ? tally.cause.reason : tally.cause.message);
}

Cause causeOfFailure(const ResultStatus& status, const StepTally& tally) {
  const auto& reason = tally.cause.reason;
  const bool mayHaveOtherCause = reason == reasons::kSlow || reason == reasons::kDidNotFinish;
  return {reason, mayHaveOtherCause ? withWarnings(describe(tally), status) : describe(tally)};
}

}  // namespace burnin
