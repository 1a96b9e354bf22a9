#pragma once

#include "workload-images/worker/sdc/kernels/format.hpp"
#include "workload-images/worker/sdc/kernels/row_job.hpp"

/// The row jobs that make the operands of products.
namespace burnin::sdc {

/// An endless run of random integers, from which one operand of a known product is cut.
struct Sequence {
  Word seed = 0;
  /// No magnitude is above 2^bits.
  unsigned bits = 0;
  /// A power of two. Only one value in so many is not zero.
  Word stride = 1;

  BURNIN_PORTABLE int64_t operator[](Word position) const {
    if (((position + seed) & (stride - 1)) != 0) return 0;
    const Word random = randomWord(seed, position);
    const auto magnitude = static_cast<int64_t>(random & lowBits(bits)) + 1;
    return (random >> 63U) != 0 ? -magnitude : magnitude;
  }
};

struct WriteSequence {
  static constexpr size_t kRowWords = 64;

  Word* words;
  Format format;
  Sequence sequence;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    for (size_t at = row * kRowWords + lanes.mine; at < (row + 1) * kRowWords; at += lanes.count) {
      Word word = 0;
      for (unsigned part = 0; part < format.perWord(); ++part) {
        word |= encode(format, sequence[at * format.perWord() + part]) << (part * format.bytes * 8);
      }
      words[at] = word;
    }
    return {};
  }
};

/// Row r is the sequence from its word r on. That shape lets the host check a product in linear time.
struct SpreadSequence {
  Word* matrix;
  size_t rowWords;
  const Word* sequence;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    Word* __restrict__ to = matrix + row * rowWords;
    const Word* __restrict__ from = sequence + row;
    const size_t count = rowWords;
    for (size_t at = lanes.mine; at < count; at += lanes.count) to[at] = from[at];
    return {};
  }
};

/// Operands that use every mantissa bit. Each row has its own range of exponents, low enough that no
/// sum overflows. Some rows are denormal, and in some every bit that may change flips at each step.
struct WriteFullOperands {
  Word* matrix;
  size_t rowWords;
  Format format;
  Word seed;
  bool denormals;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    const Word rowSeed = randomWord(seed, row);
    const Bits bits = bitsOf(rowSeed, denormals && row % 16 == 1);
    Word* const words = matrix + row * rowWords;
    const size_t count = rowWords;
    if (row % 8 == 2) {
      const Word first = inEveryElement(rowSeed & lowBits(format.bytes * 8)) ^ oddElements();
      const Word step = format.perWord() == 1 ? ~Word{0} : 0;
      for (size_t at = lanes.mine; at < count; at += lanes.count) {
        words[at] = ((first ^ (step * (at & 1U))) & bits.free) | bits.fixed;
      }
    } else {
      for (size_t at = lanes.mine; at < count; at += lanes.count) {
        words[at] = (randomWord(rowSeed, at) & bits.free) | bits.fixed;
      }
    }
    return {};
  }

  struct Bits {
    Word free;
    Word fixed;
  };

  BURNIN_PORTABLE Bits bitsOf(Word rowSeed, bool denormal) const {
    if (format.exponentBits == 0) return {~Word{0}, 0};
    const Word sign = Word{1} << (format.bytes * 8 - 1);
    if (denormal) return {inEveryElement(sign | lowBits(format.mantissaBits())), 0};
    const unsigned freeExponentBits = format.exponentBits > 4 ? 3 : 2;
    const Word rangesEachWay = format.exponentBits > 5 ? 4 : 1;
    const Word middleRange = Word{1} << (format.exponentBits - 1 - freeExponentBits);
    const Word range = middleRange - rangesEachWay + (rowSeed >> 32U) % (2 * rangesEachWay);
    const unsigned freeBits = format.mantissaBits() + freeExponentBits;
    return {inEveryElement(sign | lowBits(freeBits)), inEveryElement(range << freeBits)};
  }

  BURNIN_PORTABLE Word inEveryElement(Word element) const {
    return element * (~Word{0} / lowBits(format.bytes * 8));
  }

  BURNIN_PORTABLE Word oddElements() const {
    Word mask = 0;
    for (unsigned part = 1; part < format.perWord(); part += 2) {
      mask |= lowBits(format.bytes * 8) << (part * format.bytes * 8);
    }
    return mask;
  }
};

}  // namespace burnin::sdc
