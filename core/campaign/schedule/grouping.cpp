#include "core/campaign/schedule/grouping.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>

#include "core/api/digest.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/purposes.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

// A fresh draw waits for all but this share of its nodes, so that one straggler holds up no fleet.
constexpr size_t kNodesPerStraggler = 10;

void sortBy(CampaignNodes& members, const auto& keyOf) {
  std::vector<std::pair<decltype(keyOf(*members.front())), CampaignNode*>> keyed;
  for (auto* member : members) keyed.emplace_back(keyOf(*member), member);
  std::ranges::stable_sort(keyed, {}, [](const auto& entry) -> const auto& { return entry.first; });
  for (size_t i = 0; i < keyed.size(); ++i) members[i] = keyed[i].second;
}

bool allHeld(const CampaignNodes& members) { return std::ranges::all_of(members, &CampaignNode::held); }

/// Empty if its groups need not be spread. A test of the network leaves each NVLink domain where it can.
std::string_view keyToSpreadOver(const Test& test, const CampaignNode& member) {
  if (test.placement == Placement::Across) return test.topologyKey;
  const bool leavesCliques = test.placement == Placement::Anywhere && test.medium == Medium::Network;
  return leavesCliques && !member.domain(kCliqueLabel).empty() ? kCliqueLabel : "";
}

/// The members of one cohort that are ready for one step.
class Draw {
 public:
  Draw(const Context& context, const Cohort& cohort, Position position, CampaignNodes ready)
      : context_(context),
        cohort_(cohort),
        position_(position),
        test_(context.test(position.step)),
        size_(static_cast<size_t>(cohort.groupSize)),
        ready_(std::move(ready)),
        across_(keyToSpreadOver(test_, *ready_.front())) {}

  void launch(Dispatch& dispatch, Among among) {
    std::erase_if(ready_, [](const CampaignNode* member) { return !isIdle(*member); });
    if (ready_.empty()) return;
    if (!isAtHand()) return letGo();
    const bool mixes =
        !across_.empty() || position_.lap > 0 ||
        std::ranges::any_of(ready_, [](const CampaignNode* member) { return member->status().turn > 0; });
    if (mixes && (awaitsMore() || (among == Among::Held && !allHeld(ready_)))) return;

    putInOrder(mixes);
    const auto candidates = among == Among::Held ? select(ready_, std::mem_fn(&CampaignNode::held)) : ready_;
    deal(dispatch.holdSome(candidates, candidates.size(), size_), mixes, dispatch);
    std::erase_if(ready_, std::mem_fn(&CampaignNode::placed));
    if (!ready_.empty() && largestGroup(context_, ready_) < cohort_.groupSize && !isAnyoneComing()) {
      fillUp(dispatch, among);
    }
  }

 private:
  /// A busy node is drained by its reservation.
  bool isAtHand() const {
    const auto atHand = select(cohort_.members, [](const CampaignNode& member) {
      if (!member.obstacle || member.obstacle->kind == Obstacle::Kind::NoPartners) return true;
      return member.obstacle->kind == Obstacle::Kind::Busy && member.next.kind > NextTask::Kind::Verdict;
    });
    return largestGroup(context_, atHand) >= cohort_.groupSize;
  }

  /// Two campaigns that each held a part of a group would wait for each other.
  void letGo() const {
    const Cause cause{reasons::kNoPartners,
                      fmt::format("too few like nodes are free for a group of {}", size_)};
    for (auto* member : ready_) member->obstacle = {Obstacle::Kind::NoPartners, cause};
  }

  bool needsThisStep(const CampaignNode& member) const {
    const auto& status = member.status();
    const bool inLastTurn = status.current && status.current->purpose == Purpose::Turn &&
                            positionOf(context_, status) == position_ && status.turn + 1 == test_.iterations;
    return !inLastTurn && isHeadingFor(context_, status, position_);
  }

  /// Nodes that went on as soon as they were free would meet the same partners again.
  bool awaitsMore() const {
    const int turn =
        std::ranges::min(ready_, {}, [](const CampaignNode* member) { return member->status().turn; })
            ->status()
            .turn;
    const auto coming = select(cohort_.members, [&](const CampaignNode& member) {
      const auto& run = member.status().current;
      // Those that are already in this turn were drawn with us.
      if (positionOf(context_, member.status()) == position_ && member.status().turn + (run ? 1 : 0) > turn)
        return false;
      return (member.heldUp || (run && isPlanned(*run))) && !member.status().inquiry && needsThisStep(member);
    });
    return coming.size() * kNodesPerStraggler > ready_.size() + coming.size();
  }

  bool isAnyoneComing() const {
    const std::unordered_set<const CampaignNode*> ready(ready_.begin(), ready_.end());
    return std::ranges::any_of(cohort_.members, [&](const CampaignNode* member) {
      return !ready.contains(member) && !member->obstacle && needsThisStep(*member);
    });
  }

  uint64_t lotOf(std::string_view name, int turn) const {
    return digest(
        fmt::format("{}/{}/{}/{}/{}", context_.campaign.meta.uid, position_.lap, position_.step, turn, name));
  }

