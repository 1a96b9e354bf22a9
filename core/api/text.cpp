#include "core/api/text.hpp"

#include <nlohmann/json.hpp>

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

}  // namespace burnin
