#pragma once

#include <cstdint>
#include <memory>
#include <variant>
#include <vector>

#include "cli/input/source.hpp"

namespace burnin::cli {

/// Such as {"spec", "tests", "[0]", "name"}.
using FieldPath = std::vector<std::string>;

/// The step of a FieldPath that leads to a list's item.
inline std::string itemStep(size_t index) { return '[' + std::to_string(index) + ']'; }

/// Such as spec.tests[0].name.
std::string formatPath(const FieldPath& path);

/// A YAML value that knows its lines, with aliases and merge keys resolved.
struct YamlValue {
  enum class Shape { Scalar, List, Map };
  using Scalar = std::variant<std::nullptr_t, bool, int64_t, double, std::string>;

  struct Entry {
    /// A step of a FieldPath.
    std::string key;
    int line = 0;
    std::shared_ptr<const YamlValue> value;
  };

  Shape shape = Shape::Scalar;
  int line = 0;
  Scalar scalar;
  std::vector<Entry> entries;

  const Entry* find(std::string_view key) const;
  /// The string under `key`, or an empty one.
  std::string textAt(std::string_view key) const;
  /// The line of the field, or of the nearest one above it that exists.
  int lineOf(const FieldPath& path) const;
};

using YamlDocuments = std::vector<std::shared_ptr<const YamlValue>>;

/// The documents that are not empty. Plain scalars get the types that kubectl gives them.
/// Throws UsageError, which names the line, also for duplicate keys and for runaway nesting or aliases.
YamlDocuments parseYaml(const Source& source);

}  // namespace burnin::cli
