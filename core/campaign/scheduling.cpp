#include "core/campaign/scheduling.hpp"

#include <algorithm>

#include "core/campaign/admission.hpp"
#include "core/campaign/agreement.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/runs.hpp"
#include "core/campaign/selection.hpp"

namespace burnin {
namespace {

/// A job's pods share one template, so a group needs like nodes.
std::vector<Members> poolsOf(const Context& context, const Members& members) {
  const bool hasGroups =
      std::ranges::any_of(context.spec.steps, [](const Step& step) { return step.groupSize > 1; });
  const bool testsDevices = !context.spec.nodes.resource.empty();
  std::map<std::pair<std::string, int>, Members> byProduct;
  for (auto* member : members) {
    if (member->node == nullptr) continue;
    if (hasGroups && testsDevices) {
      byProduct[{productOf(*member->node), devicesToTest(context, *member)}].push_back(member);
    } else {
      byProduct[{}].push_back(member);
    }
  }
  std::vector<Members> pools;
  pools.reserve(byProduct.size());
  for (auto& [product, pool] : byProduct) pools.push_back(std::move(pool));
  return pools;
}

// Idleness is checked after reserving, so no other pod can slip in between.
bool canBegin(const Context& context, const Member& member) {
  return member.held() && !member.status().current && !obstacleOf(context, member) &&
         !context.index.nodesWithOurLivePods.contains(member.name());
}

bool passedSoFar(const Member* member) {
  return std::ranges::all_of(member->status().runs,
                             [](const FinishedRun& run) { return run.verdict == Verdict::Passed; });
}

/// How many of the pool will be ready for `step` without a new slot, or are so now.
ptrdiff_t headingFor(const Members& pool, int step) {
  return std::ranges::count_if(pool, [&](const Member* member) {
    const auto& status = member->status();
    if (status.verdict) return false;
    return status.current ? status.nextStep < step : member->wanted && status.nextStep <= step;
  });
}

void beginStep(const Context& context, const Members& pool, const Members& ready, int step) {
  const auto size = static_cast<size_t>(context.step(step).groupSize);
  Members group;
  for (auto* member : ready) {
    if (member->status().current || member->status().nextStep != step) continue;
    group.push_back(member);
    if (group.size() < size) continue;
    beginRun(context, group, step);
    group.clear();
  }
  if (group.empty() || headingFor(pool, step) > std::ssize(group)) return;

  // Nobody else is coming, so nodes that are past this step repeat it for those left over.
  for (auto* member : ready) {
    if (member->status().current || member->status().nextStep <= step) continue;
    group.push_back(member);
    if (group.size() == size) return beginRun(context, group, step);
  }
}

}  // namespace

void schedule(const Context& context, const Members& members, int cap) {
  int slots = cap - static_cast<int>(std::ranges::count_if(
                        members, [](const Member* member) { return member->status().current.has_value(); }));
  // Pools take slots strictly in turn, so the first can always complete its groups.
  for (const auto& pool : poolsOf(context, members)) {
    auto ready = admit(context, pool, slots);
    std::erase_if(ready, [&](const Member* member) { return !canBegin(context, *member); });
    std::ranges::stable_partition(ready, passedSoFar);
    for (int step = 0; step < context.stepCount(); ++step) beginStep(context, pool, ready, step);
  }
  holdForPeers(context, members, slots);
}

}  // namespace burnin
