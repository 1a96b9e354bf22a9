#pragma once

#include "workload-images/worker/sdc/kernels/row_job.hpp"

/// The row jobs that test memory and copies.
namespace burnin::sdc {

struct Pattern {
  enum class Kind { Random, Address, Checkerboard, WalkingBit, Solid };
  static constexpr size_t kRowWords = 2048;
  static constexpr size_t kRowBytes = kRowWords * sizeof(Word);

  Kind kind = Kind::Random;
  Word seed = 0;
  bool inverted = false;

  BURNIN_PORTABLE Word operator[](Word index) const { return inverted ? ~upright(index) : upright(index); }

  BURNIN_PORTABLE Word upright(Word index) const {
    if (kind == Kind::Random) return randomWord(seed, index);
    if (kind == Kind::Address) return index ^ seed;
    if (kind == Kind::Checkerboard) return Word{0x5555555555555555} << (index & 1U);
    if (kind == Kind::WalkingBit) return Word{1} << ((index + seed) % 64);
    return 0;
  }
};

/// Row 0 starts at `words[first]`, which is also its place in the pattern.
struct WritePattern {
  Word* words;
  size_t first;
  Pattern pattern;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    const Pattern local = pattern;
    const size_t start = first + row * Pattern::kRowWords;
    for (size_t at = start + lanes.mine; at < start + Pattern::kRowWords; at += lanes.count) {
      words[at] = local[at];
    }
    return {};
  }
};

struct ReadPattern {
  const Word* words;
  size_t first;
  Pattern pattern;

  BURNIN_PORTABLE Tally operator()(size_t row, Lanes lanes) const {
    const size_t start = first + row * Pattern::kRowWords;
    Tally tally;
    for (size_t at = start + lanes.mine; at < start + Pattern::kRowWords; at += lanes.count) {
      const Word word = words[at];
      if (word != pattern[at]) tally.addStray(at, word);
    }
    return tally;
  }
};

}  // namespace burnin::sdc
