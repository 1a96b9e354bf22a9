#include "core/formats/secrets.hpp"

#include <algorithm>
#include <array>
#include <cctype>

namespace burnin {
namespace {

constexpr size_t kShortestSecret = 6;
/// No part of a UUID, a version or a model's name is this long.
constexpr size_t kShortestRandomWord = 16;

bool hasTellingName(std::string_view name) {
  constexpr auto kWords =
      std::to_array<std::string_view>({"KEY", "TOKEN", "SECRET", "PASS", "PWD", "CREDENTIAL", "AUTH"});
  const auto upper = [](unsigned char letter) { return static_cast<char>(std::toupper(letter)); };
  return std::ranges::any_of(
      kWords, [&](std::string_view word) { return !std::ranges::search(name, word, {}, upper).empty(); });
}

bool hasRandomWord(std::string_view value) {
  size_t letters = 0;
  size_t digits = 0;
  for (const unsigned char each : value) {
    letters += std::isalpha(each) != 0 ? 1 : 0;
    digits += std::isdigit(each) != 0 ? 1 : 0;
    if (std::isalnum(each) == 0) letters = digits = 0;
    if (letters > 0 && digits > 0 && letters + digits >= kShortestRandomWord) return true;
  }
  return false;
}

void hideValue(std::string& text, std::string_view secret) {
  for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kHiddenMark.size()))
    text.replace(at, secret.size(), kHiddenMark);
  // A log is cut at its start and a message at its end, perhaps within the secret.
  for (auto size = std::min(secret.size(), text.size()); size >= kShortestSecret; --size) {
    if (text.starts_with(secret.substr(secret.size() - size))) text.replace(0, size, kHiddenMark);
    if (text.ends_with(secret.substr(0, size))) text.replace(text.size() - size, size, kHiddenMark);
  }
}

}  // namespace

void Secrets::add(std::string_view value) {
  if (value.size() < kShortestSecret) return;
  values_.emplace(std::ranges::lower_bound(values_, value.size(), std::greater{}, &std::string::size), value);
}

void Secrets::hideIn(std::string& text) const {
  for (const auto& value : values_) hideValue(text, value);
}

bool looksSecret(std::string_view name, std::string_view value) {
  // The path of a key is no secret.
  return (hasTellingName(name) && !value.starts_with('/')) || hasRandomWord(value);
}

void forEachText(ResultDocument& document, const std::function<void(std::string&)>& visit) {
  visit(document.message);
  visit(document.log);
  for (auto& [name, value] : document.parameters) {
    if (name != "image") visit(value);
  }
  for (auto& finding : document.findings) {
    visit(finding.message);
    for (auto& [name, value] : finding.details) visit(value);
  }
  for (auto& parts : document.inventory) {
    // The others come from the kernel and the driver, and a version that a variable repeats must stay
    // comparable.
    if (parts.kind != kCustomPart) continue;
    for (auto& [name, value] : parts.values) visit(value);
  }
}

}  // namespace burnin
