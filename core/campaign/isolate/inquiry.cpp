#include "core/campaign/isolate/inquiry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <climits>

#include "core/api/reasons.hpp"
#include "core/campaign/isolate/culprit.hpp"
#include "core/campaign/isolate/proofs.hpp"
#include "core/campaign/isolate/sides.hpp"
#include "core/campaign/isolate/standing.hpp"
#include "core/campaign/isolate/trials.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

using Stage = Inquiry::Stage;

bool isInFirstHalf(const Inquiry& inquiry) { return inquiry.seat < inquiry.groupSize / 2; }

bool isBusy(const CampaignNode* member) { return member->status().current || member->heldUp; }

std::string wordsFor(Symptom symptom) {
  if (symptom == Symptom::Wrong) return "they give wrong answers";
  return symptom == Symptom::Unfinished ? "they do not finish" : "they are slow";
}

/// More than once, and it has never passed with it.
bool alwaysFailsWith(const Inquiry& inquiry, const std::string& partner) {
  const auto failedWithIt = [&](const Trial& trial) {
    return trial.partner != partner || (trial.symptom != Symptom::None && trial.symptom != Symptom::Doubtful);
  };
  return std::ranges::all_of(inquiry.trials, failedWithIt) &&
         std::ranges::count(inquiry.trials, partner, &Trial::partner) > 1;
}

const Trial* badLinkOf(const Inquiry& inquiry, const Standing& standing) {
  const auto found = std::ranges::find_if(inquiry.trials, [&](const Trial& trial) {
    return std::ranges::count(standing.accusers, trial.partner) > 0 &&
           alwaysFailsWith(inquiry, trial.partner);
  });
  return found == inquiry.trials.end() ? nullptr : &*found;
}

/// All that it lacks for a verdict may be the proof of a partner that it has already failed with.
bool hasFailedOftenEnough(const Inquiry& inquiry, const Standing& standing) {
  return standing.passes == 0 && standing.blind > 0 && !standing.accusers.empty() &&
         inquiry.trials.size() >= kTrialsBeforeHindsight;
}

/// The members of one failed run.
class Case {
 public:
  Case(const Context& context, const CampaignNodes& members) : context_(context), members_(members) {}

  void add(CampaignNode* member) {
    const auto& status = member->status();
    const auto& inquiry = *status.inquiry;
    if (hasStopped(status)) {
      explained_ = explained_ || explains(status, inquiry.failure.symptom);
      return;
    }
    suspects_.push_back(member);
    noteGroup(inquiry.groupSize);
    const auto standing = standingOf(context_, inquiry);
    if (inquiry.stage == Stage::Halves) halving_.insert(inquiry.group);
    if (inquiry.stage != Stage::Pairs) return;
    allClean_ = allClean_ && standing.isClean() && standing.wrongWith.empty();
    shortestStreak_ = std::min(shortestStreak_, standing.streak);
    // A first crash or slow run is most likely a fluke, which one round of pairs and a replay show.
    if (inquiry.recurred || standing.blind > 0 || inquiry.failure.symptom == Symptom::Wrong)
      passesNeeded_ = kPassesUnexplained;
  }

  void noteGroup(int size) { smallest_ = std::min(smallest_, size); }

  void advance() {
    // Counted first, since a suspect that is cleared leaves the case.
    std::map<std::pair<std::string, bool>, int> halves;
    for (const auto* member : suspects_) ++halves[halfOf(*member)];
    const auto total = std::ssize(suspects_);
    for (auto* member : suspects_) {
      if (isBusy(member)) continue;
      const auto& inquiry = *member->status().inquiry;
      if (inquiry.stage == Stage::Pairs) {
        advanceInPairs(*member, total >= inquiry.groupSize);
      } else {
        advanceInHalves(*member, halves[halfOf(*member)] >= replaySize(inquiry));
      }
    }
  }

 private:
  static std::pair<std::string, bool> halfOf(const CampaignNode& member) {
    return {member.status().inquiry->group, isInFirstHalf(*member.status().inquiry)};
  }

  static void send(CampaignNode& member, NextTask::Kind kind, Purpose purpose) {
    member.next = {kind, member.status().inquiry->step, purpose};
  }

  /// Unless its group was only slow, it has that turn still to come.
  static void clear(CampaignNode& member) { member.edit().inquiry.reset(); }

