#include "workload-images/worker/sdc/known_product.hpp"

#include <cmath>
#include <random>
#include <stdexcept>

namespace burnin::worker {
namespace {

constexpr size_t kOrderLimit = 1024;
constexpr double kResultLimit = 0x1p52;

int64_t drawOperand(std::mt19937_64& random) { return (static_cast<int64_t>(random()) >> 42) | 1; }

// Below 2^60, so that a row's weighted sum stays below 2^122; odd, so that none is zero.
int64_t drawWeight(std::mt19937_64& random) { return static_cast<int64_t>(random() >> 4U) | 1; }

}  // namespace

KnownProduct::KnownProduct(size_t order, uint64_t seed) : order_(order) {
  if (order % 2 == 0 || order >= kOrderLimit) throw std::invalid_argument("the order must be odd and < 1024");
  a_.resize(order * order);
  b_.resize(order * order);
  weights_.resize(order);
  rowSums_.resize(order);
  draw(seed);
}

// The sums come from the generator and not from the stored operands, so damage to those shows too.
void KnownProduct::draw(uint64_t seed) {
  seed_ = seed;
  std::mt19937_64 random(seed);
  const auto fill = [&](std::vector<double>& matrix, const auto& weights, std::vector<Wide>& sums) {
    for (size_t row = 0; row < order_; ++row) {
      Wide sum = 0;
      for (size_t column = 0; column < order_; ++column) {
        const auto operand = drawOperand(random);
        matrix[row * order_ + column] = static_cast<double>(operand);
        sum += Wide{operand} * weights[column];
      }
      sums[row] = sum;
    }
  };
  for (auto& weight : weights_) weight = drawWeight(random);
  std::vector<Wide> weightedB(order_);
  fill(b_, weights_, weightedB);
  fill(a_, weightedB, rowSums_);
}

std::optional<Mismatch> KnownProduct::check(std::span<const double> product) const {
  std::optional<Mismatch> mismatch;
  for (size_t row = 0; row < order_; ++row) {
    const auto values = product.subspan(row * order_, order_);
    if (rowIsRight(row, values)) continue;
    if (!mismatch) mismatch = Mismatch{.firstRow = row, .element = firstWrongElement(row, values)};
    ++mismatch->wrongRows;
  }
  return mismatch;
}

bool KnownProduct::rowIsRight(size_t row, std::span<const double> values) const {
  Wide sum = 0;
  for (size_t column = 0; column < order_; ++column) {
    const double value = values[column];
    // Converting would hide a NaN, a huge value or a flipped bit below the units.
    if (std::isnan(value) || std::abs(value) >= kResultLimit) return false;
    const auto whole = static_cast<int64_t>(value);
    if (static_cast<double>(whole) != value) return false;
    sum += Wide{whole} * weights_[column];
  }
  return sum == rowSums_[row];
}

std::optional<WrongElement> KnownProduct::firstWrongElement(size_t row,
                                                            std::span<const double> values) const {
  const KnownProduct intact(order_, seed_);
  for (size_t column = 0; column < order_; ++column) {
    int64_t sum = 0;
    for (size_t k = 0; k < order_; ++k) {
      sum += static_cast<int64_t>(intact.a_[row * order_ + k]) *
             static_cast<int64_t>(intact.b_[k * order_ + column]);
    }
    const auto expected = static_cast<double>(sum);
    if (values[column] != expected) return WrongElement{column, expected, values[column]};
  }
  return std::nullopt;
}

}  // namespace burnin::worker
