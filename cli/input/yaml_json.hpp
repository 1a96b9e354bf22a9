#pragma once

#include <nlohmann/json.hpp>

#include "cli/input/yaml.hpp"

/// Include it from sources only: it is heavy.
namespace burnin::cli {

inline nlohmann::json toJson(const YamlValue& value) {
  using nlohmann::json;
  using Shape = YamlValue::Shape;
  if (value.shape == Shape::Scalar)
    return std::visit([](const auto& scalar) { return json(scalar); }, value.scalar);
  auto container = value.shape == Shape::Map ? json::object() : json::array();
  for (const auto& entry : value.entries) {
    if (container.is_object()) {
      container[entry.key] = toJson(*entry.value);
    } else {
      container.push_back(toJson(*entry.value));
    }
  }
  return container;
}

}  // namespace burnin::cli
