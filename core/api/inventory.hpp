#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace burnin {

/// Parts of one kind that are alike in all that is known of them.
struct Parts {
  /// node, numa, gpu, adapter, disk or custom. The first and the last have no names.
  std::string kind;
  std::vector<std::string> names;
  /// By attribute. What could not be read is absent.
  std::map<std::string, std::string> values;

  auto operator<=>(const Parts&) const = default;
};

/// What a machine is made of, in an order that depends only on its content.
using Inventory = std::vector<Parts>;

inline constexpr const char* kNodePart = "node";
inline constexpr const char* kCustomPart = "custom";
inline constexpr size_t kMaxInventoryValueBytes = 80;

/// What a delivery note says of one kind of part.
struct Expectation {
  std::string kind;
  /// How many parts have to meet it; absent for all.
  std::optional<int> count;
  /// Amounts are in their attribute's unit.
  std::map<std::string, std::string> values;
};

struct Attribute {
  /// Less of an amount is less hardware. A link's has two ends, and either may be the cause. Machines
  /// of one type are meant to be alike.
  enum class Sort { Text, Type, Amount, LinkAmount };

  std::string_view kind;
  std::string_view name;
  /// As a sentence has it, such as "VBIOS", and what follows its value, such as " GiB".
  std::string_view words;
  std::string_view unit;
  Sort sort = Sort::Text;

  bool isAmount() const { return sort >= Sort::Amount; }
};

/// All but those of custom tests.
std::span<const Attribute> attributes();

/// One that is not listed is text, and is called by its name. The result may point into the arguments.
Attribute attributeOf(std::string_view kind, std::string_view name);

/// Leaves out empty values, and cuts long ones. Values without a part's name join those of their kind.
void addPart(Inventory& inventory, const std::string& kind, const std::string& name,
             std::map<std::string, std::string> values);

/// Takes in what a later test has reported: it replaces the kinds that it covers, and adds to custom values.
void updateInventory(Inventory& known, const Inventory& reported);

/// Of the node as a whole; empty if it is not known.
std::string_view nodeValueIn(const Inventory& inventory, const std::string& attribute);

/// The same parts without their plain texts, which is what a summary has room for.
Inventory amountsOf(const Inventory& inventory);

}  // namespace burnin
