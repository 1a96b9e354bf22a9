#include "cli/output/parts.hpp"

#include <utility>

#include "cli/output/json.hpp"
#include "cli/output/words.hpp"

namespace burnin::cli {

std::string valueInWords(const Attribute& attribute, const std::string& value) {
  return (attribute.name == "pcieWidth" ? "x" : "") + value + std::string{attribute.unit};
}

Table partsTable(const Inventory& inventory) {
  Table table{.columns = {{"PART"}, {"PROPERTY"}, {"VALUE"}}};
  auto nodeFirst = inventory;
  std::ranges::stable_partition(nodeFirst, [](const Parts& parts) { return parts.kind == kNodePart; });
  for (const auto& [kind, names, values] : nodeFirst) {
    auto label = names.empty() ? kind : joined(names, " ");
    if (values.empty()) table.rows.push_back({label, "", ""});
    for (const auto& [name, value] : values) {
      const auto attribute = attributeOf(kind, name);
      table.rows.push_back(
          {std::exchange(label, ""), std::string{attribute.words}, valueInWords(attribute, value)});
    }
  }
  return table;
}

json partsAsJson(const Inventory& inventory) {
  return arrayOf(inventory, [](const Parts& parts) {
    return json::object({{"kind", parts.kind}, {"names", parts.names}, {"values", parts.values}});
  });
}

}  // namespace burnin::cli
