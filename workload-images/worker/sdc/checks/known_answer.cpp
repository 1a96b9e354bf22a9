#include "workload-images/worker/sdc/checks/known_answer.hpp"

#include <algorithm>
#include <bit>

namespace burnin::sdc {
namespace {

constexpr int kLeastProductBits = 3;
// Even the widest products leave room for a sum of 2^4 of them.
constexpr int kLeastTermBits = 4;

enum Stream : Word { WidthStream, SplitStream, AStream, BStream, RowStream, ColumnStream };

int between(int least, int most, Word random) {
  return least + static_cast<int>(random % (most - least + 1));
}

std::vector<int64_t> valuesOf(const Sequence& sequence, size_t count) {
  std::vector<int64_t> values(count);
  for (size_t at = 0; at < count; ++at) values[at] = sequence[at];
  return values;
}

/// Appends `count` powers of a random residue, from its zeroth on. None is zero.
void appendPowers(std::vector<Word>& powers, Word random, size_t count) {
  const Word base = 2 + random % (kPrime - 2);
  for (Word power = 1; count > 0; --count, power = times(power, base)) powers.push_back(power);
}

/// For each k below `depth`, the sum over i of powers[i] * values[i * shift + k].
std::vector<Word> weighRows(const std::vector<int64_t>& values, std::span<const Word> powers, size_t shift,
                            size_t depth) {
  const Word base = powers[1];
  const Word pastTheLast = times(powers.back(), base);
  const size_t window = powers.size() * shift;
  std::vector<Word> toTheEnd(depth + window);
  for (size_t at = values.size(); at-- > 0;) {
    toTheEnd[at] = reduce(wideProduct(static_cast<int64_t>(base), toTheEnd[at + shift]) + values[at]);
  }
  std::vector<Word> sums(depth);
  for (size_t k = 0; k < depth; ++k) {
    sums[k] = reduce(toTheEnd[k] - wideProduct(static_cast<int64_t>(pastTheLast), toTheEnd[k + window]));
  }
  return sums;
}

}  // namespace

KnownOperands::KnownOperands(const Format& format, size_t depth, Word seed) {
  const auto widest = static_cast<int>(format.operandBits);
  const int forEachTerm = static_cast<int>(format.sumBits) - static_cast<int>(std::bit_width(depth - 1));
  // Wider products are paid for with zeros in A. Half the seeds make them as dense as can be; the others
  // take the multipliers' low bits in turn.
  const int densest = std::clamp(forEachTerm, kLeastProductBits, 2 * widest);
  const int sparsest = std::clamp(static_cast<int>(format.sumBits) - kLeastTermBits, densest, 2 * widest);
  const Word width = randomWord(seed, WidthStream);
  const int productBits = width % 2 == 0 ? densest : between(densest, sparsest, width / 2);
  const auto aBits = static_cast<unsigned>(between(
      std::max(0, productBits - widest), std::min(widest, productBits), randomWord(seed, SplitStream)));
  a = {randomWord(seed, AStream), aBits,
       Word{1} << static_cast<unsigned>(std::max(0, productBits - forEachTerm))};
  b = {randomWord(seed, BStream), productBits - aBits};
}

KnownAnswer::KnownAnswer(const Format& format, const Shape& shape, Word seed)
    : depth_(shape.depth), shift_(format.perWord()) {
  const KnownOperands operands(format, depth_, seed);
  a_ = valuesOf(operands.a, depth_ + (shape.rows - 1) * shift_);
  b_ = valuesOf(operands.b, depth_ + (shape.columns - 1) * shift_);
  appendPowers(weights_, randomWord(seed, RowStream), shape.rows);
  appendPowers(weights_, randomWord(seed, ColumnStream), shape.columns);

  const auto weightedA = weighRows(a_, std::span{weights_}.first(shape.rows), shift_, depth_);
  weightedB_ = weighRows(b_, std::span{weights_}.last(shape.columns), shift_, depth_);
  Wide sum = 0;
  for (size_t k = 0; k < depth_; ++k) sum += times(weightedA[k], weightedB_[k]);
  residue_ = reduce(sum);
}

Word KnownAnswer::residueOfRow(size_t row) const {
  Wide sum = 0;
  for (size_t k = 0; k < depth_; ++k) sum += wideProduct(a_[row * shift_ + k], weightedB_[k]);
  return reduce(sum);
}

int64_t KnownAnswer::element(size_t row, size_t column) const {
  int64_t sum = 0;
  for (size_t k = 0; k < depth_; ++k) sum += a_[row * shift_ + k] * b_[column * shift_ + k];
  return sum;
}

}  // namespace burnin::sdc
