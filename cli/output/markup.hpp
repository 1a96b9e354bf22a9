#pragma once

#include <fmt/core.h>

#include <type_traits>

#include "cli/output/console.hpp"

namespace burnin::cli {

/// HTML or XML. Only `markup` makes any, and it escapes every argument that is not markup already.
class Markup {
 public:
  Markup() = default;

  /// `pattern` is one of ours, in the syntax of fmt.
  template <typename... Arguments>
  Markup& add(const char* pattern, const Arguments&... arguments) {
    text_ += fmt::format(fmt::runtime(pattern), escaped(arguments)...);
    return *this;
  }

  Markup& operator+=(const Markup& more) {
    text_ += more.text_;
    return *this;
  }

  bool empty() const { return text_.empty(); }
  const std::string& text() const { return text_; }

 private:
  template <typename Number>
    requires std::is_arithmetic_v<Number>
  static Number escaped(Number number) {
    return number;
  }

  static std::string_view escaped(const Markup& markup) { return markup.text_; }

  /// For content and for attributes in double quotes. XML allows no control character, even as a reference.
  static std::string escaped(std::string_view text) {
    std::string safe;
    for (const char c : printable(text)) {
      if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
        safe.append("&#").append(std::to_string(c)).push_back(';');
      } else {
        safe.push_back(c);
      }
    }
    return safe;
  }

  std::string text_;
};

template <typename... Arguments>
Markup markup(const char* pattern, const Arguments&... arguments) {
  Markup made;
  made.add(pattern, arguments...);
  return made;
}

}  // namespace burnin::cli
