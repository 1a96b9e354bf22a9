#include "core/formats/json_in_log.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/api/text.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

using nlohmann::json;

/// A line of JSON without its prefix. It starts with a string or with punctuation.
std::string_view jsonIn(std::string_view line) {
  const auto lead = line.substr(0, line.find('"'));
  auto start = lead.find_last_not_of("{}[], \t\r") + 1;
  // In "[12:00:01] ]," the first bracket is the prefix's.
  const auto prefix = lead.substr(0, start);
  for (auto open = std::ranges::count(prefix, '[') - std::ranges::count(prefix, ']'); open > 0; --open) {
    if (const auto close = lead.find(']', start); close != std::string_view::npos) start = close + 1;
  }
  return line.substr(start);
}

/// The length of the string that `text` starts with, quotes included; all of `text` if it never ends.
size_t stringLength(std::string_view text) {
  for (size_t i = 1; i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text[i] == '"') return i + 1;
  }
  return text.size();
}

}  // namespace

const json& fieldOf(const json& object, std::string_view key) {
  static const json kAbsent;
  const auto found = object.find(key);
  return found == object.end() ? kAbsent : *found;
}

std::string textOf(const json& value, size_t bytes) {
  if (value.is_number()) return fmt::format("{}", value.get<double>());
  return value.is_string() ? head(value.get_ref<const std::string&>(), bytes) : "";
}

void JsonInLog::read(std::string_view line, const Listener& listener) {
  if (depth_ == 0 && !hasText(line, "{")) return;
  const auto plain = withoutColours(line);
  // Before a document, quotes may be anybody's.
  auto rest =
      depth_ == 0 ? std::string_view{plain}.substr(std::min(plain.find('{'), plain.size())) : jsonIn(plain);
  while (!rest.empty()) {
    const size_t length = rest.front() == '"' && depth_ > 0 ? stringLength(rest) : 1;
    if (length > 1) {
      readString(rest.substr(0, length), listener);
    } else {
      readPunctuation(rest.front(), listener);
    }
    rest.remove_prefix(length);
    if (document_.size() > kMaxDocumentBytes)
      dropDocument("does not end within the limit of 1 MiB", listener);
  }
}

void JsonInLog::readString(std::string_view quoted, const Listener& listener) {
  const bool isKey = document_.ends_with('{') || document_.ends_with(',');
  if (isKey && std::ranges::count(keys_, quoted.substr(1, quoted.size() - 2)) > 0) {
    if (isTools_ || depth_ > 1) {
      dropDocument(kCutOff, listener);
      readPunctuation('{', listener);
    }
    isTools_ = recognised_ = true;
  }
  document_ += quoted;
}

void JsonInLog::readPunctuation(char letter, const Listener& listener) {
  if (letter == '{') ++depth_;
  if (depth_ == 0 || letter == ' ' || letter == '\t' || letter == '\r') return;
  document_ += letter;
  if (letter != '}' || --depth_ > 0) return;
  if (isTools_) {
    const auto document = json::parse(document_, nullptr, false);
    if (document.is_discarded()) return dropDocument("is damaged", listener);
    listener.onDocument(document);
  }
  isTools_ = false;
  document_.clear();
}

void JsonInLog::dropDocument(std::string_view why, const Listener& listener) {
  if (isTools_) listener.onLoss(why);
  isTools_ = false;
  depth_ = 0;
  document_.clear();
}

}  // namespace burnin
