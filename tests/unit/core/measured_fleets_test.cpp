#include <gmock/gmock.h>

#include <filesystem>

#include "bench/fleet/replays.hpp"
#include "bench/fleet/worlds.hpp"

namespace burnin::fleet {
namespace {

namespace fs = std::filesystem;

class MeasuredFleets : public ::testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(folder)) GTEST_SKIP() << folder << " is absent";
  }

  PairScore replayPairsOf(const std::string& model) const {
    const auto pairs = readPairs(folder / "h100-nccl-pairs.csv").at(model);
    std::set<std::string> measurements;
    for (const auto& [name, figure] : pairs.begin()->second) measurements.insert(name);
    return replayPairs(pairs, measurements);
  }

  fs::path folder = "../shared/fleets";
};

TEST_F(MeasuredFleets, A100sThatDropAreNamedAndSteadyOnesPass) {
  const auto score = replayProducts(readFleets({folder / "perlmutter-a100-gemm-1.csv"}), 16);
  EXPECT_GT(score.steadyNotPassed.of, 400);
  EXPECT_EQ(score.steadyNotPassed.hits, 0);
  EXPECT_LE(50 * score.steadyWarned.hits, score.steadyWarned.of);
  EXPECT_EQ(score.droppersNamed.of, 2);
  EXPECT_EQ(score.droppersNamed.hits, 2);
}

TEST_F(MeasuredFleets, TrainingNodesWithinTheLimitPassAndTheRestAreNamed) {
  const auto score = replayTraining(readFleets({folder / "tacc-training-step.csv"}));
  EXPECT_GT(score.withinLimitNotPassed.of, 300);
  EXPECT_EQ(score.withinLimitNotPassed.hits, 0);
  EXPECT_EQ(score.pastLimitNamed.hits, score.pastLimitNamed.of);
}

TEST_F(MeasuredFleets, AGoodFabricPassesAndABadOneIsAFinding) {
  EXPECT_EQ(replayPairsOf("H100-b").passed.hits, 10);
  const auto bad = replayPairsOf("H100-a");
  EXPECT_GT(bad.findings, 0);
  EXPECT_THAT(bad.tainted, ::testing::IsSubsetOf({"n20"}));
}

/// With noise of our own in the shape of the measured one, so that it needs no files.
class HardWorlds : public ::testing::TestWithParam<const char*> {};

TEST_P(HardWorlds, TaintNoHealthyNodeAndFindTheBadOnes) {
  Noise noise(40, {0.998, 1, 1.002});
  for (size_t i = 0; i < noise.size(); ++i) {
    for (auto& speed : noise[i]) speed *= i == 0 ? 0.96 : 0.98 + 0.001 * static_cast<double>(i);
  }
  const auto worlds = allWorlds(std::make_shared<Noise>(noise));
  const auto& settings = std::ranges::find(worlds, GetParam(), &NamedWorld::name)->settings;
  Score score;
  for (unsigned seed = 0; score.nodes < 300; ++seed) {
    const World world{seed, settings};
    score.add(world, runCampaign(world));
  }
  EXPECT_EQ(score.endless, 0);
  EXPECT_EQ(score.healthyBlamed.hits, 0);
  EXPECT_GT(score.persistentWarned.of, 3);
  EXPECT_EQ((settings.onlyLoss ? score.persistentWarned : score.persistentFound).hits,
            score.persistentFound.of);
}

INSTANTIATE_TEST_SUITE_P(Each, HardWorlds,
                         ::testing::Values("crashes", "dips", "faults-of-7", "capped", "batches-of-1",
                                           "two-classes", "hot-rack", "bad-switch"));

TEST(OneCrashOfALargeJob, IsClearedInThreeRunsForEachMember) { EXPECT_LE(runsToClearOneCrash(128, 128), 3); }

}  // namespace
}  // namespace burnin::fleet
