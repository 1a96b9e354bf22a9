#include "core/campaign/selection.hpp"

#include <algorithm>

#include "core/campaign/obstacles.hpp"

namespace burnin {
namespace {

constexpr std::array kModelLabels{"nvidia.com/gpu.product", "amd.com/gpu.product-name"};
// One GPU model comes in machines of several sizes, and sharing and MIG change the count.
constexpr std::array kShapeLabels{"node.kubernetes.io/instance-type", "nvidia.com/gpu.replicas",
                                  "nvidia.com/mig.config"};

bool isLabelled(const Node& node) {
  return std::ranges::any_of(kModelLabels,
                             [&](const char* label) { return node.labels.find(label).has_value(); });
}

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

std::string productOf(const Node& node) {
  std::string product;
  for (const auto* label : kModelLabels) product.append(node.labels.find(label).value_or(""));
  // Where nothing labels the GPUs, the CPUs are what is left to tell machines apart.
  if (product.empty()) product = std::to_string(node.cpus);
  for (const auto* label : kShapeLabels) product.append(",").append(node.labels.find(label).value_or(""));
  for (const auto& [resource, capacity, allocatable] : node.devices) {
    if (resource.starts_with("nvidia.com/mig-") && capacity > 0) {
      product.append(",").append(resource).append("=").append(std::to_string(capacity));
    }
  }
  return product;
}

std::string productOf(const Member& member) {
  const auto& atStart = member.result->spec.product;
  return atStart.empty() || isLabelled(*member.node) ? productOf(*member.node) : atStart;
}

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
      if (isLabelled(*node)) spec.product = productOf(*node);
      spec.expectedDevices = choice.expectedDevices.value_or(
          std::max(usual[productOf(*node)], installedDevices(*node, choice.resource)));
    }
    missing.push_back(std::move(spec));
  }
  return missing;
}

}  // namespace burnin
