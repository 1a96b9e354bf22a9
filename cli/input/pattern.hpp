#pragma once

#include <regex.h>

#include <string>

namespace burnin::cli {

/// A POSIX extended regular expression. std::regex would overflow the stack on a long text.
class Pattern {
 public:
  /// Throws std::logic_error: patterns are ours, never a user's.
  explicit Pattern(const std::string& expression);
  ~Pattern();
  Pattern(const Pattern&) = delete;
  Pattern& operator=(const Pattern&) = delete;

  bool isIn(const std::string& text) const;

 private:
  regex_t compiled_{};
};

}  // namespace burnin::cli
