#pragma once

#include "workload-images/worker/sdc/kernels/bits.hpp"

/// Arithmetic modulo the prime 2^61 - 1, which is larger than any difference of two outputs.
namespace burnin::sdc {

__extension__ using Wide = __int128;

inline constexpr Word kPrime = (Word{1} << 61U) - 1;

/// For any sign. As 2^61 is 1 here, the digits in that base add up to the same residue.
BURNIN_PORTABLE Word reduce(Wide value) {
  const auto digit = [](Wide part) { return static_cast<Word>(part) & kPrime; };
  const Word sum = digit(value) + digit(value >> 61) + static_cast<Word>(value >> 122) + kPrime;
  const Word folded = (sum & kPrime) + (sum >> 61U);
  return folded >= kPrime ? folded - kPrime : folded;
}

BURNIN_PORTABLE Wide wideProduct(int64_t value, Word residue) {
  return static_cast<Wide>(value) * static_cast<int64_t>(residue);
}

BURNIN_PORTABLE Word times(Word left, Word right) {
  return reduce(wideProduct(static_cast<int64_t>(left), right));
}

}  // namespace burnin::sdc
