#include "core/campaign/schedule/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/device_counts.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

std::vector<std::string_view> matchingNames(const Context& context) {
  const auto& choice = context.spec.nodes;
  std::vector<std::string_view> names{choice.names.begin(), choice.names.end()};
  for (const auto& [name, node] : context.observed.nodes) {
    if (isSelected(choice, node, recordOf(context.observed, node))) names.emplace_back(name);
  }
  std::erase_if(names, [&](std::string_view name) { return choice.exclude.contains(std::string{name}); });
  // `max` is spent on nodes that can be tested before those that cannot.
  std::ranges::stable_partition(names, [&](std::string_view name) {
    const auto* node = findByName(context.observed.nodes, name);
    return node != nullptr && !whyOffLimits(choice, *node);
  });
  return names;
}

}  // namespace

std::vector<ResultSpec> missingResults(const Context& context, size_t most) {
  const auto& choice = context.spec.nodes;
  const auto& campaign = context.campaign.meta;
  std::unordered_set<std::string_view> selected;
  for (const auto* result : context.index.resultsByCampaign[campaign.uid]) selected.insert(result->spec.node);

  DeviceCounts counts{choice};
  for (const auto& [name, node] : context.observed.nodes) counts.add(node);
  std::vector<ResultSpec> missing;
  for (const auto name : matchingNames(context)) {
    if (missing.size() == most || (choice.max && std::ssize(selected) >= *choice.max)) break;
    if (!selected.insert(name).second) continue;
    ResultSpec spec{.campaign = campaign.name, .campaignUid = campaign.uid, .node = std::string{name}};
    if (const auto* node = findByName(context.observed.nodes, name)) {
      spec.nodeUid = node->meta.uid;
      if (hasModelLabel(*node)) spec.product = productOf(*node);
      spec.expectedDevices = counts.expectedOf(*node, recordOf(context.observed, *node));
    }
    missing.push_back(std::move(spec));
  }
  return missing;
}

std::optional<WarningCount> nodesLeftOut(const Context& context) {
  const auto& choice = context.spec.nodes;
  std::optional<WarningCount> leftOut;
  for (const auto& [name, node] : context.observed.nodes) {
    if (!choice.selector || !matches(*choice.selector, node.labels) || choice.exclude.contains(name) ||
        choice.names.contains(name) || isSelected(choice, node, recordOf(context.observed, node))) {
      continue;
    }
    if (!leftOut) {
      leftOut = WarningCount{
          .cause = {reasons::kNodeLeftOut, fmt::format("{}: it matches the selector, but shows no sign of {}",
                                                       name, choice.resource)}};
    }
    ++leftOut->nodeCount;
  }
  return leftOut;
}

}  // namespace burnin
