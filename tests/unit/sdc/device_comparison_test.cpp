#include "workload-images/worker/sdc/device_comparison.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace burnin::sdc {
namespace {

Outcome hashing(Word fingerprint) { return {.fingerprint = fingerprint}; }

Outcome wrongAt(const char* place, bool consistent, bool widespread = false) {
  return {.corruption = Corruption{.place = place, .consistent = consistent, .widespread = widespread}};
}

/// A letter for each device: Wrong, Outvoted, No majority, Unreliable, or a dot.
std::string rulingsOn(const std::vector<Outcome>& outcomes, size_t absent = 0) {
  DeviceComparison comparison(outcomes.size() + absent, 1);
  for (size_t device = 0; device < outcomes.size(); ++device) comparison.add(device, {}, outcomes[device]);
  comparison.close();
  std::string letters(outcomes.size(), '.');
  for (const auto& ruling : comparison.rulings())
    letters[ruling.device] = "WONU"[static_cast<int>(ruling.kind)];
  return letters;
}

TEST(DeviceComparison, OnlyAStrictMajorityNamesACulprit) {
  EXPECT_EQ(rulingsOn({hashing(1)}), ".");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(1)}), "..");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(2)}), "NN");
  EXPECT_EQ(rulingsOn({hashing(2), hashing(1), hashing(1)}), "O..");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(2), hashing(1), hashing(2)}), "NNNN");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(2), hashing(1), hashing(3)}), "NNNN");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(2), hashing(1), hashing(3), hashing(1)}), ".O.O.");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(2), hashing(1)}, 5), ".O.");
}

TEST(DeviceComparison, ADeviceThatNeverRepeatsItselfIsBlamedOnlyIfMostOthersDo) {
  const Outcome unstable{.unstable = true};
  EXPECT_EQ(rulingsOn({unstable}), "N");
  EXPECT_EQ(rulingsOn({unstable, unstable, unstable}), "NNN");
  EXPECT_EQ(rulingsOn({unstable, hashing(1)}), "NN");
  EXPECT_EQ(rulingsOn({hashing(1), hashing(1), unstable}), "..O");
}

TEST(DeviceComparison, BlamesOnlyWhereALikeDeviceGotTheCaseRight) {
  const auto wrong = wrongAt("a", true);
  const auto oddRepeat = wrongAt("b", false);
  EXPECT_EQ(rulingsOn({wrong, {}}), "W.");
  EXPECT_EQ(rulingsOn({wrongAt("a", true, true), {}}), "W.");
  EXPECT_EQ(rulingsOn({oddRepeat, wrong, {}, {}}), "WW..");
  EXPECT_EQ(rulingsOn({wrong, wrongAt("b", true)}), "UU");
  EXPECT_EQ(rulingsOn({wrong}), "U");
  EXPECT_EQ(rulingsOn({oddRepeat}), "U");
  EXPECT_EQ(rulingsOn(std::vector(8, oddRepeat)), "UUUUUUUU");
  EXPECT_EQ(rulingsOn({wrong}, 7), "U");
  EXPECT_EQ(rulingsOn({wrong, {.refusal = "not supported"}}), "U.");
  EXPECT_EQ(rulingsOn({wrong, oddRepeat, wrong, {}}), "UUU.");
}

TEST(DeviceComparison, AnEarlierRightPassBearsOutOnlyAnErrorThatComesAndGoes) {
  for (const bool consistent : {false, true}) {
    DeviceComparison comparison(1, 2);
    comparison.add(0, {0, 0}, {});
    comparison.add(0, {0, 1}, wrongAt("of another kernel", consistent));
    comparison.add(0, {1, 0}, wrongAt("a", consistent));
    ASSERT_EQ(comparison.rulings().size(), 2);
    EXPECT_FALSE(comparison.rulings()[0].blames());
    EXPECT_EQ(comparison.rulings()[1].blames(), !consistent);
  }
}

TEST(DeviceComparison, WaitsForTheOthersToReachAWrongCase) {
  DeviceComparison comparison(2, 1);
  comparison.add(0, {0, 0}, {});
  EXPECT_FALSE(comparison.awaits({0, 0}));
  comparison.add(0, {1, 0}, wrongAt("a", false));
  EXPECT_TRUE(comparison.awaits({0, 0}));
  EXPECT_FALSE(comparison.awaits({2, 0}));
  EXPECT_TRUE(comparison.rulings().empty());
}

std::map<uint64_t, Word> fingerprintsOf(uint64_t orderSeed, uint64_t oddIteration) {
  constexpr size_t kKernels = 2;
  std::vector<size_t> turns(3 * kKernels * 9);
  for (size_t turn = 0; turn < turns.size(); ++turn) turns[turn] = turn % 3;
  std::ranges::shuffle(turns, std::mt19937_64(orderSeed));
  DeviceComparison comparison(3, kKernels);
  std::array<size_t, 3> done{};
  for (const size_t device : turns) {
    const size_t number = done.at(device)++;
    const Case at{number / kKernels, number % kKernels};
    comparison.add(device, at, hashing(at.iteration == oddIteration ? 1000 : number));
  }
  return comparison.fingerprints();
}

TEST(DeviceComparison, FingerprintsIgnoreThePaceOfDevicesAndKeepADifference) {
  const auto usual = fingerprintsOf(0, 99);
  ASSERT_EQ(usual.size(), 4);
  for (uint64_t seed = 1; seed < 50; ++seed) ASSERT_EQ(fingerprintsOf(seed, 99), usual);
  const auto odd = fingerprintsOf(0, 2);
  EXPECT_EQ(odd.at(2), usual.at(2));
  EXPECT_NE(odd.at(4), usual.at(4));
  EXPECT_NE(odd.at(8), usual.at(8));
}

}  // namespace
}  // namespace burnin::sdc