  /// Who goes first if not all can. It must not change while reservations are being written.
  void putInOrder(bool mixes) {
    if (!mixes) return sortBy(ready_, [](const CampaignNode& member) { return !member.held(); });
    sortBy(ready_, [&](const CampaignNode& member) { return lotOf(member.name(), member.status().turn); });
    std::map<std::string_view, int> taken;
    sortBy(ready_, [&](const CampaignNode& member) {
      const bool spreads = !across_.empty();
      return std::pair{member.status().turn, spreads ? taken[member.domain(across_)]++ : 0};
    });
  }

  /// Dealing like cards parts those that are next to each other: a domain's nodes, or the last group's.
  void deal(CampaignNodes chosen, bool mixes, Dispatch& dispatch) const {
    if (chosen.empty()) return;
    const int turn = chosen.front()->status().turn;
    if (mixes) {
      sortBy(chosen, [&](const CampaignNode& member) {
        const auto* last = tallyOf(member.status(), test_.name, cohort_.groupSize);
        const auto lastGroup = lotOf(last != nullptr ? last->name : member.name(), turn);
        const bool spreads = !across_.empty();
        return std::pair{spreads ? lotOf(member.domain(across_), turn) : 0, spreads ? 0 : lastGroup};
      });
    }
    std::vector<Party> parties(chosen.size() / size_);
    for (size_t i = 0; i < chosen.size(); ++i) {
      parties[mixes ? i % parties.size() : i / size_].push_back({chosen[i], Purpose::Turn});
    }
    for (const auto& party : parties) dispatch.launch(position_.step, party);
  }

  /// Nobody else is coming, so nodes that are past this step repeat it for those left over.
  void fillUp(Dispatch& dispatch, Among among) const {
    if (among == Among::Held && !allHeld(ready_)) return;
    auto standIns = select(cohort_.members, [&](const CampaignNode& member) {
      return isIdle(member) && (among == Among::All || member.held()) && !member.status().inquiry &&
             member.next.purpose != Purpose::Repeat && positionOf(context_, member.status()) > position_;
    });
    sortBy(standIns, [&](const CampaignNode& member) {
      const bool troubled = std::ranges::any_of(
          member.status().runs, [](const StepTally& tally) { return tally.verdict != Verdict::Passed; });
      const bool crowds = !across_.empty() && member.domain(across_) == ready_.front()->domain(across_);
      return std::tuple{troubled, crowds, !member.held()};
    });
    if (!ready_.front()->wanted && !dispatch.hasCapacityFor(*ready_.front())) return;
    standIns.insert(standIns.begin(), ready_.begin(), ready_.end());
    Party party;
    for (auto* member : dispatch.holdSome(standIns, size_, size_)) {
      const bool isOwnTurn = positionOf(context_, member->status()) == position_;
      party.push_back({member, isOwnTurn ? Purpose::Turn : Purpose::StandIn});
    }
    if (!party.empty()) dispatch.launch(position_.step, party);
  }

  const Context& context_;
  const Cohort& cohort_;
  Position position_;
  const Test& test_;
  size_t size_;
  CampaignNodes ready_;
  std::string_view across_;
};

void meetPartner(const Context& context, CampaignNode& member, const Cohort& cohort, Dispatch& dispatch,
                 Among among) {
  auto* partner = partnerInTurn(context, member, cohort);
  if (partner == nullptr) return;
  if (partner->obstacle && partner->next.kind <= NextTask::Kind::Verdict) {
    member.obstacle = {Obstacle::Kind::NoPartners, {reasons::kNoPartners, partner->name() + " is not free"}};
  }
  if (!isIdle(*partner) || partner->status().inquiry ||
      (among == Among::Held && !allHeld({&member, partner})))
    return;
  const auto placeOf = [&](const CampaignNode& one) {
    return std::pair{positionOf(context, one.status()), one.status().turn};
  };
  const bool isPast = placeOf(*partner) > placeOf(member);
  if (!isPast && (placeOf(*partner) < placeOf(member) || partner->next.kind != NextTask::Kind::Group)) return;
  dispatch.launch(member.next.step,
                  {{&member, Purpose::Turn}, {partner, isPast ? Purpose::StandIn : Purpose::Turn}});
}

}  // namespace

void drawGroups(const Context& context, const CampaignNodes& pool, Cohorts& cohorts, Dispatch& dispatch,
                Among among) {
  // Earlier steps go first, since they may need nodes of later ones to stand in.
  std::map<std::pair<Position, int>, CampaignNodes> byCohort;
  for (auto* member : pool) {
    if (member->next.kind != NextTask::Kind::Group || !isIdle(*member)) continue;
    const auto& cohort = cohorts.of(*member, member->next.step);
    if (context.step(member->next.step).shape == Shape::AllPairs) {
      meetPartner(context, *member, cohort, dispatch, among);
    } else if (cohort.groupSize > 0 && cohort.groupSize <= cohort.width) {
      byCohort[{positionOf(context, member->status()), cohort.members.front()->seat}].push_back(member);
    }
  }
  for (auto& [key, ready] : byCohort) {
    const auto& cohort = cohorts.of(*ready.front(), key.first.step);
    Draw{context, cohort, key.first, std::move(ready)}.launch(dispatch, among);
  }
}

}  // namespace burnin
