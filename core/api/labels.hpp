#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace burnin {

/// A node's labels. A fleet has hundreds of thousands, and most are the same on every node, so each is stored
/// once.
class Labels {
 public:
  /// `key` must be new.
  void add(std::string_view key, std::string_view value);
  void erase(std::string_view key);
  std::optional<std::string_view> find(std::string_view key) const;
  void shrink();

 private:
  struct Entries;

  Entries& own();

  /// Shared between copies until one changes.
  std::shared_ptr<Entries> entries_;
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
