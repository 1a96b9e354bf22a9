#include "workload-images/worker/sdc/known_product.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <bit>
#include <cmath>
#include <limits>

#include "tests/unit/worker/plain_device.hpp"

namespace burnin::worker {
namespace {

constexpr size_t kOrder = 7;

std::vector<double> productOf(const KnownProduct& known, size_t order = kOrder) {
  std::vector<double> product(order * order);
  multiplyPlainly(order, known.a(), known.b(), product);
  return product;
}

TEST(KnownProduct, RaisesNoFalseAlarm) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const auto order = 2 * *rc::gen::inRange<size_t>(0, 20) + 1;
    const KnownProduct known(order, seed);
    RC_ASSERT(!known.check(productOf(known, order)));
  }));
}

TEST(KnownProduct, KeepsEverySumExactAtTheLargestOrder) {
  constexpr size_t kLargest = 1023;
  const KnownProduct known(kLargest, 1);
  const auto largestIn = [](std::span<const double> matrix) {
    return std::abs(std::ranges::max(matrix, {}, [](double value) { return std::abs(value); }));
  };
  EXPECT_LT(largestIn(known.a()) * largestIn(known.b()) * kLargest, 0x1p52);
  EXPECT_TRUE(
      std::ranges::all_of(known.a(), [](double value) { return std::abs(std::fmod(value, 2)) == 1; }));
  EXPECT_THROW(KnownProduct(kLargest + 2, 1), std::invalid_argument);
  EXPECT_THROW(KnownProduct(8, 1), std::invalid_argument);
}

TEST(KnownProduct, CatchesAndLocatesAFlipOfEveryBitOfEveryOutput) {
  const KnownProduct known(kOrder, 42);
  const auto right = productOf(known);
  for (size_t index = 0; index < right.size(); ++index) {
    for (unsigned bit = 0; bit < 64; ++bit) {
      auto product = right;
      product[index] = std::bit_cast<double>(std::bit_cast<uint64_t>(right[index]) ^ (uint64_t{1} << bit));
      const auto mismatch = known.check(product);
      ASSERT_TRUE(mismatch && mismatch->element) << index << " bit " << bit;
      EXPECT_EQ(mismatch->firstRow * kOrder + mismatch->element->column, index);
      EXPECT_EQ(mismatch->element->expected, right[index]);
      EXPECT_EQ(mismatch->wrongRows, 1);
    }
  }
}

TEST(KnownProduct, CatchesValuesThatAreNoIntegers) {
  using Limits = std::numeric_limits<double>;
  const KnownProduct known(kOrder, 42);
  for (const double value :
       {Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), Limits::denorm_min(), -0.0, 0x1p64}) {
    auto product = productOf(known);
    product.back() = value;
    EXPECT_TRUE(known.check(product)) << value;
  }
}

TEST(KnownProduct, CatchesErrorsThatAPlainSumWouldMiss) {
  EXPECT_TRUE(rc::check([](uint64_t seed) {
    const KnownProduct known(kOrder, seed);
    const auto other = *rc::gen::inRange<size_t>(1, kOrder * kOrder);
    auto swapped = productOf(known);
    auto cancelling = swapped;
    std::swap(swapped[0], swapped[other]);
    cancelling[0] += 2;
    cancelling[other] -= 2;
    RC_ASSERT(known.check(swapped).has_value());
    RC_ASSERT(known.check(cancelling).has_value());
  }));
}

TEST(KnownProduct, RejectsTheAnswerToThePreviousSeed) {
  KnownProduct known(kOrder, 1);
  const auto stale = productOf(known);
  known.draw(2);
  EXPECT_EQ(known.check(stale).value().wrongRows, kOrder);
}

}  // namespace
}  // namespace burnin::worker
