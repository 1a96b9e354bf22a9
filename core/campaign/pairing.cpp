#include "core/campaign/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/campaign/course.hpp"
#include "core/campaign/inquiry.hpp"
#include "core/campaign/pool.hpp"
#include "core/campaign/reasons.hpp"

namespace burnin {
namespace {

constexpr int kMostBlindTrials = 3;

bool needsTrial(const Member& member) { return member.errand.kind == Errand::Kind::Trial && isIdle(member); }

bool hasProof(const Member& member, const Test& test) {
  return std::ranges::any_of(member.status().runs, [&](const FinishedRun& record) {
    return record.proofs > 0 && record.test == test.name;
  });
}

std::optional<Time> lastCrossing(const Member& member, const Test& test, std::string_view key) {
  for (const auto& crossing : member.status().crossings) {
    if (crossing.test == test.name && crossing.key == key) return crossing.time;
  }
  return std::nullopt;
}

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
      if (inquiry) candidate.standing = standingOf(context, *inquiry);
      if (inquiry) candidate.proven = candidate.proven && candidate.standing.isClean();
      for (const auto& key : context.spec.failureDomains) {
        candidate.domains.push_back(member->domain(key));
        candidate.crossings.push_back(lastCrossing(*member, test_, key));
        auto& domain = domains_[{key, candidate.domains.back()}];
        ++domain.nodes;
        domain.crossed = std::max(domain.crossed, candidate.crossings.back());
      }
      candidates_.push_back(std::move(candidate));
    }
  }

  void pair(Dispatch& dispatch) {
    std::vector<const Candidate*> suspects;
    for (const auto& candidate : candidates_) {
      const auto& member = *candidate.member;
      if (needsTrial(member) && &context_.test(member.errand.step) == &test_) suspects.push_back(&candidate);
    }
    // Those nearest to a verdict go first.
    std::ranges::stable_sort(suspects, std::greater{}, [](const Candidate* suspect) {
      return std::pair{suspect->standing.accusers.size(), suspect->standing.blind};
    });
    const auto proven = std::ranges::count_if(
        candidates_, [](const Candidate& one) { return one.proven && !one.member->obstacle; });
    const bool scarce = proven < std::ranges::count(suspects, false, &Candidate::proven);
    for (const auto* suspect : suspects) {
      if (!isIdle(*suspect->member)) continue;
      if (const auto* partner = partnerFor(*suspect, scarce, dispatch)) launch(*suspect, *partner, dispatch);
    }
  }

 private:
  struct Candidate {
    Member* member;
    bool proven;
    Standing standing;
    /// For each of the failure domains' keys.
    std::vector<std::string_view> domains;
    std::vector<std::optional<Time>> crossings;
  };

  struct Domain {
    int nodes = 0;
    std::optional<Time> crossed;
  };

  /// Across domains, a failure could be a switch's, unless both have been seen to reach others.
  bool vouchesFor(const Candidate& partner, const Candidate& suspect) const {
    size_t i = 0;
    for (const auto& key : context_.spec.failureDomains) {
      if (partner.domains[i] != suspect.domains[i]) {
        const auto& home = domains_.at({key, suspect.domains[i]});
        const bool homeWorks = home.nodes == 1 || home.crossed >= suspect.member->status().inquiry->opened;
        if (!partner.crossings[i] || !homeWorks) return false;
      }
      ++i;
    }
    return partner.proven;
  }

  static ptrdiff_t meetings(const Candidate& suspect, const Candidate& partner) {
    return std::ranges::count(suspect.member->status().inquiry->trials, partner.member->name(),
                              &Trial::partner);
  }

  /// A second failure with the same partner would show nothing new.
  bool isTelling(const Candidate& partner, const Candidate& suspect) const {
    const auto& accusers = suspect.standing.accusers;
    const bool isSoleAccuser =
        !accusers.empty() && std::ranges::count(accusers, partner.member->name()) == std::ssize(accusers);
    return vouchesFor(partner, suspect) && !(isSoleAccuser && suspect.standing.passes == 0);
  }

  const Candidate* partnerFor(const Candidate& suspect, bool scarce, const Dispatch& dispatch) const {
    const Candidate* best = nullptr;
    std::tuple<bool, bool, bool, ptrdiff_t, bool, bool, bool> bestRank;
    bool tellingIsBusy = false;
    for (const auto& other : candidates_) {
      const auto& member = *other.member;
      if (&other == &suspect || (member.obstacle && !isIdle(member))) continue;
      const bool telling = isTelling(other, suspect);
      tellingIsBusy = tellingIsBusy || telling;
      if (!isIdle(member) || member.errand.purpose == Purpose::Repeat ||
          member.errand.kind == Errand::Kind::Replay)
        continue;
      if ((!member.wanted && !dispatch.hasRoomFor(member)) ||
          (!telling && suspect.standing.blind >= kMostBlindTrials))
        continue;
      // A pair of suspects that passes clears two at once.
      const bool isOfUse = needsTrial(member) && other.standing.blind == 0 && other.standing.accusers.empty();
      const bool wasItsPair = member.status().inquiry && suspect.member->status().inquiry->groupSize == 2 &&
                              member.status().inquiry->origin == suspect.member->status().inquiry->origin;
      const std::tuple rank{!telling,
                            wasItsPair,
                            !telling && other.standing.blind + std::ssize(other.standing.accusers) > 0,
                            meetings(suspect, other),
                            other.domains != suspect.domains,
                            !isOfUse,
                            !member.held()};
      if (best == nullptr || rank < bestRank) {
        best = &other;
        bestRank = rank;
      }
    }
    const bool isUntried = suspect.member->status().inquiry->trials.empty();
    const bool waits = best != nullptr && std::get<0>(bestRank) && tellingIsBusy &&
                       !(scarce && isUntried && !std::get<1>(bestRank) && !std::get<2>(bestRank));
    return waits ? nullptr : best;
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

void replayGroups(const Members& pool, Dispatch& dispatch) {
  std::map<std::string, Members> byGroup;
  for (auto* member : pool) {
    if (member->status().inquiry && !member->status().verdict)
      byGroup[member->status().inquiry->group].push_back(member);
  }
  for (const auto& [group, suspects] : byGroup) {
    // The first and the last are in different halves.
    for (const auto* first : {suspects.front(), suspects.back()}) {
      const auto members = replayParty(*first, suspects);
      const auto wantsIt = [](const Member* member) { return member->errand.kind == Errand::Kind::Replay; };
      if (std::ranges::none_of(members, wantsIt) ||
          !std::ranges::all_of(members, [](const Member* member) { return isIdle(*member); }))
        continue;
      Party party;
      for (auto* member : members) party.push_back({member, Purpose::Replay});
      dispatch.launch(first->status().inquiry->step, party);
    }
  }
}

/// A domain of several nodes none of which passes with any partner, while nodes elsewhere do.
std::optional<std::string> deadDomainOf(const Context& context, const Members& pool, const Member& member) {
  const auto& test = context.test(member.errand.step);
  for (const auto& key : context.spec.failureDomains) {
    const auto mates =
        select(pool, [&](const Member& other) { return other.domain(key) == member.domain(key); });
    const auto isProven = [&](const Member* other) {
      return hasProof(*other, test) && !other->status().inquiry;
    };
    if (mates.size() > 1 && std::ranges::none_of(mates, isProven) && std::ranges::any_of(pool, isProven)) {
      return fmt::format("{}={}", key, member.domain(key));
    }
  }
  return std::nullopt;
}

}  // namespace

void pairSuspects(const Context& context, const Members& pool, Dispatch& dispatch) {
  replayGroups(pool, dispatch);
  std::map<std::string_view, int> stepOfTest;
  for (const auto* member : pool) {
    if (needsTrial(*member)) stepOfTest.emplace(context.test(member->errand.step).name, member->errand.step);
  }
  for (const auto& [test, step] : stepOfTest) Matchmaker{context, pool, step}.pair(dispatch);
}

void giveUpOnSuspects(const Context& context, const Members& pool) {
  const auto suspects = select(pool, needsTrial);
  std::vector<std::optional<std::string>> domains;
  for (const auto* member : suspects) domains.push_back(deadDomainOf(context, pool, *member));
  for (size_t i = 0; i < suspects.size(); ++i) {
    auto& member = *suspects[i];
    if (const auto& domain = domains[i]) {
      const auto message = fmt::format("no node of {} passes with any partner, while others do: {}", *domain,
                                       member.status().inquiry->failure.cause.message);
      shareFault(context, member,
                 {.id = *domain, .cause = {reasons::kDomainFault, message}, .domain = *domain});
    } else {
      abandonInquiry(context, member, "there are too few proven partners to tell whose fault it is");
    }
  }
}

}  // namespace burnin
