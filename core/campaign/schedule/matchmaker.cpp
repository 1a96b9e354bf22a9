#include "core/campaign/schedule/matchmaker.hpp"

#include <algorithm>
#include <functional>

#include "core/campaign/isolate/proofs.hpp"
#include "core/campaign/isolate/sides.hpp"
#include "core/campaign/isolate/standing.hpp"
#include "core/campaign/schedule/pool.hpp"

namespace burnin {
namespace {

constexpr int kMostBlindTrials = 3;
constexpr size_t kFewPartners = 4;
constexpr int kPassesBeforeReturning = 4;

/// The trials of one test in one pool.
class Matchmaker {
 public:
  Matchmaker(const Context& context, const CampaignNodes& pool, int step)
      : context_(context), test_(context.test(step)), network_(context, test_) {
    const Step pairs{context.step(step).test, 2};
    for (auto* member : pool) {
      if (!mayJoin(context, *member, pairs)) continue;
      const auto& inquiry = member->status().inquiry;
      Candidate candidate{member, hasProof(member->status(), test_)};
      candidate.passed = lastPassOf(member->status(), test_);
      if (inquiry) candidate.standing = standingOf(context, *inquiry);
      if (inquiry) candidate.proven = candidate.proven && candidate.standing.isClean();
      candidate.domains = network_.placeOf(*member->node);
      candidate.mayPass =
          !inquiry && (isInTest(*member, test_) ||
                       (member->next.kind == NextTask::Kind::Group && member->next.step == step));
      candidates_.push_back(std::move(candidate));
    }
  }

  void pair(Dispatch& dispatch, Partners partners) {
    std::vector<const Candidate*> suspects;
    for (const auto& candidate : candidates_) {
      const auto& member = *candidate.member;
      if (needsTrial(member) && &context_.test(member.next.step) == &test_) suspects.push_back(&candidate);
    }
    // Those nearest to a verdict go first.
    std::ranges::stable_sort(suspects, std::greater{}, [](const Candidate* suspect) {
      return std::pair{suspect->standing.accusers.size(), suspect->standing.blind};
    });
    if (suspects.empty()) return;
    const auto promising = std::ranges::count_if(candidates_, [&](const Candidate& other) {
      return !other.member->obstacle && (other.mayPass || isFresh(other, *suspects.front()));
    });
    const auto& first = *suspects.front();
    if (partners == Partners::Any && first.standing.blind > 0 && tellingFor(first).empty() &&
        refreshProofs(first, dispatch))
      return;
    const bool scarce = promising < std::ranges::count(suspects, false, &Candidate::proven);
    // One that has failed with two unproven partners waits while others may yet prove themselves.
    for (const int mostBlind : {kMostBlindTrials - 1, kMostBlindTrials}) {
      for (const auto* suspect : suspects) {
        if (!isIdle(*suspect->member) || awaitFastPartner(*suspect, dispatch)) continue;
        if (const auto* partner = partnerFor(*suspect, {scarce, partners, mostBlind}, dispatch))
          launch(*suspect, *partner, dispatch);
      }
      const auto isPlaced = [](const Candidate* suspect) { return suspect->member->placed; };
      if (partners == Partners::Promising || std::ranges::any_of(suspects, isPlaced)) return;
    }
  }

 private:
  struct Candidate {
    CampaignNode* member;
    bool proven;
    Standing standing;
    LastPass passed;
    /// It is due for a run of this test.
    bool mayPass = false;
    Network::Place domains;
  };

  using Candidates = std::vector<const Candidate*>;

  /// When a suspect may run with a partner that cannot vouch for it.
  struct Terms {
    bool scarce;
    Partners partners;
    int mostBlind;
  };

  /// An older proof says nothing if the network has broken since.
  static bool isFresh(const Candidate& partner, const Candidate& suspect) {
    const auto& inquiry = *suspect.member->status().inquiry;
    return partner.proven && partner.passed.against(inquiry.failure.symptom) >= inquiry.opened;
  }

