#include "workload-images/worker/sdc/damage.hpp"

#include <algorithm>
#include <cmath>

namespace burnin::sdc {
namespace {

// Bounds the search for elements that suit a damage.
constexpr Word kMostAttempts = 100000;

/// Offers random pairs of places until `damage` takes one.
template <typename DamagePair>
void atSomePair(const Victim& victim, Word seed, DamagePair damage) {
  for (Word attempt = 0; attempt < kMostAttempts; ++attempt) {
    if (damage(randomWord(seed, 2 * attempt) % victim.size(),
               randomWord(seed, 2 * attempt + 1) % victim.size())) {
      return;
    }
  }
}

unsigned widthOf(const Victim& victim) { return static_cast<unsigned>(8 * bytesOf(victim.type)); }

}  // namespace

Word Victim::bitsAt(size_t index) const {
  Word bits = 0;
  std::memcpy(&bits, &output[index * bytesOf(type)], bytesOf(type));
  return bits;
}

void Victim::setBits(size_t index, Word bits) const {
  std::memcpy(&output[index * bytesOf(type)], &bits, bytesOf(type));
}

double Victim::valueAt(size_t index) const {
  if (type == Output::Fp64) return bitsAs<double>(bitsAt(index));
  const auto bits = static_cast<uint32_t>(bitsAt(index));
  return type == Output::Fp32 ? double{bitsAs<float>(bits)} : bitsAs<int32_t>(bits);
}

void Victim::setValue(size_t index, double value) const {
  if (type == Output::Fp64) return setBits(index, bitsAs<Word>(value));
  if (type == Output::Fp32) return setBits(index, bitsAs<uint32_t>(static_cast<float>(value)));
  setBits(index, static_cast<Word>(static_cast<int64_t>(value)));
}

void flipOneBit(const Victim& victim, Word seed) {
  const size_t index = seed % victim.size();
  victim.setBits(index, victim.bitsAt(index) ^ (Word{1} << (mix(seed) % widthOf(victim))));
}

void writeNan(const Victim& victim, Word seed) { victim.setBits(seed % victim.size(), ~Word{0}); }

void loseAWrite(const Victim& victim, Word seed) {
  constexpr size_t kLineBytes = 128;
  const size_t offset = seed % (victim.output.size() / kLineBytes) * kLineBytes;
  std::ranges::copy(victim.before.subspan(offset, kLineBytes), &victim.output[offset]);
}

void swapTwo(const Victim& victim, Word seed) {
  atSomePair(victim, seed, [&](size_t first, size_t second) {
    if (victim.valueAt(first) == victim.valueAt(second)) return false;
    const Word bits = victim.bitsAt(first);
    victim.setBits(first, victim.bitsAt(second));
    victim.setBits(second, bits);
    return true;
  });
}

void addAndSubtract(const Victim& victim, Word seed) {
  atSomePair(victim, seed, [&](size_t first, size_t second) {
    const double x = victim.valueAt(first);
    const double y = victim.valueAt(second);
    // Two values of one binade and sign can each move toward the other without rounding.
    if (!(x > 0 && y > x && std::ilogb(x) == std::ilogb(y) && y - x >= 4)) return false;
    const double amount = std::exp2(std::ilogb(y - x) - 1);
    if (amount < std::ldexp(y, -20)) return false;
    victim.setValue(first, x + amount);
    victim.setValue(second, y - amount);
    return true;
  });
}

void flipByValue(const Victim& victim, Word seed) {
  for (size_t index = 0; index < victim.size(); ++index) {
    const Word leadingDigits = (bitsAs<Word>(victim.valueAt(index)) >> 44U) & lowBits(8);
    if (leadingDigits != seed % 256) continue;
    victim.setBits(index, victim.bitsAt(index) ^ (Word{1} << (mix(seed) % 20)));
  }
}

}  // namespace burnin::sdc
