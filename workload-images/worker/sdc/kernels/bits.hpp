#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

/// Marks what is compiled for the host and for the GPU.
#ifdef __CUDACC__
#define BURNIN_PORTABLE __host__ __device__ inline
#else
#define BURNIN_PORTABLE inline
#endif

namespace burnin::sdc {

using Word = uint64_t;

/// 2^64 divided by the golden ratio.
inline constexpr Word kGolden = 0x9e3779b97f4a7c15;

/// SplitMix64's finalizer. It is one-to-one, so a changed input always shows.
BURNIN_PORTABLE Word mix(Word word) {
  word = (word ^ (word >> 30U)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27U)) * 0x94d049bb133111eb;
  return word ^ (word >> 31U);
}

/// The `index`th random word of a seed, which any thread can make on its own.
BURNIN_PORTABLE Word randomWord(Word seed, Word index) { return mix(seed + (index + 1) * kGolden); }

BURNIN_PORTABLE Word lowBits(unsigned count) { return count >= 64 ? ~Word{0} : (Word{1} << count) - 1; }

/// std::bit_cast, which device code lacks.
template <typename To, typename From>
BURNIN_PORTABLE To bitsAs(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace burnin::sdc
