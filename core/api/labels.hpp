#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/api/interned.hpp"

namespace burnin {

/// A node's labels. A fleet has hundreds of thousands, so nodes share their keys and pack their values.
class Labels {
 public:
  using Entries = std::vector<std::pair<std::string_view, std::string_view>>;

  Labels() = default;
  explicit Labels(Entries entries);

  /// `key` must be new.
  void add(std::string_view key, std::string_view value);
  void erase(std::string_view key);
  /// The value lasts until the labels change.
  std::optional<std::string_view> find(std::string_view key) const;

 private:
  Entries entries() const;

  /// In order.
  Interned<std::vector<std::string>> keys_;
  /// A byte for the length of each, and then their texts.
  std::string values_;
};

struct LabelRequirement {
  enum class Operator { In, NotIn, Exists, DoesNotExist };

  std::string key;
  Operator op = Operator::In;
  std::vector<std::string> values;
};

/// An empty selector matches everything.
using LabelSelector = std::vector<LabelRequirement>;

bool matches(const LabelSelector& selector, const Labels& labels);

}  // namespace burnin