  /// Two nodes that passed before the only open failure run together, to show that groups still work.
  bool refreshProofs(const Candidate& suspect, Dispatch& dispatch) const {
    if (suspect.member->status().inquiry->refreshes >= kMostBlindTrials) return false;
    const auto origin = suspect.member->status().inquiry->origin;
    // Those of its own domain first, since they need no proof of the way to them.
    CampaignNodes stale;
    CampaignNodes outsiders;
    for (const auto& other : candidates_) {
      const auto& inquiry = other.member->status().inquiry;
      if (inquiry && inquiry->origin != origin) return false;
      if (!inquiry && other.proven && !isFresh(other, suspect) && isFree(*other.member, dispatch))
        (other.domains == suspect.domains ? stale : outsiders).push_back(other.member);
    }
    stale.insert(stale.end(), outsiders.begin(), outsiders.end());
    return proveTwoOf(stale, suspect, dispatch);
  }

  static bool proveTwoOf(const CampaignNodes& members, const Candidate& suspect, Dispatch& dispatch) {
    const auto pair = dispatch.holdSome(members, 2, 2);
    if (pair.empty()) return false;
    dispatch.launch(suspect.member->next.step, {{pair[0], Purpose::StandIn}, {pair[1], Purpose::StandIn}});
    if (pair[0]->status().current) ++suspect.member->edit().inquiry->refreshes;
    return true;
  }

  /// Once it has been slow, whatever its group showed, one partner must have proven its speed.
  static bool needsFastPartner(const Candidate& suspect) {
    const auto& trials = suspect.member->status().inquiry->trials;
    return suspect.standing.passes == 0 && std::ranges::count(trials, Symptom::Slow, &Trial::symptom) > 0;
  }

  static bool isFastPartner(const Candidate& partner, const Candidate& suspect) {
    const auto opened = suspect.member->status().inquiry->opened;
    return partner.proven && partner.passed.inPair >= opened &&
           Network::isWayProven(suspect.domains, partner.domains, Symptom::Slow, opened);
  }

  /// Without one, a further trial would tell nothing, so a neighbour proves itself first. False if none can.
  bool awaitFastPartner(const Candidate& suspect, Dispatch& dispatch) const {
    const auto& inquiry = *suspect.member->status().inquiry;
    if (inquiry.failure.symptom == Symptom::Slow || !needsFastPartner(suspect)) return false;
    CampaignNodes neighbours;
    CampaignNodes outsiders;
    bool isAnyBusy = false;
    for (const auto& other : candidates_) {
      if (&other == &suspect) continue;
      if (isFastPartner(other, suspect)) return false;
      const auto& member = *other.member;
      const bool isNeighbour = other.domains == suspect.domains;
      if (other.proven && !member.status().inquiry && isFree(member, dispatch))
        (isNeighbour ? neighbours : outsiders).push_back(other.member);
      isAnyBusy = isAnyBusy || (isNeighbour && isInTest(member, test_));
    }
    if (neighbours.empty() || inquiry.refreshes >= kMostBlindTrials || isAnyInAPair(suspect.domains))
      return isAnyBusy;
    neighbours.insert(neighbours.end(), outsiders.begin(), outsiders.end());
    return proveTwoOf(neighbours, suspect, dispatch) || isAnyBusy;
  }

  bool isAnyInAPair(const Network::Place& place) const {
    return std::ranges::any_of(candidates_, [&](const Candidate& other) {
      const auto& run = other.member->status().current;
      return other.domains == place && run && run->test == test_.name && run->groupSize == 2;
    });
  }

  static bool vouchesFor(const Candidate& partner, const Candidate& suspect) {
    const auto& inquiry = *suspect.member->status().inquiry;
    return isFresh(partner, suspect) &&
           Network::isWayProven(suspect.domains, partner.domains, inquiry.failure.symptom, inquiry.opened);
  }

