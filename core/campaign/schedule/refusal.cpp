#include "core/campaign/schedule/refusal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <utility>
#include "core/api/reasons.hpp"
#include "core/campaign/model/fabric.hpp"
#include "core/campaign/model/platforms.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/schedule/pool.hpp"
#include "core/spec/measurement_names.hpp"

namespace burnin {
namespace {

/// A misspelt key would silently put all nodes in one domain.
std::optional<Cause> whyKeyIsUnknown(const Context& context, const CampaignNodes& members) {
  for (const auto& key : context.spec.failureDomains) {
    const auto hasIt = [&](const auto& entry) { return entry.second.labels.find(key).has_value(); };
    if (members.empty() || std::ranges::any_of(context.observed.nodes, hasIt)) continue;
    return {{reasons::kUnknownTopologyKey, fmt::format("no node has the label {}", key)}};
  }
  return std::nullopt;
}

Cause tooLarge(const Step& step, int needed, int allowed) {
  return {reasons::kGroupTooLarge,
          fmt::format("test {} needs {} nodes at once, but spec.nodes and spec.concurrency allow {}{}",
                      step.test->name, needed, allowed,
                      step.shape == Shape::Whole ? "; set its groups.maxSize or groups.stopAtCaps" : "")};
}

std::optional<Cause> whyCapsRefuse(const Context& context, int number,
                                   const std::vector<CampaignNodes>& pools) {
  const auto& step = context.step(number);
  const bool isLadder = step.shape != Shape::Fixed && step.shape != Shape::AllPairs;
  if (!isLadder && step.groupSize > context.cap()) return tooLarge(step, step.groupSize, context.cap());
  const bool hasCaps =
      !context.spec.domainCaps.empty() || context.cap() < context.campaign.status.summary.total;
  if (!hasCaps || step.groupSize == 1 || (isLadder && (step.shape != Shape::Whole || step.test->stopsAtCaps)))
    return std::nullopt;
  for (const auto& pool : pools) {
    Cohorts cohorts{context, pool};
    for (const auto* member : pool) {
      const auto& cohort = cohorts.of(*member, number);
      const auto nodes = static_cast<int>(cohort.members.size());
      const int needed = groupSizeOf(step, nodes);
      // Nodes that have failed since the start leave others Inconclusive, but refuse nothing.
      if (needed <= nodes && needed > cohort.width &&
          (isLadder || nodes == std::ssize(pool) || step.test->placement == Placement::Within)) {
        return tooLarge(step, needed, cohort.width);
      }
    }
  }
  return std::nullopt;
}

/// Hours of tests could never end in a pass.
std::optional<Cause> whyFabricIsOutOfReach(const Context& context, const CampaignNodes& pool) {
  const Test* last = nullptr;
  for (const auto& step : context.spec.steps) {
    const auto& test = *step.test;
    if (!takesFabric(test, std::min(step.groupSize, static_cast<int>(pool.size()))) ||
        std::exchange(last, &test) == &test)
      continue;
    if (const auto request = whatFabricNeeds(*pool.front()->node, test); !request.empty())
      return {{reasons::kFabricOutOfReach, fmt::format("test {}: {}", test.name, request)}};
  }
  return std::nullopt;
}

std::optional<Cause> whyNotToBegin(const Context& context, const std::vector<CampaignNodes>& pools) {
  if (auto cause = whyLimitIsUnknown(context.spec)) return cause;
  for (const auto& pool : pools) {
    if (auto cause = whyFabricIsOutOfReach(context, pool)) return cause;
  }
  const auto* forbidden = findByName(context.observed.admissions, context.campaign.meta.uid);
  if (forbidden == nullptr || forbidden->empty()) return std::nullopt;
  return {{reasons::kPodSecurityForbids, *forbidden}};
}

}  // namespace

std::optional<Cause> whyRefused(const Context& context, const CampaignNodes& members,
                                const std::vector<CampaignNodes>& pools) {
  const auto& campaign = context.campaign;
  if (!campaign.spec) return {{reasons::kInvalidSpec, "the spec cannot be read: " + campaign.specError}};
  if (members.empty() && campaign.status.summary.total == 0)
    return {{reasons::kNoNodesSelected, "spec.nodes matches no node"}};
  const auto& drill = context.spec.drill;
  if (drill && std::ranges::find(members, drill->node, &CampaignNode::name) == members.end()) {
    return {{reasons::kDrillNodeNotSelected,
             fmt::format("spec.drill.node {} is not a selected node", drill->node)}};
  }
  if (auto cause = whyKeyIsUnknown(context, members)) return cause;
  // A later edit of a limit, or an upgrade, must not end hours of work.
  if (std::ranges::none_of(members,
                           [](const CampaignNode* member) { return member->status().runsStarted > 0; })) {
    if (auto cause = whyNotToBegin(context, pools)) return cause;
  }
  const auto& repeat = context.spec.repeat;
  int earliest = context.stepCount();
  for (const auto* member : members) {
    const auto& status = member->status();
    if (status.verdict) continue;
    earliest = std::min(earliest, repeat.duration || status.lap + 1 < repeat.count ? 0 : status.nextStep);
  }
  for (int step = earliest; step < context.stepCount(); ++step) {
    if (auto cause = whyCapsRefuse(context, step, pools)) return cause;
  }
  return std::nullopt;
}

}  // namespace burnin
