#include "cli/report/inventory.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/output/json.hpp"
#include "cli/output/parts.hpp"
#include "cli/report/facts.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostUnknownNamed = 4;

/// Null if the node has told of no parts.
const StoredResult* lastWithInventory(const NodeSignOff& node) {
  const auto found = std::find_if(node.attempts.rbegin(), node.attempts.rend(), [](const Attempt& each) {
    // A retest of a custom test alone has only that test's values.
    return each.ofThisMachine &&
           std::ranges::count(*each.result->status.inventory, kNodePart, &Parts::kind) > 0;
  });
  if (found != node.attempts.rend()) return found->result;
  const auto* last = node.attempts.back().result;
  return last->status.inventory.empty() ? nullptr : last;
}

const Inventory& partsOf(const NodeSignOff& node) { return *lastWithInventory(node)->status.inventory; }

std::string typeOf(const StoredResult& result) {
  std::vector<std::string> words;
  if (!result.spec.product.empty()) words.push_back(kindInWords(result));
  if (const auto board = nodeValueIn(*result.status.inventory, "board"); !board.empty())
    words.emplace_back(board);
  return joined(words, " on ");
}

/// What its campaign said, which knew its past and the delivery note too, and then whatever else is unusual.
std::vector<Oddity> odditiesOf(const NodeSignOff& node, const std::vector<Difference>& fromNorm) {
  auto oddities = lastWithInventory(node)->status.differences;
  for (const auto& difference : fromNorm) {
    if (std::ranges::count(oddities, difference.attribute, &Oddity::attribute) > 0) continue;
    oddities.push_back(
        {difference.attribute,
         fmt::format("{} has {}; {} {} {}", node.name, difference.own, counted(difference.others, "peer"),
                     difference.others == 1 ? "has" : "have", difference.usual)});
  }
  return oddities;
}

std::vector<Norm::Usual> usualOf(const MachineType& type) {
  auto all = type.norm.usual();
  std::ranges::stable_sort(all, {}, [](const Norm::Usual& each) {
    return std::tuple{each.attribute.kind != kNodePart, each.attribute.kind, each.attribute.name != "count"};
  });
  return all;
}

/// Such as "400 Gb/s (8), 100 Gb/s (2)" where a machine's parts differ.
std::string usualInWords(const Norm::Usual& usual) {
  std::vector<std::string> values;
  values.reserve(usual.values.size());
  for (const auto& [value, parts] : usual.values)
    values.push_back(valueInWords(usual.attribute, value) +
                     (usual.values.size() > 1 ? fmt::format(" ({})", parts) : ""));
  return joined(values, ", ");
}

std::string labelOf(const Attribute& attribute) {
  return std::string{attribute.name == "count" ? attribute.name : attribute.words};
}

json typeAsJson(const MachineType& type) {
  std::map<Inventory, std::vector<std::string>> variants;
  for (const auto* node : type.nodes) variants[partsOf(*node)].push_back(node->name);
  const auto usual = [](const Norm::Usual& each) {
    return json::object({{"attribute", fmt::format("{}.{}", each.attribute.kind, each.attribute.name)},
                         {"value", usualInWords(each)},
                         {"nodeCount", each.machines}});
  };
  const auto variant = [](const auto& entry) {
    return json::object({{"nodes", entry.second}, {"parts", partsAsJson(entry.first)}});
  };
  return {{"name", type.name},
          {"nodeCount", type.nodes.size()},
          {"usual", arrayOf(usualOf(type), usual)},
          {"variants", arrayOf(variants, variant)}};
}

}  // namespace

