#include "core/campaign/model/past_speeds.hpp"

#include <fmt/format.h>

#include "core/api/digest.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

/// So that the figure is of the node as it was last, but no single dip.
constexpr ptrdiff_t kLatestRuns = 5;

std::string valueIn(const std::map<std::string, std::string>& values, const std::string& name) {
  const auto found = values.find(name);
  return found == values.end() ? "" : found->second;
}

}  // namespace

std::string speedKeyOf(const CampaignNode& member, const Test& test, const Series& series) {
  return shortDigest(fmt::format("{} {} {} {} {}{}", test.settings, member.product(),
                                 member.result->spec.expectedDevices, series.measurement, series.high,
                                 buildOf(member, test)));
}

std::string inventoryKeyOf(const CampaignNode& member) {
  const int devices = member.result->spec.expectedDevices;
  // Without a label for its GPUs its product is its number of CPUs, and a node that lacks some would have no
  // peers.
  const bool isNamed = devices == 0 || !member.result->spec.product.empty();
  return shortDigest(
      fmt::format("{} {}", isNamed ? member.product() : std::string{instanceTypeOf(*member.node)}, devices));
}

std::string buildOf(const CampaignNode& member, const Test& test) {
  const auto kind = test.kind->name();
  if (kind != "host" && kind != "rdma") return "";
  const auto& inventory = *member.status().inventory;
  std::set<std::string> adapters;
  size_t numaNodes = 0;
  for (const auto& parts : inventory) {
    if (parts.kind == "numa") numaNodes += parts.names.size();
    if (parts.kind == "adapter" && kind == "rdma") adapters.insert(valueIn(parts.values, "model"));
  }
  return fmt::format("{}/{}/{}/{}", nodeValueIn(inventory, "board"), nodeValueIn(inventory, "cpu"),
                     kind == "host" ? numaNodes : 0, fmt::join(adapters, ","));
}

std::string softwareOf(const Node& node, const StepTally& tally) {
  return shortDigest(driverOf(node) + " " + valueIn(*tally.parameters, "image"));
}

std::string powerLimitOf(const StepTally& tally) { return valueIn(*tally.traits, "powerLimit"); }

const PastSpeed* findSpeed(const NodeRecord* record, std::string_view key) {
  if (record == nullptr) return nullptr;
  const auto found =
      std::ranges::find_if(record->speeds, [&](const PastSpeed& speed) { return speed.key == key; });
  return found == record->speeds.end() ? nullptr : &*found;
}

std::vector<PastSpeed> speedsToKeep(const CampaignSpec& spec, const CampaignNode& member) {
  std::vector<PastSpeed> speeds;
  if (spec.drill && spec.drill->node == member.name()) return speeds;
  for (const auto& tally : member.status().runs) {
    if (tally.groupSize > 1 || tally.step >= std::ssize(spec.steps)) continue;
    for (const auto& series : tally.series) {
      const auto& values = series.values;
      if (values.empty()) continue;
      speeds.push_back(
          {speedKeyOf(member, *spec.step(tally.step).test, series), softwareOf(*member.node, tally),
           powerLimitOf(tally),
           significant(medianOf({values.end() - std::min(kLatestRuns, std::ssize(values)), values.end()}))});
    }
  }
  return speeds;
}

}  // namespace burnin
