#pragma once

#include <string>
#include <string_view>

#include "core/api/interned.hpp"

namespace burnin {

/// A text that a fleet's objects repeat, such as a measurement's name. It reads like a constant string.
class Symbol {
 public:
  Symbol() = default;
  Symbol(std::string text) : text_(std::move(text)) {}
  Symbol(const char* text) : text_(text) {}

  const std::string& text() const { return *text_; }
  operator const std::string&() const { return text(); }
  operator std::string_view() const { return text(); }
  bool empty() const { return text_.empty(); }

  template <std::convertible_to<std::string_view> Text>
  friend bool operator==(const Symbol& symbol, const Text& other) {
    return std::string_view{symbol} == std::string_view{other};
  }

 private:
  Interned<std::string> text_;
};

}  // namespace burnin
