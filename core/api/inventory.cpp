#include "core/api/inventory.hpp"

#include <algorithm>
#include <array>

#include "core/api/text.hpp"

namespace burnin {
namespace {

using enum Attribute::Sort;

constexpr auto kAttributes = std::to_array<Attribute>({
    {"node", "board", "board", "", Type},
    {"node", "bios", "BIOS"},
    {"node", "cpu", "CPU"},
    {"node", "cores", "cores", "", Amount},
    {"node", "governor", "CPU governor"},
    {"node", "memory", "memory", " GiB", Amount},
    {"node", "kernel", "kernel"},
    {"node", "iommu", "IOMMU mode"},
    {"node", "acs", "PCIe ACS"},
    {"node", "driver", "driver"},
    // Firmware can split the same memory in several ways, so only the node's total is an amount.
    {"numa", "memory", "memory", " GiB"},
    {"gpu", "model", "model"},
    {"gpu", "vbios", "VBIOS"},
    {"gpu", "inforom", "InfoROM"},
    {"gpu", "ecc", "ECC mode"},
    {"gpu", "pcieWidth", "PCIe width", "", Amount},
    {"gpu", "pcieGeneration", "PCIe generation", "", Amount},
    {"adapter", "model", "model"},
    {"adapter", "firmware", "firmware"},
    {"adapter", "linkLayer", "link layer"},
    {"adapter", "mtu", "MTU"},
    {"adapter", "portsUp", "ports up", "", LinkAmount},
    {"adapter", "rate", "rate", " Gb/s", LinkAmount},
    {"adapter", "pcieWidth", "PCIe width", "", Amount},
    {"adapter", "pcieGeneration", "PCIe generation", "", Amount},
    {"disk", "model", "model"},
    {"disk", "firmware", "firmware"},
    {"disk", "size", "size", " GB", Amount},
    {"disk", "pcieWidth", "PCIe width", "", Amount},
    {"disk", "pcieGeneration", "PCIe generation", "", Amount},
});

/// So that gpu10 follows gpu9.
bool comesBefore(const std::string& one, const std::string& other) {
  return one.size() == other.size() ? one < other : one.size() < other.size();
}

}  // namespace

std::span<const Attribute> attributes() { return kAttributes; }

Attribute attributeOf(std::string_view kind, std::string_view name) {
  const auto* known = std::ranges::find_if(
      kAttributes, [&](const Attribute& each) { return each.kind == kind && each.name == name; });
  return known == kAttributes.end() ? Attribute{kind, name, name} : *known;
}

void addPart(Inventory& inventory, const std::string& kind, const std::string& name,
             std::map<std::string, std::string> values) {
  std::erase_if(values, [](const auto& entry) { return entry.second.empty(); });
  for (auto& [attribute, value] : values) value = head(value, kMaxInventoryValueBytes);
  auto parts = std::ranges::find_if(inventory, [&](const Parts& each) {
    return each.kind == kind && (name.empty() || each.values == values);
  });
  if (parts == inventory.end()) parts = inventory.insert(parts, {kind});
  for (auto& [attribute, value] : values) parts->values[attribute] = std::move(value);
  if (!name.empty()) parts->names.insert(std::ranges::upper_bound(parts->names, name, comesBefore), name);
  std::ranges::sort(inventory);
}

Inventory amountsOf(const Inventory& inventory) {
  Inventory amounts;
  for (auto parts : inventory) {
    std::erase_if(parts.values,
                  [&](const auto& entry) { return attributeOf(parts.kind, entry.first).sort == Text; });
    if (parts.kind == kNodePart) addPart(amounts, parts.kind, "", parts.values);
    for (const auto& name : parts.names) addPart(amounts, parts.kind, name, parts.values);
  }
  return amounts;
}

void updateInventory(Inventory& known, const Inventory& reported) {
  // A summary says nothing new where only its texts are missing.
  if (reported == amountsOf(known)) return;
  if (std::ranges::count(reported, kNodePart, &Parts::kind) > 0)
    std::erase_if(known, [](const Parts& parts) { return parts.kind != kCustomPart; });
  for (const auto& parts : reported) {
    if (parts.names.empty()) addPart(known, parts.kind, "", parts.values);
    for (const auto& name : parts.names) addPart(known, parts.kind, name, parts.values);
  }
}

std::string_view nodeValueIn(const Inventory& inventory, const std::string& attribute) {
  const auto node = std::ranges::find(inventory, kNodePart, &Parts::kind);
  if (node == inventory.end()) return {};
  const auto value = node->values.find(attribute);
  return value == node->values.end() ? std::string_view{} : value->second;
}

}  // namespace burnin
