#include "core/campaign/schedule/pool.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/fabric.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/schedule/capacity.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

std::string_view cohortKeyOf(const CampaignNode& member, const Test& test) {
  if (test.medium == Medium::NVLink) return member.domain(kCliqueLabel);
  return test.placement == Placement::Within ? member.domain(test.topologyKey) : "";
}

/// A ladder is as high as its nodes allow, but one whose partners have all dropped out has not been climbed.
bool hasMissedLadder(const Context& context, const CampaignNode& member, const Step& step,
                     const CampaignNodes& pool) {
  const auto& test = *step.test;
  const auto wasInGroup = [&](const StepTally& tally) {
    return tally.test == test.name && tally.groupSize > 1;
  };
  if (step.shape != Shape::Whole || std::ranges::any_of(member.status().runs, wasInGroup)) return false;
  const auto starters = select(pool, [&](const CampaignNode& other) {
    return cohortKeyOf(other, test) == cohortKeyOf(member, test) &&
           other.status().verdict != Verdict::Untested;
  });
  return groupSizeOf(step, largestGroup(context, starters)) > 0;
}

/// A tray without a clique, or alone in one, must not pass unnoticed among trays that have theirs.
void noteLoneTray(const Context& context, CampaignNode& member, const CampaignNodes& pool,
                  const Cohort& cohort) {
  const auto clique = member.domain(kCliqueLabel);
  if (clique.empty() ? 2 * cohort.members.size() >= pool.size() : cohort.members.size() > 1) return;
  std::map<std::string_view, size_t> sizes;
  for (const auto* other : pool) ++sizes[other->domain(kCliqueLabel)];
  if (!clique.empty() && sizes[clique] > 1) return;
  size_t joined = 0;
  for (const auto& [name, size] : sizes) joined += !name.empty() && size > 1 ? size : 0;
  const int step = member.status().nextStep;
  if (2 * joined > pool.size()) {
    closeStep(
        context, member, step, 2,
        {reasons::kNvlinkLeftOut,
         fmt::format("it shares its label {} with no other node, while most like nodes do", kCliqueLabel)});
  } else if (!clique.empty()) {
    skipTest(member, context.test(step).name, "no other node of its clique is in the campaign");
  }
}

bool isAhead(const Context& context, CampaignNode& member, const CampaignNodes& pool, Cohorts& cohorts) {
  const int number = member.status().nextStep;
  const auto& step = context.step(number);
  if (hasLeft(member.status(), step)) return false;
  const auto& test = *step.test;
  if (test.testsAdapters && test.asks.wantsTcp()) skipTest(member, test.name, "spec.pod.rdma.count is 0");
  if (step.groupSize == 1) return hasWorkIn(context, member, test, 1);

  const auto& cohort = cohorts.of(member, number);
  const int size = std::max(2, cohort.groupSize);
  if (test.medium == Medium::NVLink) noteLoneTray(context, member, pool, cohort);
  if (hasLeft(member.status(), step)) return false;
  if (!hasWorkIn(context, member, test, size)) return false;
  if (cohort.groupSize == 0 && !hasMissedLadder(context, member, step, pool)) return false;
  if (size <= cohort.width) return true;
  if (step.shape == Shape::AllPairs && tallyOf(member.status(), step.test->name, 2) != nullptr) return false;
  closeStep(context, member, number, size, whyTooFew(cohort));
  return false;
}

void sitOut(const Context& context, CampaignNode& member) {
  const auto& status = member.status();
  const int step = status.nextStep;
  if (status.turn + 1 >= turnsIn(context, step) && tallyOf(status, context.test(step).name, 2) == nullptr) {
    closeStep(context, member, step, 2, {reasons::kNotEnoughNodes, "no like node can be its partner"});
  }
  finishTurn(context, member);
}

}  // namespace

Cause whyTooFew(const Cohort& cohort) {
  return {reasons::kNotEnoughNodes,
          fmt::format("only {} like nodes are left that can run together", cohort.width)};
}

std::vector<CampaignNodes> poolsOf(const Context& context, const CampaignNodes& members) {
  const bool testsDevices = !context.spec.nodes.resource.empty();
  std::map<std::pair<std::string, int>, int> models;
  std::vector<CampaignNodes> pools;
  for (auto* member : members) {
    if (member->node == nullptr) continue;
    const std::pair key{member->product(), devicesToTest(context, *member)};
    member->model = models.try_emplace(key, models.size()).first->second;
    // Any CPUs can run together.
    const size_t pool = testsDevices ? static_cast<size_t>(member->model) : 0;
    if (pool == pools.size()) pools.emplace_back();
    pools[pool].push_back(member);
  }
  if (std::ranges::any_of(context.spec.steps, [](const Step& step) { return step.groupSize > 1; })) {
    for (const auto& pool : pools) noteUsualOffer(context, pool);
  }
  return pools;
}

bool mayJoin(const Context& context, const CampaignNode& member, const Step& step) {
  const auto& status = member.status();
  if (status.verdict && (status.verdict == Verdict::Failed || status.inquiry || !isThrough(context, status) ||
                         isLabelled(*member.node, Verdict::Failed))) {
    return false;
  }
  return !awaitsDomain(status) && !hasLeft(status, step) && !whyWithdrawn(context, member) &&
         !whyOffLimits(context.spec.nodes, *member.node);
}

const Cohort& Cohorts::of(const CampaignNode& member, int step) {
  const auto [entry, isNew] = byStep_.try_emplace(step);
  auto& byDomain = entry->second;
  const auto& planned = context_.step(step);
  if (isNew) {
    for (auto* other : pool_) {
      auto& cohort = byDomain[cohortKeyOf(*other, *planned.test)];
      if (mayJoin(context_, *other, planned)) cohort.members.push_back(other);
    }
    for (auto& [domain, cohort] : byDomain) {
      cohort.width = largestGroup(context_, cohort.members);
      cohort.groupSize = groupSizeOf(planned, cohort.width);
    }
  }
  return byDomain.at(cohortKeyOf(member, *planned.test));
}

CampaignNode* partnerInTurn(const Context& context, CampaignNode& member, const Cohort& cohort) {
  const int seats = context.campaign.status.summary.total;
  const int seat = (member.status().turn + seats - member.seat) % seats;
  const auto found = std::ranges::lower_bound(cohort.members, seat, {}, &CampaignNode::seat);
  if (found == cohort.members.end() || (*found)->seat != seat || seat == member.seat) return nullptr;
  const auto& test = context.test(member.status().nextStep);
  const bool fits = test.placement != Placement::Across ||
                    member.domain(test.topologyKey) != (*found)->domain(test.topologyKey);
  return fits && largestGroup(context, {*found, &member}) == 2 ? *found : nullptr;
}

void skipSteps(const Context& context, const CampaignNodes& pool) {
  Cohorts cohorts{context, pool};
  for (auto* member : pool) {
    if (context.phaseOf(member->status()) > NodePhase::AwaitingPeers || whyWithdrawn(context, *member) ||
        whyOffLimits(context.spec.nodes, *member->node)) {
      continue;
    }
    // What applies to it is not known until its device plugin is up.
    if (!context.spec.nodes.resource.empty() && devicesToTest(context, *member) == 0) continue;
    while (!isThrough(context, member->status())) {
      const int step = member->status().nextStep;
      if (!isAhead(context, *member, pool, cohorts)) {
        leaveStep(context, *member);
      } else if (context.step(step).shape == Shape::AllPairs &&
                 partnerInTurn(context, *member, cohorts.of(*member, step)) == nullptr) {
        sitOut(context, *member);
      } else {
        break;
      }
    }
  }
}

}  // namespace burnin
