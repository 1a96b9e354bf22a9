#include "core/campaign/schedule/selection.hpp"

#include <algorithm>

#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

int installedDevices(const Node& node, std::string_view resource) {
  const auto count = node.count(resource);
  return std::max(count.capacity, count.allocatable);
}

/// For each product, the count that most of the cluster's nodes have; of two as common, the larger.
std::map<std::string, int> usualCounts(const ByName<Node>& nodes, std::string_view resource) {
  std::map<std::string, std::map<int, int>> tallies;
  for (const auto& [name, node] : nodes) {
    if (const int count = installedDevices(node, resource); count > 0) ++tallies[productOf(node)][count];
  }
  std::map<std::string, int> usual;
  for (const auto& [product, tally] : tallies) {
    const auto byVotes = [](const auto& entry) { return std::pair{entry.second, entry.first}; };
    usual[product] = std::ranges::max_element(tally, {}, byVotes)->first;
  }
  return usual;
}

std::vector<std::string_view> matchingNames(const Context& context) {
  const auto& choice = context.spec.nodes;
  std::vector<std::string_view> names{choice.names.begin(), choice.names.end()};
  for (const auto& [name, node] : context.observed.nodes) {
    if (choice.selector && matches(*choice.selector, node.labels)) names.emplace_back(name);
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

  auto usual = usualCounts(context.observed.nodes, choice.resource);
  std::vector<ResultSpec> missing;
  for (const auto name : matchingNames(context)) {
    if (missing.size() == most || (choice.max && std::ssize(selected) >= *choice.max)) break;
    if (!selected.insert(name).second) continue;
    ResultSpec spec{.campaign = campaign.name, .campaignUid = campaign.uid, .node = std::string{name}};
    if (const auto* node = findByName(context.observed.nodes, name)) {
      spec.nodeUid = node->meta.uid;
      if (hasModelLabel(*node)) spec.product = productOf(*node);
      spec.expectedDevices = choice.expectedDevices.value_or(
          std::max(usual[productOf(*node)], installedDevices(*node, choice.resource)));
    }
    missing.push_back(std::move(spec));
  }
  return missing;
}

}  // namespace burnin
