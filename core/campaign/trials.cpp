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
constexpr const char* kUntold = "30 runs in pairs did not tell whose fault it is";
constexpr size_t kMostSharedFaults = 4;
constexpr int kSmallestToHalve = 4;

void noteProof(const Context& context, Member& member, const CurrentRun& run) {
  ++editRecord(member, run.test, run.groupSize).proofs;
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

void openInquiry(Member& member, const CurrentRun& run, const Failure& failure) {
  if (member.status().inquiry) return;
  reopen(member);
  member.edit().inquiry = {.step = run.step,
                           .origin = run.name,
                           .opened = run.created,
                           .failure = failure,
                           .group = run.name,
                           .groupSize = run.groupSize,
                           .seat = run.seat,
                           .partners = run.partners};
}

/// Failures with outsiders may be an uplink's, for a node that has passed only within its domain.
std::vector<std::string> withoutUplinks(const Context& context, const Member& member,
                                        std::vector<std::string> accusers) {
  for (const auto& key : context.spec.failureDomains) {
    const auto isOutside = [&](const std::string& name) {
      const auto* node = findByName(context.observed.nodes, name);
      return node == nullptr || node->labels.find(key).value_or("") != member.domain(key);
    };
    const auto passedOutside = [&](const Trial& trial) {
      return trial.symptom == Symptom::None && isOutside(trial.partner);
    };
    if (std::ranges::none_of(member.status().inquiry->trials, passedOutside))
      std::erase_if(accusers, isOutside);
  }
  return accusers;
}

/// Bad links fail with the same few partners every time. A fault of its own that comes and goes does not.
bool followsTheNode(const Context& context, const Member& member, const Standing& standing) {
  const auto accusers =
      standing.passes == 0 ? standing.accusers : withoutUplinks(context, member, standing.accusers);
  const std::set<std::string> partners(accusers.begin(), accusers.end());
  if (standing.passes == 0) return partners.size() >= 2;
  const auto alsoPassedWith = std::ranges::count_if(partners, [&](const std::string& partner) {
    return std::ranges::any_of(member.status().inquiry->trials, [&](const Trial& trial) {
      return trial.partner == partner && trial.symptom == Symptom::None;
    });
  });
  // A slow node passes now and then by chance, and a small fleet has few partners.
  if (partners.size() >= 3 && std::ssize(accusers) >= std::max(8, 4 * standing.passes)) return true;
  return accusers.size() >= kFailuresAmongPasses &&
         (partners.size() >= kFailuresAmongPasses || alsoPassedWith >= 2);
}

/// Ends the test for a suspect, and keeps whom it ran with.
void closeFor(const Context& context, Member& member, const Inquiry& inquiry, const Cause& cause) {
  closeStep(context, member, inquiry.step, inquiry.groupSize, cause);
  auto& record = editRecord(member, context.test(inquiry.step).name, inquiry.groupSize);
  record.name = inquiry.group;
  record.partners = inquiry.partners;
}

void judgeTrial(const Context& context, Member& member, const CurrentRun& run, const Failure& failure) {
  auto& inquiry = *member.edit().inquiry;
  inquiry.trials.push_back({run.partners.at(0), run.partnerProven, failure.symptom});
  const auto standing = standingOf(context, inquiry);
  const std::set<std::string> partners(standing.accusers.begin(), standing.accusers.end());
  if (failure.symptom != Symptom::None && followsTheNode(context, member, standing)) {
    auto& record = editRecord(member, run.test, 2);
    record.step = run.step;
    record.lap = run.lap;
    record.partners.assign(partners.begin(), partners.end());
    const auto message = fmt::format(
        "the fault of its group of {} followed it in {} of {} runs with {}, which pass with others; in the "
        "last, {}",
        inquiry.groupSize, standing.accusers.size(),
        standing.accusers.size() + static_cast<size_t>(standing.passes),
        fmt::join(partners, partners.size() == 2 ? " and " : ", "), failure.cause.message);
    blame(
        context, member, record,
        {.reason = failure.symptom == Symptom::Unfinished ? reasons::kDidNotFinish : failure.cause.reason,
         .message = message,
         .details = {{"origin", inquiry.origin}, {"partners", fmt::format("{}", fmt::join(partners, ","))}}});
  } else if (inquiry.trials.size() >= kMostTrials) {
    abandonInquiry(context, member, kUntold);
  }
}

void judgeReplay(const Context& context, Member& member, const CurrentRun& run, const Failure& failure) {
  auto& inquiry = *member.edit().inquiry;
  const bool isHalf = run.groupSize < inquiry.groupSize;
  if (failure.symptom != Symptom::None) {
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

bool explains(const ResultStatus& status, Symptom symptom) {
  if (symptom != Symptom::Wrong) return status.verdict == Verdict::Failed || isAccused(status);
  const auto& reason = status.cause.reason;
  return status.verdict == Verdict::Failed && !reasons::mayBeEnvironmental(reason) &&
         !reasons::isAnyOf(reason, {reasons::kDidNotFinish, "NodeDown", "NodeUnstable"});
}

Standing standingOf(const Context& context, const Inquiry& inquiry) {
  Standing standing;
  for (const auto& [partner, partnerProven, symptom] : inquiry.trials) {
    if (symptom == Symptom::Doubtful) continue;
    if (symptom == Symptom::None) {
      ++standing.passes;
      ++standing.streak;
      continue;
    }
    const auto* theirs = context.storedStatus(partner);
    if (theirs != nullptr && explains(*theirs, symptom)) continue;
    if (symptom == Symptom::Wrong && (partnerProven || inquiry.failure.symptom != Symptom::Wrong))
      standing.wrongWith = partner;
    if (!partnerProven) {
      ++standing.blind;
      continue;
    }
    standing.streak = 0;
    standing.accusers.push_back(partner);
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

void noteDoubtfulRun(const Context& context, Member& member, const CurrentRun& run) {
  if (run.purpose != Purpose::Trial || !member.status().inquiry) return;
  auto& trials = member.edit().inquiry->trials;
  trials.push_back({run.partners.at(0), run.partnerProven, Symptom::Doubtful});
  if (trials.size() >= kMostTrials) abandonInquiry(context, member, kUntold);
}

SharedFault pairFault(const Context& context, const Member& member, const std::string& partner,
                      const std::string& how) {
  const auto& [first, second] = std::minmax(member.name(), partner);
  SharedFault fault{.id = first + "+" + second,
                    .cause = {reasons::kPairFault,
                              fmt::format("{} and {} fail together, though each passes with others: {}",
                                          first, second, how)},
                    .partner = partner};
  const auto* other = findByName(context.observed.nodes, partner);
  for (const auto& key : context.spec.failureDomains) {
    if (other == nullptr || other->labels.find(key).value_or("") == member.domain(key)) continue;
    fault.domain = fmt::format("{}={}", key, member.domain(key));
    break;
  }
  return fault;
}

void abandonInquiry(const Context& context, Member& member, const std::string& why) {
  const auto inquiry = *std::exchange(member.edit().inquiry, std::nullopt);
  const auto& [symptom, cause] = inquiry.failure;
  member.errand = {};
  closeFor(
      context, member, inquiry,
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
    closeFor(context, member, inquiry, fault.cause);
  } else if (inquiry.failure.symptom != Symptom::Slow && status.nextStep == inquiry.step) {
    // Its other pairs are still worth testing.
    finishTurn(context, member);
  }
}

}  // namespace burnin