  static ptrdiff_t meetings(const Candidate& suspect, const Candidate& partner) {
    return std::ranges::count(suspect.member->status().inquiry->trials, partner.member->name(),
                              &Trial::partner);
  }

  static bool hasAccused(const Candidate& partner, const Candidate& suspect) {
    return std::ranges::count(suspect.standing.accusers, partner.member->name()) > 0;
  }

  static bool isFree(const CampaignNode& member, const Dispatch& dispatch) {
    return isIdle(member) && member.next.purpose != Purpose::Repeat &&
           member.next.kind != NextTask::Kind::Replay && (member.wanted || dispatch.hasCapacityFor(member));
  }

  /// The partners with which a failure would count and show something new, free or not.
  Candidates tellingFor(const Candidate& suspect) const {
    Candidates telling;
    bool failedAtHome = false;
    for (const auto& other : candidates_) {
      failedAtHome = failedAtHome || (other.domains == suspect.domains && hasAccused(other, suspect));
      if (&other == &suspect || (other.member->obstacle && !isIdle(*other.member))) continue;
      if (vouchesFor(other, suspect)) telling.push_back(&other);
    }
    const auto narrowTo = [&](const auto& isBetter) {
      if (std::ranges::any_of(telling, isBetter)) std::erase_if(telling, std::not_fn(isBetter));
    };
    const auto isNew = [&](const Candidate* other) { return !hasAccused(*other, suspect); };
    if (suspect.standing.passes == 0) std::erase_if(telling, std::not_fn(isNew));
    narrowTo([&](const Candidate* other) { return !wereAPair(suspect, *other); });
    if (needsFastPartner(suspect))
      narrowTo([&](const Candidate* other) { return isFastPartner(*other, suspect); });
    if (!failedAtHome && !suspect.standing.accusers.empty()) {
      narrowTo([&](const Candidate* other) { return other->domains == suspect.domains; });
    }
    // Until it has passed with them too, they may be the far ends of bad links.
    if (suspect.standing.accusers.size() < 2 || telling.size() > kFewPartners) narrowTo(isNew);
    return telling;
  }

  static const Candidate* bestOf(const Candidates& candidates, const Dispatch& dispatch, const auto& rankOf) {
    const Candidate* best = nullptr;
    decltype(rankOf(*best)) bestRank{};
    for (const auto* other : candidates) {
      if (!isFree(*other->member, dispatch)) continue;
      const auto rank = rankOf(*other);
      if (best != nullptr && rank >= bestRank) continue;
      best = other;
      bestRank = rank;
    }
    return best;
  }

  static bool wereAPair(const Candidate& suspect, const Candidate& other) {
    const auto& own = *suspect.member->status().inquiry;
    return own.groupSize == 2 && std::ranges::count(own.partners, other.member->name()) > 0;
  }

  static bool hasFailedSince(const Candidate& one) {
    return one.standing.blind > 0 || !one.standing.accusers.empty();
  }

  /// Once a suspect passes with others, a second run with the partner that it failed with shows a bad link.
  const Candidate* accuserToMeetAgain(const Candidate& suspect, const Dispatch& dispatch) const {
    if (suspect.standing.streak < kPassesBeforeReturning) return nullptr;
    const auto found = std::ranges::find_if(candidates_, [&](const Candidate& other) {
      const bool wasWrong = other.proven && other.member->name() == suspect.standing.blindlyWrongWith;
      return (wasWrong || hasAccused(other, suspect)) && meetings(suspect, other) == 1 &&
             isFree(*other.member, dispatch);
    });
    return found == candidates_.end() ? nullptr : &*found;
  }

