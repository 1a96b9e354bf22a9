#pragma once

#include <span>

#include "workload-images/worker/sdc/kernels/format.hpp"

/// What injected faults do to the output of a product.
namespace burnin::sdc {

struct Victim {
  Output type;
  std::span<std::byte> output;
  /// What the memory held before the product was written.
  std::span<const std::byte> before;

  size_t size() const { return output.size() / bytesOf(type); }
  Word bitsAt(size_t index) const;
  void setBits(size_t index, Word bits) const;
  double valueAt(size_t index) const;
  void setValue(size_t index, double value) const;
};

using Damage = void(const Victim& victim, Word seed);

Damage flipOneBit;
/// In integers, all ones.
Damage writeNan;
/// 128 bytes keep their old content.
Damage loseAWrite;
Damage swapTwo;
/// Moves an amount from one element to another, so that the exact sum stays the same.
Damage addAndSubtract;
/// Flips a bit in every element whose leading digits make one pattern in 256.
Damage flipByValue;

}  // namespace burnin::sdc