  /// A partner that could not vouch for it is in a trial whose pass would settle the matter.
  bool awaitsAPartnersProof(const Inquiry& inquiry) const {
    return std::ranges::any_of(inquiry.trials, [&](const Trial& trial) {
      const auto* theirs = context_.storedStatus(trial.partner);
      return !trial.partnerProven && isUnexplained(context_, trial) && isInDoubt(trial.partner) &&
             theirs->current && theirs->current->purpose == Purpose::Trial;
    });
  }

  void advanceInPairs(CampaignNode& member, bool isWhole) const {
    const auto& inquiry = *member.status().inquiry;
    const auto standing = standingOf(context_, inquiry);
    // A slow pair has had its turn, and may have held two slow nodes.
    const bool hasTurnToCome = inquiry.failure.symptom != Symptom::Slow;
    if (explained_ && hasTurnToCome && inquiry.groupSize == 2 && standing.accusers.empty() &&
        standing.wrongWith.empty() && standing.blindlyWrongWith.empty())
      return clear(member);
    if (hasFailedOftenEnough(inquiry, standing) &&
        (failInHindsight(context_, member) || awaitsAPartnersProof(inquiry)))
      return;
    if (const Sides sides{context_, member}; sides.isSplit())
      return shareFault(context_, member, sides.fault());
    if (!standing.isClean()) return send(member, NextTask::Kind::Trial, Purpose::Trial);
    if (const auto* trial = badLinkOf(inquiry, standing)) return settleLink(member, *trial);
    if (!standing.wrongWith.empty()) return settleWrongTrial(member, standing.wrongWith);
    if (explained_) return release(member);
    if (!allClean_) return;
    if (standing.streak < passesNeeded_) return send(member, NextTask::Kind::Trial, Purpose::Trial);
    if (shortestStreak_ < passesNeeded_) return;
    if (isWhole) return send(member, NextTask::Kind::Replay, Purpose::Replay);

    const auto* why = "it passes in pairs, but its group cannot be formed again";
    if (inquiry.failure.symptom == Symptom::Wrong || ++member.edit().retries > context_.spec.retries) {
      return abandonInquiry(context_, member, why);
    }
    clear(member);
  }

  CampaignNode* memberNamed(const std::string& name) const {
    const auto found = std::ranges::lower_bound(members_, name, {}, &CampaignNode::name);
    return found != members_.end() && (*found)->name() == name ? *found : nullptr;
  }

  /// It was in the failed trial too, and nobody has looked at it yet. Tells whether it is now a suspect.
  bool suspectPartner(const CampaignNode& member, const std::string& name, Symptom symptom) const {
    auto* found = memberNamed(name);
    if (found == nullptr) return false;
    auto& partner = *found;
    const auto& own = *member.status().inquiry;
    const auto& status = partner.status();
    if (status.inquiry) return context_.phaseOf(status) == NodePhase::Isolating;
    if (hasLeft(status, context_.step(own.step)) || (status.verdict && status.verdict != Verdict::Passed))
      return false;
    reopen(partner);
    const auto origin = own.origin + "/" + name;
    const auto message = fmt::format("it failed with {}: {}", member.name(), wordsFor(symptom));
    partner.edit().inquiry = {.step = own.step,
                              .origin = origin,
                              .opened = own.opened,
                              .failure = {symptom, {reasons::kGroupFailed, message}},
                              .group = origin,
                              .groupSize = 2,
                              .partners = {member.name()}};
    return true;
  }

  /// Whether the partner's own trials may yet show that the fault is its own.
  bool isInDoubt(const std::string& partner) const {
    const auto* theirs = context_.storedStatus(partner);
    return theirs != nullptr && context_.phaseOf(*theirs) == NodePhase::Isolating &&
           !standingOf(context_, *theirs->inquiry).isClean();
  }

  bool hasPassedInAPair(const std::string& partner, const Inquiry& inquiry) const {
    const auto* theirs = context_.storedStatus(partner);
    return theirs != nullptr && lastPassOf(*theirs, context_.test(inquiry.step)).inPair;
  }