  /// The partners that tell whether its failures lie in the network between two sides; none if any will do.
  Candidates toTellSides(const Candidate& suspect) const {
    if (suspect.standing.accusers.empty()) return {};
    std::vector<std::string> names;
    if (suspect.standing.passes == 0) names = untriedNeighbours(context_, *suspect.member);
    if (const Sides sides{context_, *suspect.member}; sides.mayBeSplit()) {
      for (const auto& [name, runs] : sides.toRepeat()) names.push_back(name);
    }
    Candidates partners;
    for (const auto& other : candidates_) {
      if (std::ranges::count(names, other.member->name()) > 0 && !other.member->obstacle &&
          (other.proven || suspect.standing.accusers.size() > 1))
        partners.push_back(&other);
    }
    return partners;
  }

  const Candidate* partnerFor(const Candidate& suspect, const Terms& terms, const Dispatch& dispatch) const {
    const auto [scarce, partners, mostBlind] = terms;
    if (const auto wanted = toTellSides(suspect); !wanted.empty())
      return bestOf(wanted, dispatch, [&](const Candidate& other) { return meetings(suspect, other); });
    if (const auto* again = accuserToMeetAgain(suspect, dispatch)) return again;
    const auto telling = tellingFor(suspect);
    // Beside a run that was only a little slow, a slow one counts for more if it cannot be the group's link.
    const auto& inquiry = *suspect.member->status().inquiry;
    const bool needsOutsider = inquiry.trials.size() == 1 && inquiry.trials[0].symptom == Symptom::Doubtful;
    const auto neighbours = untriedNeighbours(context_, *suspect.member);
    const auto* proven = bestOf(telling, dispatch, [&](const Candidate& other) {
      return std::tuple{meetings(suspect, other),
                        needsOutsider && wasInGroup(context_, inquiry, other.member->name()),
                        other.domains != suspect.domains,
                        !needsTrial(*other.member),
                        std::ranges::count(neighbours, other.member->name()) == 0,
                        !other.member->held()};
    });
    if (proven != nullptr) return proven;

    // A pair of suspects that passes proves two at once, and from two domains their uplinks too.
    const bool goesFirst = scarce && inquiry.trials.empty();
    if (suspect.standing.blind >= mostBlind ||
        (!goesFirst && (partners == Partners::Promising || !telling.empty())))
      return nullptr;
    Candidates others;
    for (const auto& other : candidates_) {
      const bool waits = mostBlind < kMostBlindTrials && other.standing.blind >= mostBlind && !other.proven;
      if (&other != &suspect && !waits &&
          (partners == Partners::Any || !(wereAPair(suspect, other) || hasFailedSince(other))))
        others.push_back(&other);
    }
    const bool goesOut = goesFirst && test_.placement != Placement::Within;
    return bestOf(others, dispatch, [&](const Candidate& other) {
      return std::tuple{wereAPair(suspect, other),
                        meetings(suspect, other),
                        (other.domains == suspect.domains) == goesOut,
                        hasFailedSince(other),
                        !needsTrial(*other.member),
                        !other.member->held()};
    });
  }

  void launch(const Candidate& suspect, const Candidate& partner, Dispatch& dispatch) const {
    const bool isMutual = needsTrial(*partner.member) && &context_.test(partner.member->next.step) == &test_;
    dispatch.launch(suspect.member->next.step,
                    {{suspect.member, Purpose::Trial, vouchesFor(partner, suspect)},
                     {partner.member, isMutual ? Purpose::Trial : Purpose::Partner,
                      isMutual && vouchesFor(suspect, partner)}});
  }

  const Context& context_;
  const Test& test_;
  Network network_;
  std::vector<Candidate> candidates_;
};

}  // namespace

bool needsTrial(const CampaignNode& member) {
  return member.next.kind == NextTask::Kind::Trial && isIdle(member);
}

bool isInTest(const CampaignNode& member, const Test& test) {
  const auto& run = member.status().current;
  return run ? run->test == test.name : member.heldUp || member.placed;
}

void launchTrials(const Context& context, const CampaignNodes& pool, int step, Dispatch& dispatch,
                  Partners partners) {
  Matchmaker{context, pool, step}.pair(dispatch, partners);
}

}  // namespace burnin
