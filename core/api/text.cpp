#include "core/api/text.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>
#include <utility>

namespace burnin {
namespace {

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

}  // namespace

std::string head(std::string_view text, size_t bytes) {
  while (bytes > 0 && bytes < text.size() && continuesCharacter(text[bytes])) --bytes;
  return std::string{text.substr(0, bytes)};
}

std::string tail(std::string_view text, size_t bytes) {
  if (text.size() > bytes) text.remove_prefix(text.size() - bytes);
  while (!text.empty() && continuesCharacter(text.front())) text.remove_prefix(1);
  return std::string{text};
}

std::string toLine(const nlohmann::json& value) {
  return value.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

size_t editDistance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
    }
  }
  return row.back();
}

std::string nearestTo(std::string_view word, const std::vector<std::string>& known) {
  const auto editsTo = [&](const std::string& other) { return editDistance(word, other); };
  return known.empty() ? "" : *std::ranges::min_element(known, {}, editsTo);
}

}  // namespace burnin
