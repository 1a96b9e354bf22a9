#include <gmock/gmock.h>

#include "bench/fleet/measured.hpp"

namespace burnin::fleet {
namespace {

const std::filesystem::path kOwnFleets = "tests/fixtures/samples/fleets";

TEST(FleetFiles, AreSplitByModelAndMeasurement) {
  const auto fleets = readFleets({kOwnFleets / "products.csv"});
  ASSERT_EQ(fleets.size(), 2);
  EXPECT_EQ(fleets[0].nodes.at("ash-1"), (MeasuredNode{{"0", {100, 102}}, {"1", {104, 98}}}));
  EXPECT_EQ(fleets[0].usualFigure(), 100);
  EXPECT_TRUE(fleets[1].higherIsWorse());
}

TEST(FleetFiles, GiveTheNoiseOfSteadyNodesOnly) {
  EXPECT_EQ(noiseOf(readFleets({kOwnFleets / "products.csv"})), (Noise{{1, 0.98}, {1, 1}}));
}

TEST(FleetFiles, GiveAPairThatDiedNoFigure) {
  const PairFigures expected{{{"ash-1", "ash-2"}, {{"bandwidth", 45.5}}},
                             {{"ash-1", "ash-3"}, {{"bandwidth", std::nullopt}}}};
  EXPECT_EQ(readPairs(kOwnFleets / "pairs.csv").at("M1"), expected);
}

TEST(FleetFiles, AreRefusedIfAbsentOrCutOff) {
  EXPECT_THROW(readFleets({kOwnFleets / "absent.csv"}), std::runtime_error);
  EXPECT_THROW(readFleets({kOwnFleets / "broken.csv"}), std::invalid_argument);
}

}  // namespace
}  // namespace burnin::fleet
