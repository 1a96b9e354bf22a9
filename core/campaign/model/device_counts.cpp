#include "core/campaign/model/device_counts.hpp"

#include <algorithm>

#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

/// Kernels and firmware keep slightly different amounts of memory for themselves.
constexpr int kMemorySlackPercent = 2;

int installedDevices(const Node& node, std::string_view resource) {
  const auto count = node.count(resource);
  return std::max(count.capacity, count.allocatable);
}

int formerDevices(const NodeRecord* record, std::string_view resource) {
  return record != nullptr && record->machine.resource == resource ? record->machine.deviceCount : 0;
}

}  // namespace

bool isSelected(const NodeChoice& choice, const Node& node, const NodeRecord* record) {
  const auto& resource = choice.resource;
  return choice.selector && matches(*choice.selector, node.labels) &&
         (resource.empty() || seemsToHave(node, resource) || formerDevices(record, resource) > 0);
}

void DeviceCounts::add(const Node& node) {
  const int count = installedDevices(node, choice_.resource);
  if (count > 0 && !whyNotWholeGpus(node, choice_.resource))
    ++machines_[{productOf(node), node.cpus}][node.memoryMebibytes][count];
}

int DeviceCounts::usualFor(const Node& node) const {
  const auto alike = machines_.find({productOf(node), node.cpus});
  if (alike == machines_.end()) return 0;
  const int slack = node.memoryMebibytes / 100 * kMemorySlackPercent;
  std::map<int, int> votes{{0, 0}};
  for (auto size = alike->second.lower_bound(node.memoryMebibytes - slack);
       size != alike->second.end() && size->first - slack <= node.memoryMebibytes; ++size) {
    for (const auto& [count, nodes] : size->second) votes[count] += nodes;
  }
  // Of two counts as common, the larger.
  const auto byVotes = [](const auto& entry) { return std::pair{entry.second, entry.first}; };
  return std::ranges::max_element(votes, {}, byVotes)->first;
}

int DeviceCounts::expectedOf(const Node& node, const NodeRecord* record) const {
  const auto& resource = choice_.resource;
  return choice_.expectedDevices.value_or(
      std::max({installedDevices(node, resource), formerDevices(record, resource), usualFor(node)}));
}

}  // namespace burnin
