#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "core/api/campaign.hpp"

/// What `-o json` prints. Include it from sources only: it is heavy.
namespace burnin::cli {

using nlohmann::json;

template <typename Value>
json orNull(const std::optional<Value>& value) {
  return value ? json(*value) : json();
}

inline json orNull(const std::string& text) { return text.empty() ? json() : json(text); }

json arrayOf(const auto& items, const auto& convert) {
  auto array = json::array();
  for (const auto& item : items) array.push_back(convert(item));
  return array;
}

json summaryAsJson(const Summary& summary);

inline constexpr int kOnOneLine = -1;

/// With a newline at its end. It is all ASCII, so no text in it can steer a terminal.
std::string formatJson(const json& value, int indent = 2);
void printJson(const json& value, int indent = 2);

}  // namespace burnin::cli
