#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "core/formats/lines.hpp"

namespace burnin {

/// Reads a size as a campaign gives it: a whole number of M, G, Mi or Gi. Throws std::invalid_argument.
inline uint64_t parseByteSize(const std::string& text) {
  using Unit = std::pair<std::string_view, uint64_t>;
  for (const auto& [unit, bytes] :
       {Unit{"M", 1'000'000}, Unit{"G", 1'000'000'000}, Unit{"Mi", 1U << 20U}, Unit{"Gi", 1U << 30U}}) {
    if (!text.ends_with(unit)) continue;
    const auto count = numberIn<uint32_t>(std::string_view{text}.substr(0, text.size() - unit.size()));
    if (count > 0U) return *count * bytes;
  }
  throw std::invalid_argument("'" + text + "' is no size such as 512Mi or 4Gi");
}

}  // namespace burnin
