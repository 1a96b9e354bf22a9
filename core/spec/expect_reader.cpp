#include "core/spec/expect_reader.hpp"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

/// What a number with that suffix is multiplied by; zero if the attribute does not take it.
double scaleOf(const Attribute& attribute, std::string_view suffix) {
  if (suffix.empty()) return 1;
  if (attribute.name == "rate") return suffix == "G" || suffix == "Gb/s" || suffix == "Gbps" ? 1 : 0;
  if (suffix.ends_with('B')) suffix.remove_suffix(1);
  const bool isTera = suffix == "T" || suffix == "Ti";
  if (!isTera && suffix != "G" && suffix != "Gi") return 0;
  // Memory is sold in powers of two, however the note spells them.
  if (attribute.name == "memory") return isTera ? 1024 : 1;
  if (attribute.name != "size") return 0;
  return std::pow(suffix.ends_with('i') ? 1024 : 1000, isTera ? 4 : 3) / 1e9;
}

double amountIn(std::string text, const Attribute& attribute) {
  const auto given = text;
  std::erase(text, ' ');
  if (attribute.name == "pcieWidth" && text.starts_with('x')) text.erase(0, 1);
  double number = -1;
  const auto* const end = text.data() + text.size();
  const auto scale =
      scaleOf(attribute, {std::from_chars(text.data(), end, number, std::chars_format::fixed).ptr, end});
  if (number >= 0 && scale > 0 && number * scale < 1e9) return number * scale;
  throw std::invalid_argument(fmt::format("nodes.expect.{}.{} is '{}', which is no number{}{}",
                                          attribute.kind, attribute.name, head(given, 40),
                                          attribute.unit.empty() ? "" : " of", attribute.unit));
}

void requireKnown(const std::string& kind, const std::string& name) {
  std::vector<std::string> known{"count"};
  for (const auto& each : attributes()) {
    if (each.kind == kind) known.emplace_back(each.name);
  }
  if (kind == kCustomPart || std::ranges::count(known, name) > 0) return;
  throw std::invalid_argument(fmt::format("nodes.expect.{} has no '{}'; did you mean '{}'?", kind,
                                          head(name, 40), nearestTo(head(name, 40), known)));
}

}  // namespace

std::vector<Expectation> readExpectations(const nlohmann::json& expect) {
  std::vector<Expectation> all;
  for (const auto& entry : expect.items()) {
    auto& expected = all.emplace_back(Expectation{entry.key()});
    for (const auto& each : entry.value().items()) {
      const auto& name = each.key();
      requireKnown(expected.kind, name);
      const auto text = each.value().is_string() ? each.value().get<std::string>() : each.value().dump();
      const auto attribute = attributeOf(expected.kind, name);
      if (name == "count" && expected.kind != kCustomPart) {
        expected.count = static_cast<int>(amountIn(text, attribute));
      } else {
        expected.values[name] = attribute.isAmount() || !attribute.unit.empty()
                                    ? fmt::format("{:g}", amountIn(text, attribute))
                                    : text;
      }
    }
  }
  return all;
}

}  // namespace burnin
