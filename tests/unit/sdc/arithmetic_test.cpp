#include <gtest/gtest.h>

#include <random>
#include <set>

#include "tests/fixtures/cuda/arithmetic.hpp"
#include "workload-images/worker/sdc/checks/known_answer.hpp"
#include "workload-images/worker/sdc/cuda/sizing.hpp"
#include "workload-images/worker/sdc/kernels/on_host.hpp"
#include "workload-images/worker/sdc/model/heat.hpp"

namespace burnin::sdc {
namespace {

using enum Precision;

constexpr std::array kPrecisions{Fp64, Fp32, Tf32, Fp16, Bf16, Fp8, Int8};
// Those that the back ends use, the powers of two beside them, and a small one.
constexpr std::array<size_t, 9> kDepths{48, 2032, 4080, 4096, 16256, 65408, 130944, 131072, 131088};

double decode(const Format& format, Word bits) {
  if (format.exponentBits == 0) return static_cast<int8_t>(bits);
  return stand_in::decodeFloat(bits, static_cast<int>(format.exponentBits),
                               static_cast<int>(format.mantissaBits()));
}

Word elementOf(const Format& format, const std::vector<Word>& words, size_t index) {
  return (words[index / format.perWord()] >> (index % format.perWord() * format.bytes * 8)) &
         lowBits(format.bytes * 8);
}

TEST(Modular, ReducesAsDivisionDoes) {
  std::mt19937_64 random(1);
  const Wide prime = kPrime;
  std::vector<Wide> values{
      0, 1, -1, prime, -prime, prime * prime, prime - 1, Wide{1} << 126U, -(Wide{1} << 126U)};
  for (int count = 0; count < 10000; ++count) {
    values.push_back((Wide{static_cast<int64_t>(random())} * (Wide{1} << 64U) + random()) >>
                     (random() % 128));
  }
  for (const Wide value : values)
    ASSERT_EQ(reduce(value), static_cast<Word>((value % prime + prime) % prime));
}

TEST(Format, EncodesKnownValues) {
  EXPECT_EQ(encode(formatOf(Fp64), -3), 0xc008000000000000);
  EXPECT_EQ(encode(formatOf(Fp32), 2047), 0x44ffe000);
  EXPECT_EQ(encode(formatOf(Fp16), -5), 0xc500);
  EXPECT_EQ(encode(formatOf(Bf16), 3), 0x4040);
  EXPECT_EQ(encode(formatOf(Fp8), 7), 0x4e);
  EXPECT_EQ(encode(formatOf(Int8), -64), 0xc0);
}

TEST(Format, HoldsEveryOperandExactly) {
  for (const auto precision : kPrecisions) {
    const auto format = formatOf(precision);
    const int64_t largest = int64_t{1} << format.operandBits;
    for (int64_t below = 0; below <= std::min<int64_t>(largest, 2048); ++below) {
      for (const int64_t value : {largest - below, below - largest}) {
        ASSERT_EQ(decode(format, encode(format, value)), static_cast<double>(value));
      }
    }
  }
}

TEST(KnownOperands, NoOrderOfSummingCanLeaveTheExactRange) {
  for (const auto precision : kPrecisions) {
    const auto format = formatOf(precision);
    for (const size_t depth : kDepths) {
      for (Word seed = 0; seed < 200; ++seed) {
        const auto [a, b] = KnownOperands(format, depth, seed);
        const Word terms = (depth + a.stride - 1) / a.stride;
        ASSERT_LE(terms << (a.bits + b.bits), Word{1} << format.sumBits) << depth;
        ASSERT_LE(std::max(a.bits, b.bits), format.operandBits);
      }
    }
  }
}

TEST(KnownOperands, ReachTheMultipliersLowestBitsAtAGpusDepth) {
  for (const auto precision : {Tf32, Fp16, Bf16, Fp8, Int8}) {
    unsigned widestA = 0;
    unsigned widestB = 0;
    for (Word seed = 0; seed < 200; ++seed) {
      const auto [a, b] = KnownOperands(formatOf(precision), 130944, seed);
      widestA = std::max(widestA, a.bits);
      widestB = std::max(widestB, b.bits);
    }
    EXPECT_EQ(std::min(widestA, widestB), formatOf(precision).operandBits);
  }
}

TEST(KnownOperands, StayExactInFp8sNarrowAccumulatorEvenWithAllSignsAlike) {
  constexpr size_t kDepth = 130944;
  for (Word seed = 0; seed < 16; ++seed) {
    const auto [a, b] = KnownOperands(formatOf(Fp8), kDepth, seed);
    double narrow = 0;
    int64_t exact = 0;
    for (size_t k = 0; k < kDepth; ++k) {
      const int64_t term = std::abs(a[k] * b[k]);
      exact += term;
      narrow = stand_in::addTruncating(narrow, static_cast<double>(term), 13);
    }
    EXPECT_GT(exact, 256);
    EXPECT_EQ(narrow, static_cast<double>(exact));
  }
}

class KnownFp64 : public testing::Test {
 protected:
  KnownFp64() {
    const auto [a, b] = KnownOperands(format_, shape_.depth, 5);
    for (size_t index = 0; index < shape_.elements(); ++index) {
      int64_t sum = 0;
      for (size_t k = 0; k < shape_.depth; ++k)
        sum += a[index / shape_.columns + k] * b[index % shape_.columns + k];
      output_.push_back(static_cast<double>(sum));
    }
  }

