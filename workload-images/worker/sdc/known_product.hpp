#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace burnin::worker {

struct WrongElement {
  size_t column = 0;
  double expected = 0;
  double actual = 0;
};

struct Mismatch {
  size_t wrongRows = 0;
  size_t firstRow = 0;
  /// The first in that row. Absent when the row is right, and so the check itself miscomputed.
  std::optional<WrongElement> element;
};

/// Two matrices whose product has one right answer, bit for bit, and the means to verify it in O(n^2).
///
/// The operands are odd integers below 2^21 and the order is odd and below 2^10. Every partial sum
/// is thus exact in a double, in any order, and no result is zero, whose sign could differ.
/// The check is Freivalds': C r = A (B r) for random weights r, in exact 128-bit integers. It is
/// certain to catch one wrong element in a row, and misses several with a chance of 2^-59.
class KnownProduct {
 public:
  /// Throws std::invalid_argument unless `order` is odd and below 1024.
  KnownProduct(size_t order, uint64_t seed);

  /// Replaces the operands, reusing their memory.
  void draw(uint64_t seed);

  std::span<const double> a() const { return a_; }
  std::span<const double> b() const { return b_; }

  std::optional<Mismatch> check(std::span<const double> product) const;

 private:
  __extension__ using Wide = __int128;

  bool rowIsRight(size_t row, std::span<const double> values) const;
  std::optional<WrongElement> firstWrongElement(size_t row, std::span<const double> values) const;

  size_t order_;
  uint64_t seed_ = 0;
  std::vector<double> a_;
  std::vector<double> b_;
  std::vector<int64_t> weights_;
  std::vector<Wide> rowSums_;
};

}  // namespace burnin::worker
