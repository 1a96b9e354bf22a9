#pragma once

#include <concepts>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace burnin::cli {

/// A JSON value that is already written out, so that building one takes no heavy header.
class JsonText {
 public:
  using Fields = std::vector<std::pair<std::string, JsonText>>;

  JsonText() = default;
  JsonText(std::string_view text);
  JsonText(const std::string& text) : JsonText(std::string_view{text}) {}
  JsonText(const char* text) : JsonText(std::string_view{text}) {}
  JsonText(double number);
  JsonText(std::integral auto number) : line_(std::to_string(number)) {}
  JsonText(bool truth) : line_(truth ? "true" : "false") {}
  template <typename T>
  JsonText(const std::optional<T>& value) : JsonText(value ? JsonText(*value) : JsonText()) {}
  JsonText(const std::map<std::string, std::string>& texts);

  static JsonText object(const Fields& fields);
  /// `json` must be valid.
  static JsonText verbatim(std::string json);

  static JsonText list(const auto& items, const auto& convert) {
    std::string json;
    for (const auto& item : items) json.append(json.empty() ? "" : ",").append(JsonText(convert(item)).line_);
    return verbatim("[" + json + "]");
  }

  static JsonText list(const auto& items) {
    return list(items, [](const auto& item) { return JsonText(item); });
  }

  const std::string& line() const { return line_; }
  /// As `-o json` prints it: all ASCII, and with a newline.
  std::string indented() const;
  void print() const;

 private:
  std::string line_ = "null";
};

}  // namespace burnin::cli
