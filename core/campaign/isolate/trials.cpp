#include "core/campaign/isolate/trials.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/campaign/isolate/culprit.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/purposes.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

constexpr size_t kMostTrials = 30;
constexpr size_t kMostSharedFaults = 4;
constexpr int kSmallestToHalve = 4;

void noteProof(const Context& context, CampaignNode& member, const CurrentRun& run) {
  ++editTally(member, run.test, run.groupSize).proofs;
  auto& crossings = member.edit().crossings;
  auto keys = run.spans;
  keys.emplace_back();
  for (const auto& key : keys) {
    auto crossing = std::ranges::find_if(
        crossings, [&](const Crossing& old) { return old.test == run.test && old.key == key; });
    if (crossing == crossings.end()) crossing = crossings.insert(crossing, {run.test, key});
    crossing->time = context.now;
    if (run.groupSize == 2) crossing->inPair = context.now;
  }
}

void openInquiry(CampaignNode& member, const CurrentRun& run, const Failure& failure) {
  if (member.status().inquiry) return;
  reopen(member);
  member.edit().inquiry = {.step = run.step,
                           .origin = run.name,
                           .opened = run.created,
                           .failure = failure,
                           .group = run.name,
                           .groupSize = run.groupSize,
                           .seat = run.seat,
                           .partners = run.partners,
                           .recurred = std::ranges::count(member.status().warnings, reasons::kGroupFailedOnce,
                                                          &Cause::reason) > 0};
}

/// Ends the test for a suspect, and keeps whom it ran with.
void closeFor(const Context& context, CampaignNode& member, const Inquiry& inquiry, const Cause& cause) {
  closeStep(context, member, inquiry.step, inquiry.groupSize, cause);
  auto& tally = editTally(member, context.test(inquiry.step).name, inquiry.groupSize);
  tally.name = inquiry.group;
  tally.partners = inquiry.partners;
}

void abandonIfOutOfTrials(const Context& context, CampaignNode& member) {
  if (member.status().inquiry->trials.size() < kMostTrials) return;
  const auto why = fmt::format("{} runs in pairs did not tell whose fault it is", kMostTrials);
  abandonInquiry(context, member, why);
}

void judgeTrial(const Context& context, CampaignNode& member, const CurrentRun& run, const Failure& failure) {
  auto& trials = member.edit().inquiry->trials;
  trials.push_back({run.partners.at(0), run.partnerProven, failure.symptom});
  if (failure.symptom != Symptom::None && failIfCulprit(context, member, failure)) return;
  abandonIfOutOfTrials(context, member);
}

void judgeReplay(const Context& context, CampaignNode& member, const CurrentRun& run,
                 const Failure& failure) {
  auto& inquiry = *member.edit().inquiry;
  const bool isHalf = run.groupSize < inquiry.groupSize;
  if (failure.symptom != Symptom::None && !isHalf && inquiry.stage == Inquiry::Stage::Pairs &&
      !inquiry.recurred && inquiry.failure.symptom != Symptom::Wrong) {
    inquiry.recurred = true;
    // A wrong answer is never let go as a fluke.
    if (failure.symptom == Symptom::Wrong) inquiry.failure = failure;
  } else if (failure.symptom != Symptom::None) {
    inquiry.stage = Inquiry::Stage::Halves;
    inquiry.group = run.name;
    inquiry.groupSize = run.groupSize;
    inquiry.seat = run.seat;
    inquiry.partners = run.partners;
    inquiry.failure.cause = failure.cause;
    if (run.groupSize == 2)
      return shareFault(context, member,
                        pairFault(context, member, run.partners.at(0), failure.cause.message));
    if (run.groupSize < kSmallestToHalve) inquiry.stage = Inquiry::Stage::HalfPassed;
  } else if (isHalf) {
    inquiry.stage = Inquiry::Stage::HalfPassed;
  } else if (inquiry.failure.symptom == Symptom::Wrong) {
    shareFault(
        context, member,
        {.cause = {reasons::kUnexplainedWrongResult,
                   inquiry.failure.cause.message + "; it did not recur, in pairs or in the same group"}});
  } else {
    const bool owesTurn =
        inquiry.failure.symptom == Symptom::Unfinished && member.status().nextStep == inquiry.step;
    warn(member, run.test, run.groupSize,
         {.reason = reasons::kGroupFailedOnce,
          .message = fmt::format("a group failed {} once: {}", run.test, inquiry.failure.cause.message)});
    member.edit().inquiry.reset();
    if (owesTurn) finishTurn(context, member);
  }
}

}  // namespace

void judgeGroupRun(const Context& context, CampaignNode& member, const CurrentRun& run,
                   const Failure& failure) {
  if (member.status().verdict == Verdict::Failed) return;
  if (failure.symptom == Symptom::Doubtful && run.purpose != Purpose::Trial) return;
  const bool passed = failure.symptom == Symptom::None;
  if (passed) noteProof(context, member, run);
  if (isPlanned(run) && !passed) openInquiry(member, run, failure);
  if (!member.status().inquiry) return;
  if (run.purpose == Purpose::Trial) judgeTrial(context, member, run, failure);
  if (run.purpose == Purpose::Replay) judgeReplay(context, member, run, failure);
}

void noteDoubtfulRun(const Context& context, CampaignNode& member, const CurrentRun& run) {
  if (run.purpose != Purpose::Trial || !member.status().inquiry) return;
  auto& trials = member.edit().inquiry->trials;
  trials.push_back({run.partners.at(0), run.partnerProven, Symptom::Doubtful});
  abandonIfOutOfTrials(context, member);
}

SharedFault pairFault(const Context& context, const CampaignNode& member, const std::string& partner,
                      const std::string& how) {
  const auto& [first, second] = std::minmax(member.name(), partner);
  SharedFault fault{.id = first + "+" + second,
                    .cause = {reasons::kPairFault,
                              fmt::format("{} and {} fail together, though each passes with others: {}",
                                          first, second, how)},
                    .partner = partner};
  const auto* other = findByName(context.observed.nodes, partner);
  for (const auto& key : context.failureDomains()) {
    if (other == nullptr || other->labels.find(key).value_or("") == member.domain(key)) continue;
    fault.domain = fmt::format("{}={}", key, member.domain(key));
    break;
  }
  return fault;
}

void abandonInquiry(const Context& context, CampaignNode& member, const std::string& why) {
  const auto inquiry = *std::exchange(member.edit().inquiry, std::nullopt);
  const auto& [symptom, cause] = inquiry.failure;
  member.next = {};
  closeFor(
      context, member, inquiry,
      {symptom == Symptom::Unfinished ? cause.reason : reasons::kGroupFailed, cause.message + "; " + why});
}

void shareFault(const Context& context, CampaignNode& member, SharedFault fault) {
  auto& status = member.edit();
  const auto inquiry = *std::exchange(status.inquiry, std::nullopt);
  const auto& step = context.step(inquiry.step);
  if (fault.id.empty()) fault.id = inquiry.group;
  fault.test = step.test->name;
  fault.origin = inquiry.origin;
  fault.groupSize = inquiry.groupSize;
  if (status.sharedFaults.size() < 2 * kMostSharedFaults) status.sharedFaults.push_back(fault);
  member.next = {};
  if (step.shape != Shape::AllPairs || fault.partner.empty() ||
      status.sharedFaults.size() >= kMostSharedFaults) {
    closeFor(context, member, inquiry, fault.cause);
  } else if (inquiry.failure.symptom != Symptom::Slow && status.nextStep == inquiry.step) {
    // Its other pairs are still worth testing.
    finishTurn(context, member);
  }
}

}  // namespace burnin
