#pragma once

#include <cmath>

#include "workload-images/worker/sdc/kernels/bits.hpp"

/// A probe loads one kind of execution unit. Each block of lanes computes one of a few items, so many
/// blocks, on many SMs, must give the same bits. Compile with contraction of a * b + c switched off.
namespace burnin::sdc {

enum class Probe { Fp32, Fp64, Integer, Transcendental, Shuffle, SharedMemory };

inline constexpr unsigned kWarpLanes = 32;
inline constexpr unsigned kBlockLanes = 256;
inline constexpr unsigned kProbeItems = 7;
/// Gives the floating-point cores about as much to do as making and absorbing the operands gives the others.
inline constexpr unsigned kChainLinks = 32;
/// Each lane leaves its parity and its hash.
inline constexpr size_t kBlockWords = size_t{2} * kBlockLanes;

struct ProbeLaunch {
  Probe probe = Probe::Fp32;
  Word seed = 0;
  unsigned steps = 0;
  unsigned blocks = 0;
  /// Shifts the items among the blocks, and so among the SMs.
  unsigned rotation = 0;

  BURNIN_PORTABLE unsigned itemOf(unsigned block) const { return (block + rotation) % kProbeItems; }
};

/// Operands do not depend on results, so one wrong result leaves its flipped bits in `parity`.
/// Flips that cancel there still change `hash`.
struct Lane {
  Word stream = 0;
  Word parity = 0;
  Word hash = 0;

  BURNIN_PORTABLE Word next() { return mix(stream += kGolden); }

  BURNIN_PORTABLE void absorb(Word result) {
    parity ^= result;
    hash = (((hash << 23U) | (hash >> 41U)) + result) * kGolden;
  }
};

BURNIN_PORTABLE Lane startLane(const ProbeLaunch& launch, unsigned block, unsigned lane) {
  return {randomWord(launch.seed, Word{launch.itemOf(block)} * kBlockLanes + lane)};
}

/// Any sign and mantissa, and a magnitude from 2^-7 to 2^9.
BURNIN_PORTABLE float floatFrom(Word random) {
  return bitsAs<float>((static_cast<uint32_t>(random) & 0x87ffffffU) + (120U << 23U));
}

BURNIN_PORTABLE double doubleFrom(Word random) {
  return bitsAs<double>((random & 0x80ffffffffffffff) + (Word{1016} << 52U));
}

/// The same sign and mantissa, with a magnitude from 1 to 2.
BURNIN_PORTABLE float gainFrom(float value) {
  return bitsAs<float>((bitsAs<uint32_t>(value) & 0x807fffffU) | 0x3f800000U);
}

BURNIN_PORTABLE double gainFrom(double value) {
  return bitsAs<double>((bitsAs<Word>(value) & 0x800fffffffffffff) | 0x3ff0000000000000);
}

BURNIN_PORTABLE Word bitsOf(float value) { return bitsAs<uint32_t>(value); }
BURNIN_PORTABLE Word bitsOf(double value) { return bitsAs<Word>(value); }

/// IEEE 754 defines each of these results, and none can be a NaN, whose bits it leaves open.
template <typename Number>
BURNIN_PORTABLE void computeFloats(Lane& lane, Number a, Number b, Number denormal, unsigned step) {
  const Number product = a * b;
  lane.absorb(bitsOf(product));
  lane.absorb(bitsOf(a + b));
  // The product's rounding error, which comes from the low half of the multiplier.
  lane.absorb(bitsOf(std::fma(a, b, -product)));
  // A gain of one to two keeps an error from fading along the chain, and the chain from overflowing.
  const Number gain = gainFrom(a);
  Number chain = product;
  for (unsigned link = 0; link < kChainLinks; ++link) chain = std::fma(chain, gain, b);
  lane.absorb(bitsOf(chain));
  if (step % 8 != 0) return;
  lane.absorb(bitsOf(a / b));
  lane.absorb(bitsOf(std::sqrt(std::fabs(product))));
  lane.absorb(bitsOf(std::fma(denormal, a, denormal)));
}

BURNIN_PORTABLE unsigned countOnes(Word word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

BURNIN_PORTABLE void computeIntegers(Lane& lane) {
  const Word a = lane.next();
  const Word b = lane.next();
  const auto narrowA = static_cast<uint32_t>(a);
  const auto narrowB = static_cast<uint32_t>(b);
  lane.absorb(a * b);
  lane.absorb(Word{narrowA} * narrowB + (a >> 32U));
  lane.absorb((a << (b % 64)) | (b >> (a % 64)));
  lane.absorb(a < b ? a - b : a & ~b);
  lane.absorb(countOnes(a ^ b));
  lane.absorb(narrowA / ((narrowB >> (a >> 59U)) | 1U));
}

/// On a GPU these are the special function units' own approximations, which no host reproduces.
BURNIN_PORTABLE void computeTranscendentals(Lane& lane) {
  const float x = floatFrom(lane.next());
  const float small = x / 64;
#ifdef __CUDA_ARCH__
  const float results[] = {__sinf(small), __cosf(small), __expf(small), __log2f(fabsf(x)), rsqrtf(fabsf(x))};
#else
  const float results[] = {sinf(small), cosf(small), expf(small), log2f(fabsf(x)), 1 / sqrtf(fabsf(x))};
#endif
  for (const float result : results) lane.absorb(bitsOf(result));
}

/// One step of a probe whose lanes work alone.
BURNIN_PORTABLE void compute(Probe probe, Lane& lane, unsigned step) {
  if (probe == Probe::Fp32) {
    const Word random = lane.next();
    const auto denormal = bitsAs<float>(static_cast<uint32_t>(random >> 16U) & 0x807fffffU);
    computeFloats(lane, floatFrom(random), floatFrom(random >> 32U), denormal, step);
  } else if (probe == Probe::Fp64) {
    const Word a = lane.next();
    const Word b = lane.next();
    computeFloats(lane, doubleFrom(a), doubleFrom(b), bitsAs<double>((a ^ b) & 0x800fffffffffffff), step);
  } else if (probe == Probe::Integer) {
    computeIntegers(lane);
  } else {
    computeTranscendentals(lane);
  }
}

/// In a step of these, each lane offers its next word and absorbs that of `sourceOf`.
BURNIN_PORTABLE bool exchanges(Probe probe) {
  return probe == Probe::Shuffle || probe == Probe::SharedMemory;
}

/// A permutation of the warp, or of the block, that changes with each step.
BURNIN_PORTABLE unsigned sourceOf(const ProbeLaunch& launch, unsigned lane, unsigned step) {
  const unsigned span = launch.probe == Probe::Shuffle ? kWarpLanes : kBlockLanes;
  const auto random = static_cast<unsigned>(randomWord(launch.seed, ~Word{step}));
  return (lane & ~(span - 1)) | ((lane * (random | 1U) + (random >> 16U)) & (span - 1));
}

}  // namespace burnin::sdc