  bool passes() const {
    const auto* weights = answer_.weights().data();
    const WeighOutputs job{output_.data(), shape_.rows, shape_.columns,
                           format_,        weights,     weights + shape_.rows};
    const auto tally = runOnHost(job, 0, shape_.rows);
    return tally.strays == 0 && reduce(tally.low + (Wide{tally.high} << 32U)) == answer_.residue();
  }

  Format format_ = formatOf(Fp64);
  Shape shape_{5, 6, 48};
  KnownAnswer answer_{format_, shape_, 5};
  std::vector<double> output_;
};

TEST_F(KnownFp64, PassesTheRightOutputAndNoneWithAFlippedBit) {
  ASSERT_TRUE(passes());
  for (auto& element : output_) {
    const double right = element;
    for (unsigned bit = 0; bit < 64; ++bit) {
      element = bitsAs<double>(bitsAs<Word>(right) ^ (Word{1} << bit));
      ASSERT_FALSE(passes()) << bit;
    }
    element = right;
  }
}

TEST_F(KnownFp64, CatchesErrorsThatCancelInEveryRowAndColumn) {
  output_[0] += 1;
  output_[1] -= 1;
  output_[shape_.columns] -= 1;
  output_[shape_.columns + 1] += 1;
  EXPECT_FALSE(passes());
}

TEST(HashOutputs, DependsOnPlacesAndSeesWhatIsNoResult) {
  const auto tallyOf = [](std::vector<Word> words, Output output) {
    return runOnHost(HashOutputs{words.data(), 2, 2, output}, 0, 2);
  };
  std::vector<Word> words{1, 2, 3, 4};
  std::set<Word> hashes;
  do {
    hashes.insert(tallyOf(words, Output::Fp64).low);
  } while (std::ranges::next_permutation(words).found);
  EXPECT_EQ(hashes.size(), 24);

  EXPECT_EQ(tallyOf({0, kPoison, bitsAs<Word>(-HUGE_VAL), bitsAs<Word>(1e300)}, Output::Fp64).strays, 2);
  EXPECT_EQ(tallyOf({0, 0, 0xffc0000000000000, 0}, Output::Fp32).strayIndex, 5);
  EXPECT_EQ(tallyOf({~Word{0}, 0x7f7f7f7f, 0, 0}, Output::Int32).strays, 1);
}

TEST(FullOperands, UseEveryBitAndCannotOverflow) {
  constexpr size_t kRows = 128;
  constexpr size_t kRowWords = 16;
  for (const auto precision : kPrecisions) {
    const auto format = formatOf(precision);
    std::vector<Word> words(kRows * kRowWords);
    runOnHost(WriteFullOperands{words.data(), kRowWords, format, 3, true}, 0, kRows);
    Word ones = 0;
    Word zeros = 0;
    size_t denormals = 0;
    for (size_t index = 0; index < words.size() * format.perWord(); ++index) {
      const Word bits = elementOf(format, words, index);
      ones |= bits;
      zeros |= ~bits;
      denormals += (bits >> format.mantissaBits() & lowBits(format.exponentBits)) == 0 ? 1 : 0;
      ASSERT_LE(std::abs(decode(format, bits)),
                format.exponentBits > 5 ? 0x1p34 : (format.bytes == 2 ? 512 : 128));
    }
    EXPECT_EQ(ones & zeros, lowBits(format.bytes * 8));
    EXPECT_GT(denormals, 0);

    const size_t toggling = 2 * kRowWords * format.perWord();
    const Word flipped = elementOf(format, words, toggling) ^ elementOf(format, words, toggling + 1);
    EXPECT_EQ(flipped & lowBits(format.mantissaBits()), lowBits(format.mantissaBits()));
  }
}

TEST(Probes, MakeNoNanWhoseBitsAGpuMayChoose) {
  for (Word index = 0; index < 100000; ++index) {
    const Word random = randomWord(1, index);
    for (const double operand : {double{floatFrom(random)}, doubleFrom(random)}) {
      ASSERT_TRUE(std::abs(operand) >= 0x1p-7 && std::abs(operand) < 0x1p9) << operand;
    }
  }
}

TEST(Probes, ExchangeAmongAllLanesAndShufflesStayInTheirWarp) {
  for (unsigned step = 0; step < 50; ++step) {
    std::set<unsigned> shuffled;
    std::set<unsigned> shared;
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
      const unsigned source = sourceOf({Probe::Shuffle, 9}, lane, step);
      ASSERT_EQ(source / kWarpLanes, lane / kWarpLanes);
      shuffled.insert(source);
      shared.insert(sourceOf({Probe::SharedMemory, 9}, lane, step));
    }
    ASSERT_EQ(shuffled.size(), kBlockLanes);
    ASSERT_EQ(shared, shuffled);
  }
}

TEST(Load, HeatsForMostOfADefaultRunInUnbrokenPhasesOfOverAMinute) {
  std::map<size_t, std::vector<int>> phases;
  for (int second = 0; second < 600; ++second) {
    const auto turn = turnAt(Load::Mixed, Seconds{600}, Seconds{second + 0.5});
    if (turn.heatPhase && !turn.pulsed) phases[*turn.heatPhase].push_back(second);
  }
  ASSERT_EQ(phases.size(), 5);
  for (const auto& [phase, seconds] : phases) {
    EXPECT_EQ(seconds.size(), 72);
    EXPECT_EQ(seconds.back() - seconds.front(), 71);
  }
  EXPECT_EQ(turnAt(Load::Mixed, Seconds{10}, Seconds{5}).heatPhase, 0);
}

TEST(Load, ProductsThatAllReachThePowerLimitTakeTurnsAndACoolerOneGetsNone) {
  const std::map<size_t, double> power{{3, 0.99}, {5, 0.8}, {7, 1}};
  HeatChoice choice({3, 5, 7});
  for (const auto& [kernel, share] : power) {
    // The meter still shows the kernel before.
    choice.add(Seconds{1}, 2);
    ASSERT_EQ(choice.kernelFor(0), kernel);
    choice.add(Seconds{1}, share);
  }
  EXPECT_EQ((std::array{choice.kernelFor(0), choice.kernelFor(1), choice.kernelFor(2)}),
            (std::array<size_t, 3>{3, 7, 3}));
}

TEST(Load, NoProductOfASmallGpuTakesMuchLongerThanATurn) {
  struct Model {
    GpuSize size;
    double fp64Tflops, fp32Tflops;
  };
  // An H100, an L40S, an L4, a T4 and a B300, with their makers' figures.
  for (const auto& [size, fp64, fp32] :
       {Model{{132, 2}, 67, 67}, Model{{142, 64}, 1.4, 91}, Model{{58, 64}, 0.47, 30},
        Model{{40, 32}, 0.25, 8.1}, Model{{148, 64}, 1.25, 75}}) {
    for (const auto& [precision, tflops] : {std::pair{Precision::Fp64, fp64}, {Precision::Fp32, fp32}}) {
      const auto shape = sizeOf(precision, size);
      EXPECT_LT(3 * shape.operations() / (tflops * 1e12), kSteadySlice.count()) << size.units;
    }
  }
  EXPECT_EQ(depthOf(Precision::Fp64, {132, 2}), 16256);
}

TEST(Load, PulsesAtTheEndOfEachCycle) {
  const auto at = [](Load load, double elapsed) { return turnAt(load, Seconds{600}, Seconds{elapsed}); };
  EXPECT_FALSE(at(Load::Mixed, 101).pulsed);
  EXPECT_TRUE(at(Load::Mixed, 103).pulsed);
  EXPECT_FALSE(at(Load::Mixed, 121).pulsed);
  EXPECT_FALSE(at(Load::Steady, 103).pulsed);
  EXPECT_TRUE(turnAt(Load::Mixed, Seconds{4}, Seconds{3.5}).pulsed);

  // Whenever devices ask in a pause, they start together; in a pulse, they stop together.
  EXPECT_NEAR(at(Load::Pulsed, 5.3).wait.count(), 0.2, 1e-9);
  EXPECT_NEAR(at(Load::Pulsed, 5.45).wait.count(), 0.05, 1e-9);
  EXPECT_EQ(at(Load::Pulsed, 5.1).wait.count(), 0);
  EXPECT_NEAR(at(Load::Pulsed, 5.1).slice.count(), 0.15, 1e-9);
}

}  // namespace
}  // namespace burnin::sdc
