#include <fmt/core.h>

#include <algorithm>

#include "cli/output/words.hpp"
#include "cli/plan/fleet.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin::cli {
namespace {

using Operator = LabelRequirement::Operator;
using Values = std::vector<std::string>;

constexpr int kUsualNodes = 16;
constexpr int kUsualDomain = 4;
constexpr int kUsualGpus = 8;
constexpr const char* kUsualProduct = "NVIDIA-H100-80GB-HBM3";

int multiplesOf(int unit, int amount) { return (amount + unit - 1) / unit; }

int largestGroupIn(const Step& step) {
  return step.shape == Shape::Fixed || step.shape == Shape::AllPairs ? step.groupSize
                                                                     : step.test->maxSize.value_or(1);
}

/// So many nodes in a row have room for a group of `size` under the domains' caps.
int nodesToHold(int size, const CampaignSpec& spec, const FleetShape& shape) {
  int span = size;
  for (const auto& [key, most] : spec.domainCaps) {
    if (most < size)
      span = std::max(span, std::min(kMostPlannedNodes, multiplesOf(most, size) * shape.domainSizes.at(key)));
  }
  return span;
}

void fitDomains(const CampaignSpec& spec, FleetShape& shape) {
  const auto given = shape.domainSizes;
  for (const auto& key : spec.failureDomains) shape.domainSizes.try_emplace(key, kUsualDomain);
  for (const auto& step : spec.steps) {
    const auto& key = step.test->topologyKey;
    if (step.test->placement != Placement::Within || key.empty() || given.contains(key)) continue;
    const int span = nodesToHold(largestGroupIn(step), spec, shape);
    shape.domainSizes[key] = std::max(shape.domainSizes[key], multiplesOf(kUsualDomain, span) * kUsualDomain);
  }
}

int fittingCount(const CampaignSpec& spec, const FleetShape& shape) {
  if (!spec.nodes.names.empty()) return static_cast<int>(spec.nodes.names.size());
  int count = kUsualNodes;
  for (const auto& step : spec.steps) {
    const int size = largestGroupIn(step);
    count = std::max(count, nodesToHold(size, spec, shape));
    if (spec.maxNodes.isPercentage && size > 1)
      count = std::max(count, multiplesOf(spec.maxNodes.amount, 100 * size));
  }
  int widest = 1;
  for (const auto& [key, size] : shape.domainSizes) widest = std::max(widest, size);
  return std::min(kMostPlannedNodes, multiplesOf(widest, count) * widest);
}

Values namesFor(const CampaignSpec& spec, int count) {
  Values names{spec.nodes.names.begin(), spec.nodes.names.end()};
  if (names.empty() && spec.drill) names.push_back(spec.drill->node);
  const auto digits = std::to_string(count).size();
  for (int number = 1; std::ssize(names) < count; ++number) {
    auto name = fmt::format("node{:0{}}", number, digits);
    const bool isTaken = spec.nodes.names.contains(name) || (spec.drill && spec.drill->node == name);
    if (!isTaken && !spec.nodes.exclude.contains(name)) names.push_back(std::move(name));
  }
  names.resize(count);
  return names;
}

/// The values for `key` that the selector lists, or else `usual`, less those that it rules out.
Values allowedValues(const LabelSelector& selector, const std::string& key, Values usual) {
  LabelSelector onKey;
  for (const auto& requirement : selector) {
    if (requirement.key != key) continue;
    onKey.push_back(requirement);
    if (requirement.op == Operator::In) usual = requirement.values;
  }
  std::erase_if(usual, [&](const std::string& value) {
    Labels labels;
    labels.add(key, value);
    return !matches(onKey, labels);
  });
  return usual;
}

/// One label of all the nodes: each value in turn goes to `run` nodes in a row.
struct Labelling {
  Values values;
  int run = kMostPlannedNodes;
};

std::map<std::string, Labelling> labellingsFor(const CampaignSpec& spec, const FleetShape& shape) {
  const auto selector = spec.nodes.selector.value_or(LabelSelector{});
  std::map<std::string, Labelling> labellings;
  for (const auto& [key, op, values] : selector) {
    if (op == Operator::In || op == Operator::Exists)
      labellings[key] = {allowedValues(selector, key, {"example"})};
  }
  if (isNvidiaResource(spec.nodes.resource)) {
    labellings[kNvidiaProductLabel] = {
        allowedValues(selector, kNvidiaProductLabel, {kUsualProduct, "example"})};
  }
  for (const auto& [key, size] : shape.domainSizes) {
    Values domains(multiplesOf(size, *shape.nodes));
    for (size_t i = 0; i < domains.size(); ++i) domains[i] = fmt::format("domain{}", i + 1);
    labellings[key] = {allowedValues(selector, key, domains), size};
  }
  return labellings;
}

std::string describe(const CampaignSpec& spec, const FleetShape& shape,
                     const std::map<std::string, Labelling>& labellings) {
  auto text = "an example of " + counted(*shape.nodes, "healthy node");
  if (!spec.nodes.names.empty()) text += ", named as in spec.nodes.names";
  if (!spec.nodes.resource.empty()) text += fmt::format(", with {} each", counted(*shape.gpus, "GPU"));
  for (const auto& [key, size] : shape.domainSizes) {
    const auto domains =
        std::min<int64_t>(std::ssize(labellings.at(key).values), multiplesOf(size, *shape.nodes));
    text += fmt::format(", in {} of {}", counted(domains, "domain"), key);
  }
  return text;
}

}  // namespace

Fleet exampleFleet(const CampaignSpec& spec, FleetShape shape) {
  fitDomains(spec, shape);
  if (!shape.nodes) shape.nodes = fittingCount(spec, shape);
  if (!shape.gpus) shape.gpus = spec.nodes.expectedDevices.value_or(kUsualGpus);
  const auto labellings = labellingsFor(spec, shape);
  Fleet fleet{.description = describe(spec, shape, labellings)};
  for (const auto& name : namesFor(spec, *shape.nodes)) {
    Node node{.meta = {name, name}};
    for (const auto& [key, labelling] : labellings) {
      const auto& values = labelling.values;
      if (!values.empty()) node.labels.add(key, values[fleet.nodes.size() / labelling.run % values.size()]);
    }
    if (!spec.nodes.resource.empty()) node.devices = {{spec.nodes.resource, *shape.gpus, *shape.gpus}};
    fleet.nodes[name] = std::move(node);
  }
  return fleet;
}

FleetShape shapeWithinCaps(const CampaignSpec& spec) {
  FleetShape shape;
  for (const auto& [key, most] : spec.domainCaps) shape.domainSizes[key] = std::min(most, kUsualDomain);
  if (!spec.maxNodes.isPercentage && spec.nodes.names.empty())
    shape.nodes = std::min(spec.maxNodes.amount, kMostPlannedNodes);
  return shape;
}

}  // namespace burnin::cli
