#include "core/api/digest.hpp"

#include <fmt/core.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace burnin {

uint64_t digest(std::string_view text) { return XXH64(text.data(), text.size(), 0); }

std::string shortDigest(std::string_view text) { return fmt::format("{:010x}", digest(text) >> 24U); }

}  // namespace burnin
