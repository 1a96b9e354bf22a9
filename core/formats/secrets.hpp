#pragma once

#include <functional>

#include "core/api/result_document.hpp"

/// Known values that must not be stored or shown. credentials.hpp also finds unknown ones, by their form.
namespace burnin {

inline constexpr std::string_view kHiddenMark = "[hidden]";

class Secrets {
 public:
  /// A short value, such as 1 or INFO, is left out: it is a setting, and hiding it would garble the evidence.
  void add(std::string_view value);
  void hideIn(std::string& text) const;

 private:
  /// The longest first, since one may be a part of another.
  std::vector<std::string> values_;
};

/// Whether a variable's name says that it is secret, or its value looks random.
bool looksSecret(std::string_view name, std::string_view value);

/// Visits all in a document that a tool may have written.
void forEachText(ResultDocument& document, const std::function<void(std::string&)>& visit);

}  // namespace burnin
