#pragma once

#include "core/api/reasons.hpp"
#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

/// Flips one bit, never a sign, in device memory whose content has been judged and is now scratch.
inline void plantError(Device& device, std::span<std::byte> memory, Word seed) {
  auto* place = memory.data() + mix(seed) % (memory.size() / sizeof(Word)) * sizeof(Word);
  Word word = 0;
  device.copy(&word, place, sizeof word);
  word ^= Word{1} << (seed % 31);
  device.copy(place, &word, sizeof word);
}

inline void requireSeen(bool seen, const std::string& kernel) {
  if (seen) return;
  throw Inconclusive(reasons::kCheckerBlind,
                     "the check of " + kernel + " missed an error that was planted for it");
}

}  // namespace burnin::sdc