FleetInventory::FleetInventory(const Report& report) {
  std::map<std::string, std::vector<const NodeSignOff*>> byType;
  for (const auto& node : report.nodes) {
    if (const auto* result = lastWithInventory(node)) {
      byType[typeOf(*result)].push_back(&node);
    } else {
      unknown.push_back(node.name);
    }
  }
  if (byType.empty()) unknown.clear();
  for (const auto& [name, nodes] : byType) {
    auto& norm = types.emplace_back(MachineType{name, nodes}).norm;
    for (const auto* node : nodes) norm.add(partsOf(*node));
    // Nodes that are alike share one inventory, which is compared once.
    std::map<const Inventory*, std::vector<Difference>> compared;
    for (const auto* node : nodes) {
      const auto [entry, isNew] = compared.try_emplace(&partsOf(*node));
      if (isNew) entry->second = norm.differencesOf(*entry->first);
      if (auto oddities = odditiesOf(*node, entry->second); !oddities.empty())
        exceptions[node] = std::move(oddities);
    }
  }
  std::ranges::stable_sort(types, std::greater{}, [](const MachineType& type) { return type.nodes.size(); });
}

std::vector<std::string> FleetInventory::sentencesOn(const NodeSignOff& node) const {
  std::vector<std::string> sentences;
  if (const auto found = exceptions.find(&node); found != exceptions.end())
    std::ranges::transform(found->second, std::back_inserter(sentences), &Oddity::message);
  return sentences;
}

std::vector<std::pair<std::string, std::string>> normInWords(const MachineType& type) {
  std::vector<std::pair<std::string, std::string>> words;
  for (const auto& usual : usualOf(type))
    words.emplace_back(fmt::format("{} {}", usual.attribute.kind, labelOf(usual.attribute)),
                       usualInWords(usual));
  return words;
}

Table normTable(const FleetInventory& inventory) {
  Table table{.columns = {{"MACHINE TYPE"}, {"PART"}, {"PROPERTY"}, {"USUAL VALUE"}, {"NODES", true}}};
  for (const auto& type : inventory.types) {
    auto name = inventory.types.size() > 1 ? type.name : "";
    std::string_view kind;
    for (const auto& usual : usualOf(type)) {
      const bool isNextKind = std::exchange(kind, usual.attribute.kind) != usual.attribute.kind;
      const bool isOfAll = usual.machines == type.nodes.size();
      table.rows.push_back({std::exchange(name, ""),
                            std::string{isNextKind ? kind : ""},
                            labelOf(usual.attribute),
                            usualInWords(usual),
                            {isOfAll ? std::to_string(usual.machines)
                                     : fmt::format("{} of {}", usual.machines, type.nodes.size()),
                             isOfAll ? Style::Plain : Style::Doubtful}});
    }
  }
  return table;
}

Table exceptionTable(const FleetInventory& inventory) {
  Table table{.columns = {{"NODE"}, {"VERDICT"}, {"HOW IT DIFFERS"}}};
  for (const auto& [node, oddities] : inventory.exceptions) {
    for (const auto& oddity : oddities)
      table.rows.push_back({node->name, spanOf(node->verdict), oddity.message});
  }
  return table;
}

std::string inventoryCaption(const FleetInventory& inventory) {
  size_t known = 0;
  for (const auto& type : inventory.types) known += type.nodes.size();
  if (known == 0) return "";
  const auto odd = inventory.exceptions.size();
  auto caption = fmt::format("The usual parts of {}", counted(known, "node"));
  if (inventory.types.size() > 1) caption += fmt::format(" of {} types", inventory.types.size());
  if (known > 1 || odd > 0)
    caption += odd == 0 ? "; none differs" : fmt::format("; {} {}", odd, odd == 1 ? "differs" : "differ");
  if (!inventory.unknown.empty())
    caption += ". Nothing is known of the parts of " + listed(inventory.unknown, kMostUnknownNamed);
  return caption + ".";
}

json inventoryAsJson(const FleetInventory& inventory) {
  std::vector<json> exceptions;
  for (const auto& [node, oddities] : inventory.exceptions) {
    for (const auto& [attribute, message] : oddities)
      exceptions.push_back(
          json::object({{"node", node->name}, {"attribute", attribute}, {"message", message}}));
  }
  return {{"types", arrayOf(inventory.types, typeAsJson)},
          {"exceptions", exceptions},
          {"unknown", inventory.unknown}};
}

}  // namespace burnin::cli
