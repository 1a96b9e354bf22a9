#include "core/campaign/matchmaker.hpp"

#include <algorithm>
#include <functional>

#include "core/campaign/inquiry.hpp"
#include "core/campaign/pool.hpp"
#include "core/campaign/reasons.hpp"

namespace burnin {
namespace {

constexpr int kMostBlindTrials = 3;
constexpr size_t kFewPartners = 4;
constexpr int kPassesBeforeReturning = 4;

/// When a node, or any of a domain's, last passed.
struct LastPass {
  std::optional<Time> inGroup;
  std::optional<Time> inPair;

  void add(const ResultStatus& status, const Test& test, std::string_view key) {
    for (const auto& crossing : status.crossings) {
      if (crossing.test != test.name || crossing.key != key) continue;
      inGroup = std::max(inGroup, std::optional{crossing.time});
      inPair = std::max(inPair, crossing.inPair);
    }
  }

  /// Large groups can all be slow alike, so only a pair's speed proves anything.
  const std::optional<Time>& against(const Inquiry& inquiry) const {
    return inquiry.failure.symptom == Symptom::Slow ? inPair : inGroup;
  }
};

/// The trials of one test in one pool.
class Matchmaker {
 public:
  Matchmaker(const Context& context, const Members& pool, int step)
      : context_(context), test_(context.test(step)) {
    const Step pairs{context.step(step).test, 2};
    for (auto* member : pool) {
      if (!mayJoin(context, *member, pairs)) continue;
      const auto& inquiry = member->status().inquiry;
      Candidate candidate{member, hasProof(*member, test_)};
      candidate.passed.add(member->status(), test_, "");
      if (inquiry) candidate.standing = standingOf(context, *inquiry);
      if (inquiry) candidate.proven = candidate.proven && candidate.standing.isClean();
      for (const auto& key : context.spec.failureDomains) {
        candidate.domains.push_back(&domains_[{key, member->domain(key)}]);
      }

      candidate.mayPass =
          !inquiry && (isInTest(*member, test_) ||
                       (member->errand.kind == Errand::Kind::Group && member->errand.step == step));

      candidates_.push_back(std::move(candidate));
    }
    // Nodes of other models share a switch too.
    for (const auto* result : context.index.resultsByCampaign[context.campaign.meta.uid]) {
      const auto* node = findByName(context.observed.nodes, result->spec.node);
      if (node == nullptr || result->status.verdict == Verdict::Failed ||
          result->status.verdict == Verdict::Untested)
        continue;
      for (const auto& key : context.spec.failureDomains) {
        auto& domain = domains_[{key, node->labels.find(key).value_or("")}];
        ++domain.nodes;
        domain.hasFault = domain.hasFault ||
                          std::ranges::any_of(result->status.sharedFaults, [&](const SharedFault& fault) {
                            return fault.cause.reason == reasons::kDomainFault && fault.test == test_.name &&
                                   fault.domain.starts_with(key + "=");
                          });
        domain.crossed.add(result->status, test_, key);
      }
    }
  }

