#pragma once

#include "workload-images/worker/sdc/kernels/bits.hpp"

/// A row job is a struct with `Tally operator()(size_t row, Lanes lanes) const`. A GPU gives each row to
/// the 32 lanes of a warp, and a CPU to a single lane.
namespace burnin::sdc {

struct Lanes {
  unsigned mine = 0;
  unsigned count = 1;
};

/// What lanes and rows add up. The sums wrap, so their order does not matter.
struct Tally {
  Word low = 0;
  Word high = 0;
  /// Values that are wrong on their own evidence.
  Word strays = 0;
  /// One of them.
  Word strayIndex = 0;
  Word strayBits = 0;

  BURNIN_PORTABLE void addStray(Word index, Word bits) {
    if (strays++ != 0) return;
    strayIndex = index;
    strayBits = bits;
  }

  void add(const Tally& other) {
    if (strays == 0) {
      strayIndex = other.strayIndex;
      strayBits = other.strayBits;
    }
    low += other.low;
    high += other.high;
    strays += other.strays;
  }
};

}  // namespace burnin::sdc
