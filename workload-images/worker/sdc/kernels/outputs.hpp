#pragma once

#include "workload-images/worker/sdc/kernels/format.hpp"
#include "workload-images/worker/sdc/kernels/modular.hpp"
#include "workload-images/worker/sdc/kernels/row_job.hpp"

/// The row jobs that read the outputs of products. Several outputs lie one after another.
namespace burnin::sdc {

/// Outputs are filled with this byte first. In every type it makes a value beyond any right one.
inline constexpr int kPoisonByte = 0x7f;
inline constexpr Word kPoison = 0x7f7f7f7f7f7f7f7f;

/// Whether `value` is a whole number within ±limit. A NaN is not.
template <typename Number, typename Whole>
BURNIN_PORTABLE bool asWhole(Number value, Number limit, Whole& whole) {
  if (!(value >= -limit && value <= limit)) return false;
  whole = static_cast<Whole>(value);
  return static_cast<Number>(whole) == value;
}

/// The sum of rowWeights[i] * output[i][j] * columnWeights[j] modulo kPrime, as `low + 2^32 * high`.
struct WeighOutputs {
  /// With more, a row's sum could overflow.
  static constexpr size_t kMostColumns = 8192;

  const void* outputs;
  size_t rows;
  size_t columns;
  Format format;
  const Word* rowWeights;
  const Word* columnWeights;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    if (format.output == Output::Fp64) return weigh<double, int64_t>(row, lanes);
    if (format.output == Output::Fp32) return weigh<float, int32_t>(row, lanes);
    return weigh<int32_t, int32_t>(row, lanes);
  }

  template <typename Number, typename Whole>
  BURNIN_PORTABLE Tally weigh(size_t row, Lanes lanes) const {
    const Number* values = static_cast<const Number*>(outputs) + row * columns;
    const auto limit = static_cast<Number>(Word{1} << format.sumBits);
    Wide sum = 0;
    Word strays = 0;
    for (size_t column = lanes.mine; column < columns; column += lanes.count) {
      Whole whole = 0;
      strays += asWhole(values[column], limit, whole) ? 0 : 1;
      sum += wideProduct(whole, columnWeights[column]);
    }
    const Word residue = times(reduce(sum), rowWeights[row % rows]);
    return {residue & lowBits(32), residue >> 32U, strays};
  }
};

/// A hash of each output's bits and their places, in `low`. Poison, infinities and NaNs are strays.
struct HashOutputs {
  const Word* outputs;
  size_t rows;
  size_t rowWords;
  Output output;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    const Word* words = outputs + row * rowWords;
    const size_t first = row % rows * rowWords;
    Tally tally;
    for (size_t at = lanes.mine; at < rowWords; at += lanes.count) {
      const Word word = words[at];
      tally.low += randomWord(word, first + at);
      if (output == Output::Fp64) {
        if (isStray(word)) tally.addStray(first + at, word);
      } else if (isStray(word & lowBits(32))) {
        tally.addStray(2 * (first + at), word & lowBits(32));
      } else if (isStray(word >> 32U)) {
        tally.addStray(2 * (first + at) + 1, word >> 32U);
      }
    }
    return tally;
  }

  BURNIN_PORTABLE bool isStray(Word element) const {
    if (output == Output::Fp64) return (element << 1U) >= (kPoison << 1U);
    const auto narrow = static_cast<uint32_t>(element);
    const auto poison = static_cast<uint32_t>(kPoison);
    return output == Output::Fp32 ? (narrow << 1U) >= (poison << 1U) : narrow == poison;
  }
};

}  // namespace burnin::sdc