  void pair(Dispatch& dispatch, Partners partners) {
    std::vector<const Candidate*> suspects;
    for (const auto& candidate : candidates_) {
      const auto& member = *candidate.member;
      if (needsTrial(member) && &context_.test(member.errand.step) == &test_) suspects.push_back(&candidate);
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
    for (const auto* suspect : suspects) {
      if (!isIdle(*suspect->member)) continue;
      if (const auto* partner = partnerFor(*suspect, scarce, partners, dispatch))
        launch(*suspect, *partner, dispatch);
    }
  }

 private:
  struct Domain {
    int nodes = 0;
    LastPass crossed;
    bool hasFault = false;
  };

  struct Candidate {
    Member* member;
    bool proven;
    Standing standing;
    LastPass passed;
    /// It is due for a run of this test.
    bool mayPass = false;
    /// For each of the failure domains' keys.
    std::vector<const Domain*> domains;
  };

  using Candidates = std::vector<const Candidate*>;

  /// An older proof says nothing if the network has broken since.
  static bool isFresh(const Candidate& partner, const Candidate& suspect) {
    const auto& inquiry = *suspect.member->status().inquiry;
    return partner.proven && partner.passed.against(inquiry) >= inquiry.opened;
  }

  /// Two nodes that passed before the only open failure run together, to show that groups still work.
  bool refreshProofs(const Candidate& suspect, Dispatch& dispatch) const {
    if (suspect.member->status().inquiry->refreshes >= kMostBlindTrials) return false;
    const auto origin = suspect.member->status().inquiry->origin;
    Members stale;
    for (const auto& other : candidates_) {
      const auto& inquiry = other.member->status().inquiry;
      if (inquiry && inquiry->origin != origin) return false;
      if (!inquiry && other.proven && !isFresh(other, suspect) && isFree(*other.member, dispatch))
        stale.push_back(other.member);
    }
    const auto pair = dispatch.holdSome(stale, 2, 2);
    if (pair.empty()) return false;
    dispatch.launch(suspect.member->errand.step, {{pair[0], Purpose::StandIn}, {pair[1], Purpose::StandIn}});
    if (pair[0]->status().current) ++suspect.member->edit().inquiry->refreshes;
    return true;
  }

  /// Across domains, a failure could be a switch's, unless both have been seen to reach others.
  bool vouchesFor(const Candidate& partner, const Candidate& suspect) const {
    if (!isFresh(partner, suspect)) return false;
    const auto& inquiry = *suspect.member->status().inquiry;
    for (size_t i = 0; i < suspect.domains.size(); ++i) {
      const auto& home = *suspect.domains[i];
      const auto& away = *partner.domains[i];
      const bool homeWorks = home.nodes == 1 || home.crossed.against(inquiry) >= inquiry.opened;
      if (&home != &away && (!homeWorks || !away.crossed.against(inquiry) || home.hasFault || away.hasFault))
        return false;
    }
    return true;
  }

  static ptrdiff_t meetings(const Candidate& suspect, const Candidate& partner) {
    return std::ranges::count(suspect.member->status().inquiry->trials, partner.member->name(),
                              &Trial::partner);
  }

  static bool hasAccused(const Candidate& partner, const Candidate& suspect) {
    return std::ranges::count(suspect.standing.accusers, partner.member->name()) > 0;
  }

  static bool isFree(const Member& member, const Dispatch& dispatch) {
    return isIdle(member) && member.errand.purpose != Purpose::Repeat &&
           member.errand.kind != Errand::Kind::Replay && (member.wanted || dispatch.hasRoomFor(member));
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
    if (!failedAtHome && !suspect.standing.accusers.empty()) {
      narrowTo([&](const Candidate* other) { return other->domains == suspect.domains; });
    }
    // Until it has passed with them too, they may be the far ends of bad links.
    if (suspect.standing.accusers.size() < 2 || telling.size() > kFewPartners) narrowTo(isNew);
    return telling;
  }

  static const Candidate* bestOf(const Candidates& candidates, const Dispatch& dispatch, const auto& rankOf) {
    const Candidate* best = nullptr;
    decltype(rankOf(*best)) bestRank;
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
      return hasAccused(other, suspect) && meetings(suspect, other) == 1 && isFree(*other.member, dispatch);
    });
    return found == candidates_.end() ? nullptr : &*found;
  }

  const Candidate* partnerFor(const Candidate& suspect, bool scarce, Partners partners,
                              const Dispatch& dispatch) const {
    if (const auto* again = accuserToMeetAgain(suspect, dispatch)) return again;
    const auto telling = tellingFor(suspect);

    const auto* proven = bestOf(telling, dispatch, [&](const Candidate& other) {
      return std::tuple{meetings(suspect, other), other.domains != suspect.domains,
                        !needsTrial(*other.member), !other.member->held()};
    });
    if (proven != nullptr) return proven;

    // A pair of suspects that passes proves two at once, and from two domains their uplinks too.
    const bool goesFirst = scarce && suspect.member->status().inquiry->trials.empty();
    if (suspect.standing.blind >= kMostBlindTrials ||
        (!goesFirst && (partners == Partners::Promising || !telling.empty())))
      return nullptr;
    Candidates others;
    for (const auto& other : candidates_) {
      if (&other != &suspect &&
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
    const bool isMutual =
        needsTrial(*partner.member) && &context_.test(partner.member->errand.step) == &test_;
    dispatch.launch(suspect.member->errand.step,
                    {{suspect.member, Purpose::Trial, vouchesFor(partner, suspect)},
                     {partner.member, isMutual ? Purpose::Trial : Purpose::Partner,
                      isMutual && vouchesFor(suspect, partner)}});
  }

  const Context& context_;
  const Test& test_;
  std::vector<Candidate> candidates_;
  std::map<std::pair<std::string_view, std::string_view>, Domain> domains_;
};

}  // namespace

bool needsTrial(const Member& member) { return member.errand.kind == Errand::Kind::Trial && isIdle(member); }

bool isInTest(const Member& member, const Test& test) {
  const auto& run = member.status().current;
  return run ? run->test == test.name : member.heldUp || member.placed;
}

bool hasProof(const Member& member, const Test& test) {
  return std::ranges::any_of(member.status().runs, [&](const FinishedRun& record) {
    return record.proofs > 0 && record.test == test.name;
  });
}

void launchTrials(const Context& context, const Members& pool, int step, Dispatch& dispatch,
                  Partners partners) {
  Matchmaker{context, pool, step}.pair(dispatch, partners);
}

}  // namespace burnin
