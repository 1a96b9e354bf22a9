#pragma once

#include <vector>

#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

/// The operands of a known product. The magnitudes of any output's terms add up to at most
/// 2^format.sumBits, so every partial sum is exact, however the device orders or splits them.
struct KnownOperands {
  KnownOperands(const Format& format, size_t depth, Word seed);

  Sequence a;
  Sequence b;
};

/// The host's side of a known product. It shares no arithmetic with the device's product, and never
/// reads the device's operands.
///
/// Freivalds' check: with weights l and r, l·(A·Bᵀ)·r equals (l·A)·(Bᵀ·r). The weights are the powers of
/// two random residues, so l·A is a rolling sum over A's sequence, and takes linear time.
class KnownAnswer {
 public:
  KnownAnswer(const Format& format, const Shape& shape, Word seed);

  /// The rows' weights and then the columns'.
  const std::vector<Word>& weights() const { return weights_; }
  /// What WeighOutputs must give for a right output.
  Word residue() const { return residue_; }

  /// The sum of a right row's elements times the columns' weights.
  Word residueOfRow(size_t row) const;
  int64_t element(size_t row, size_t column) const;

 private:
  size_t depth_;
  size_t shift_;
  std::vector<int64_t> a_;
  std::vector<int64_t> b_;
  std::vector<Word> weights_;
  std::vector<Word> weightedB_;
  Word residue_ = 0;
};

}  // namespace burnin::sdc
