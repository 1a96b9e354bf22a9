#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}  // namespace re2

namespace burnin {

/// RE2 reads the API server's syntax, and finds a match in linear time, with bounded stack and memory.
class Regex {
 public:
  /// The whole match, and then each group. A group that took no part is empty.
  using Match = std::vector<std::string_view>;

  /// Throws std::invalid_argument, which quotes the pattern and says what is wrong with it.
  explicit Regex(const std::string& pattern);

  const std::string& pattern() const;
  size_t groups() const;
  /// The place in a Match of the group (?P<name>...).
  std::optional<size_t> groupNamed(const std::string& name) const;

  bool isIn(std::string_view text) const;
  void forEachMatch(std::string_view text, const std::function<void(const Match&)>& onMatch) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

}  // namespace burnin
