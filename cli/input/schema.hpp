#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/input/yaml.hpp"

namespace burnin::cli {

struct Mistake {
  FieldPath path;
  /// As the API server would put it, with the path.
  std::string message;
};

struct SchemaReport {
  static constexpr size_t kMaxMistakes = 20;

  std::vector<Mistake> mistakes;
  /// The CEL rules that could not be applied, and why.
  std::vector<std::string> skippedRules;
};

/// Does to `object` what the API server does to a new resource: drops nulls, fills in defaults, and checks
/// it against a CRD's OpenAPI schema and CEL rules. Rules about changes have nothing to apply to.
SchemaReport applySchema(const nlohmann::json& schema, nlohmann::json& object);

}  // namespace burnin::cli
