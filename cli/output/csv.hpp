#pragma once

#include <fmt/core.h>

#include <optional>

#include "cli/output/console.hpp"

namespace burnin::cli {

/// RFC 4180, in UTF-8.
class Csv {
 public:
  /// Text that a spreadsheet would take for a formula gets an apostrophe.
  Csv& text(std::string_view value) {
    const auto shown = printable(value);
    const auto first = shown.find_first_not_of(' ');
    const bool isFormula = first != std::string::npos && std::string_view{"=+-@"}.find(shown[first]) < 4;
    std::string quoted = isFormula ? "\"'" : "\"";
    for (const char c : shown) quoted.append(c == '"' ? 2 : 1, c);
    return cell(quoted + '"');
  }

  Csv& texts(std::initializer_list<std::string_view> values) {
    for (const auto value : values) text(value);
    return *this;
  }

  Csv& number(std::optional<double> value) { return cell(value ? fmt::format("{}", *value) : ""); }

  Csv& endRow() {
    bytes_ += "\r\n";
    return *this;
  }

  const std::string& bytes() const { return bytes_; }

 private:
  Csv& cell(const std::string& written) {
    bytes_.append(bytes_.empty() || bytes_.back() == '\n' ? "" : ",").append(written);
    return *this;
  }

  std::string bytes_;
};

}  // namespace burnin::cli
