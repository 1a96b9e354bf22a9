#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "core/campaign/course.hpp"
#include "core/campaign/inquiry.hpp"
#include "core/campaign/reasons.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

// A fault that strikes half of its runs survives this many passes once in 500 times.
constexpr int kPassesAfterFailure = 9;
constexpr size_t kFailuresAmongPasses = 4;
constexpr size_t kMostTrials = 30;
constexpr size_t kMostSharedFaults = 4;
constexpr int kSmallestToHalve = 4;

void noteProof(const Context& context, Member& member, const CurrentRun& run) {
  ++editRecord(member, run.test, run.groupSize).proofs;
  auto& crossings = member.edit().crossings;
  for (const auto& key : run.spans) {
    std::erase_if(crossings, [&](const Crossing& old) { return old.test == run.test && old.key == key; });
    crossings.push_back({run.test, key, context.now});
  }
}

void openInquiry(Member& member, const CurrentRun& run, const Failure& failure) {
  if (member.status().inquiry) return;
  reopen(member);
  member.edit().inquiry = {.step = run.step,
                           .origin = run.name,
                           .opened = run.created,
                           .failure = failure,
                           .group = run.name,
                           .groupSize = run.groupSize,
                           .seat = run.seat};
}

void judgeTrial(const Context& context, Member& member, const CurrentRun& run, const Failure& failure) {
  auto& inquiry = *member.edit().inquiry;
  inquiry.trials.push_back({run.partner, run.partnerProven, failure.symptom});
  const auto standing = standingOf(context, inquiry);
  const std::set<std::string> partners(standing.accusers.begin(), standing.accusers.end());
  if (failure.symptom != Symptom::None && partners.size() >= 2 &&
      (standing.passes == 0 || standing.accusers.size() >= kFailuresAmongPasses)) {
    auto& record = editRecord(member, run.test, 2);
    record.step = run.step;
    record.partners.assign(partners.begin(), partners.end());
    const auto message = fmt::format(
        "the fault of its group of {} followed it in {} of {} runs with {}, which pass with others; in the "
        "last, {}",
        inquiry.groupSize, standing.accusers.size(),
        standing.accusers.size() + static_cast<size_t>(standing.passes), fmt::join(partners, " and "),
        failure.cause.message);
    blame(
        context, member, record,
        {.reason = failure.symptom == Symptom::Unfinished ? reasons::kDidNotFinish : failure.cause.reason,
         .message = message,
         .details = {{"origin", inquiry.origin}, {"partners", fmt::format("{}", fmt::join(partners, ","))}}});
  } else if (inquiry.trials.size() >= kMostTrials) {
    abandonInquiry(context, member,
                   fmt::format("{} runs in pairs did not tell whose fault it is", kMostTrials));
  }
}

SharedFault pairFault(const Member& member, const CurrentRun& run, const Failure& failure) {
  const auto& [first, second] = std::minmax(member.name(), run.partner);
  const auto message = fmt::format("{} and {} fail together, though each passes with others: {}", first,
                                   second, failure.cause.message);
  return {.cause = {reasons::kPairFault, message},
          .domain = run.spans.empty()
                        ? ""
                        : fmt::format("{}={}", run.spans.front(), member.domain(run.spans.front())),
          .partner = run.partner};
}

void judgeReplay(const Context& context, Member& member, const CurrentRun& run, const Failure& failure) {
  auto& inquiry = *member.edit().inquiry;
  const bool isHalf = run.groupSize < inquiry.groupSize;
  if (failure.symptom != Symptom::None) {
    inquiry.stage = Inquiry::Stage::Halves;
    inquiry.group = run.name;
    inquiry.groupSize = run.groupSize;
    inquiry.seat = run.seat;
    inquiry.failure.cause = failure.cause;
    if (run.groupSize == 2) return shareFault(context, member, pairFault(member, run, failure));
    if (run.groupSize < kSmallestToHalve) inquiry.stage = Inquiry::Stage::HalfPassed;
  } else if (isHalf) {
    inquiry.stage = Inquiry::Stage::HalfPassed;
  } else if (inquiry.failure.symptom == Symptom::Wrong) {
    shareFault(
        context, member,
        {.cause = {"UnexplainedWrongResult",
                   inquiry.failure.cause.message + "; it did not recur, in pairs or in the same group"}});
  } else {
    const bool owesTurn =
        inquiry.failure.symptom == Symptom::Unfinished && member.status().nextStep == inquiry.step;
    warn(member, run.test, run.groupSize,
         {.reason = "GroupFailedOnce",
          .message = fmt::format("a group failed {} once: {}", run.test, inquiry.failure.cause.message)});
    member.edit().inquiry.reset();
    if (owesTurn) finishTurn(context, member);
  }
}

}  // namespace

bool Standing::isClean() const { return accusers.empty() ? passes > 0 : streak >= kPassesAfterFailure; }

Standing standingOf(const Context& context, const Inquiry& inquiry) {
  Standing standing;
  for (const auto& [partner, partnerProven, symptom] : inquiry.trials) {
    if (symptom == Symptom::None) {
      ++standing.passes;
      ++standing.streak;
      continue;
    }
    const auto* theirs = context.storedStatus(partner);
    if (theirs != nullptr && theirs->verdict == Verdict::Failed) continue;
    if (!partnerProven) {
      ++standing.blind;
      continue;
    }
    standing.streak = 0;
    standing.accusers.push_back(partner);
    if (symptom == Symptom::Wrong) standing.wrongWith = partner;
  }
  return standing;
}

void judgeGroupRun(const Context& context, Member& member, const CurrentRun& run, const Failure& failure) {
  if (member.status().verdict == Verdict::Failed) return;
  const bool passed = failure.symptom == Symptom::None;
  if (passed) noteProof(context, member, run);
  if (run.purpose <= Purpose::StandIn && !passed) openInquiry(member, run, failure);
  if (!member.status().inquiry) return;
  if (run.purpose == Purpose::Trial) judgeTrial(context, member, run, failure);
  if (run.purpose == Purpose::Replay) judgeReplay(context, member, run, failure);
}

void abandonInquiry(const Context& context, Member& member, const std::string& why) {
  const auto inquiry = *std::exchange(member.edit().inquiry, std::nullopt);
  const auto& [symptom, cause] = inquiry.failure;
  member.errand = {};
  closeStep(
      context, member, inquiry.step, inquiry.groupSize,
      {symptom == Symptom::Unfinished ? cause.reason : reasons::kGroupFailed, cause.message + "; " + why});
}

void shareFault(const Context& context, Member& member, SharedFault fault) {
  auto& status = member.edit();
  const auto inquiry = *std::exchange(status.inquiry, std::nullopt);
  const auto& step = context.step(inquiry.step);
  if (fault.id.empty()) fault.id = inquiry.group;
  fault.test = step.test->name;
  fault.origin = inquiry.origin;
  fault.groupSize = inquiry.groupSize;
  if (status.sharedFaults.size() < 2 * kMostSharedFaults) status.sharedFaults.push_back(fault);
  member.errand = {};
  if (step.shape != Shape::AllPairs || fault.partner.empty() ||
      status.sharedFaults.size() >= kMostSharedFaults) {
    closeStep(context, member, inquiry.step, inquiry.groupSize, fault.cause);
  } else if (inquiry.failure.symptom != Symptom::Slow && status.nextStep == inquiry.step) {
    // Its other pairs are still worth testing.
    finishTurn(context, member);
  }
}

}  // namespace burnin