  /// The link is at fault only if its far end passes with others too. A large group does not show that.
  void settleLink(CampaignNode& member, const Trial& trial) const {
    const auto& inquiry = *member.status().inquiry;
    // A verdict that is not stored yet explains the failures as well as one that is.
    const auto* partner = memberNamed(trial.partner);
    if (partner != nullptr && explains(partner->status(), trial.symptom)) return;
    if (!hasPassedInAPair(trial.partner, inquiry) && suspectPartner(member, trial.partner, trial.symptom))
      return;
    shareFault(context_, member, pairFault(context_, member, trial.partner, wordsFor(trial.symptom)));
  }

  /// What accounts for the group's wrong answer need not account for that of a trial.
  void release(CampaignNode& member) const {
    const auto& inquiry = *member.status().inquiry;
    const auto standing = standingOf(context_, inquiry);
    const auto& partner = standing.blindlyWrongWith;
    if (partner.empty()) return clear(member);
    if (isInDoubt(partner)) return;
    // One that has left the test without any pass has its own verdict for that answer.
    const auto* theirs = context_.storedStatus(partner);
    if (theirs != nullptr && hasLeft(*theirs, context_.step(inquiry.step)) &&
        !hasPassedInAPair(partner, inquiry))
      return clear(member);
    if (inquiry.stage == Stage::Pairs && standing.streak < kPassesAfterFailure)
      return send(member, NextTask::Kind::Trial, Purpose::Trial);
    if (alwaysFailsWith(inquiry, partner)) return settleLink(member, {partner, false, Symptom::Wrong});
    settleWrongTrial(member, partner);
  }

  /// A clean rerun never erases a wrong answer.
  void settleWrongTrial(CampaignNode& member, const std::string& partner) const {
    if (isInDoubt(partner)) return;
    const auto& [first, second] = std::minmax(member.name(), partner);
    suspectPartner(member, partner, Symptom::Wrong);
    shareFault(context_, member,
               {.id = first + "+" + second,
                .cause = {reasons::kUnexplainedWrongResult,
                          fmt::format("{} and {} gave a wrong answer together, which did not follow either",
                                      first, second)},
                .partner = partner});
  }

  void advanceInHalves(CampaignNode& member, bool hasItsHalf) const {
    const auto& inquiry = *member.status().inquiry;
    if (inquiry.stage == Stage::Halves && hasItsHalf)
      return send(member, NextTask::Kind::Replay, Purpose::Replay);
    if (inquiry.stage == Stage::HalfPassed && halving_.contains(inquiry.group)) return;
    // Halves of an odd group differ in size, and do not explain each other.
    if (explained_ || smallest_ < inquiry.groupSize - 1) return release(member);
    shareFault(
        context_, member,
        {.cause = {
             reasons::kGroupFault,
             fmt::format("a group of {} is the smallest found that fails, and its nodes pass in pairs: {}",
                         inquiry.groupSize, inquiry.failure.cause.message)}});
  }

  const Context& context_;
  const CampaignNodes& members_;
  CampaignNodes suspects_;
  std::unordered_set<std::string> halving_;
  int smallest_ = INT_MAX;
  bool explained_ = false;
  bool allClean_ = true;
  int shortestStreak_ = INT_MAX;
  int passesNeeded_ = 1;
};

}  // namespace

void advanceInquiries(const Context& context, const CampaignNodes& members) {
  std::map<std::string, Case> cases;
  for (auto* member : members) {
    if (const auto& inquiry = member->status().inquiry)
      cases.try_emplace(inquiry->origin, context, members).first->second.add(member);
  }
  for (const auto* member : members) {
    for (const auto& fault : member->status().sharedFaults) {
      const auto found = cases.find(fault.origin);
      if (found != cases.end()) found->second.noteGroup(fault.groupSize);
    }
  }
  for (auto& [origin, open] : cases) open.advance();
}

int replaySize(const Inquiry& inquiry) {
  if (inquiry.stage == Stage::Pairs) return inquiry.groupSize;
  return (inquiry.groupSize + (isInFirstHalf(inquiry) ? 0 : 1)) / 2;
}

CampaignNodes replayParty(const CampaignNode& member, const CampaignNodes& suspects) {
  const auto& own = *member.status().inquiry;
  return select(suspects, [&](const CampaignNode& other) {
    const auto& theirs = *other.status().inquiry;
    return theirs.group == own.group &&
           (own.stage == Stage::Pairs || isInFirstHalf(theirs) == isInFirstHalf(own));
  });
}

}  // namespace burnin
