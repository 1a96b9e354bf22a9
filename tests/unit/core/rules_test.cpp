#include <gmock/gmock.h>

#include "core/campaign/rules/common_cause.hpp"
#include "core/campaign/rules/crash_rate.hpp"
#include "core/campaign/rules/majority.hpp"
#include "core/campaign/rules/speed.hpp"

namespace burnin::testing {
namespace {

using ::testing::ElementsAre;
using Values = std::vector<double>;

const Baseline kSteadyFleet{.usual = 100, .spread = 0.005, .nodes = 64};

Baseline baselineOfRuns(const std::vector<Values>& nodes, bool higherIsWorse = false) {
  return baselineOf({nodes.begin(), nodes.end()}, higherIsWorse);
}

TEST(Rules, TheBaselineCountsEachNodeOnceAndHalfOfAFleetCannotLowerIt) {
  EXPECT_EQ(baselineOfRuns({{100}, {101}, {70, 70, 70, 70, 70}}).usual, 100);
  EXPECT_EQ(baselineOfRuns({{70}, {71}, {100}, {101}}).usual, 100);
  EXPECT_EQ(baselineOfRuns({{70}, {71}, {100}, {101}}, true).usual, 71);
  EXPECT_NEAR(baselineOfRuns({{98}, {99}, {100}, {101}, {102}}).spread, 0.0148, 1e-4);
}

TEST(Rules, AGroupsBaselineComesFromTheFasterHalf) {
  const std::vector<Values> runs{{100}, {100}, {100}, {100}, {100}, {60}, {60}, {60}, {60}};
  EXPECT_EQ(groupBaselineOf({runs.begin(), runs.end()}, false).usual, 100);
}

TEST(Rules, SpeedAgainstPeers) {
  const auto sandwiched = [](double value) {
    Values values(kWindow, 100);
    values[1] = value;
    return values;
  };
  for (const auto& [values, expected] :
       std::vector<std::pair<Values, Speed>>{{{96}, Speed::Fine},
                                             {{120}, Speed::Fine},
                                             {{80}, Speed::Repeat},
                                             {{80, 80}, Speed::Off},
                                             {{94, 94}, Speed::Repeat},
                                             {Values(10, 94), Speed::Off},
                                             {{94, 100, 100}, Speed::Fine},
                                             {{90, 100, 90, 100, 90, 100}, Speed::Repeat},
                                             {{90, 100, 90, 100, 90, 100, 90}, Speed::Off},
                                             {sandwiched(90), Speed::OffAtTimes}}) {
    EXPECT_EQ(speedAgainstPeers(values, kSteadyFleet, 0.05), expected) << ::testing::PrintToString(values);
  }
}

TEST(Rules, FewOrNoisyPeersTakeMoreRunsToFailANode) {
  const Values twice{90, 90};
  EXPECT_EQ(speedAgainstPeers(twice, kSteadyFleet, 0.05), Speed::Off);
  EXPECT_EQ(speedAgainstPeers(twice, {.usual = 100, .spread = 0.005, .nodes = 5}, 0.05), Speed::Repeat);
  EXPECT_EQ(speedAgainstPeers(twice, {.usual = 100, .spread = 0.03, .nodes = 64}, 0.05), Speed::Repeat);
}

TEST(Rules, SpeedAgainstAFloor) {
  EXPECT_EQ(speedAgainstBound(0, 5), Speed::Fine);
  EXPECT_EQ(speedAgainstBound(1, 1), Speed::Repeat);
  EXPECT_EQ(speedAgainstBound(2, 3), Speed::Off);
  EXPECT_EQ(speedAgainstBound(2, 4), Speed::Repeat);
  EXPECT_EQ(speedAgainstBound(4, 15), Speed::Off);
  EXPECT_EQ(speedAgainstBound(1, 13), Speed::OffAtTimes);
}

TEST(Rules, AGroupAmongFewHasToTrailFurther) {
  EXPECT_TRUE(isGroupBehind(94, kSteadyFleet, 0.05, 2, false));
  EXPECT_FALSE(isGroupBehind(94, kSteadyFleet, 0.05, 8, false));
  EXPECT_TRUE(isGroupBehind(91, kSteadyFleet, 0.05, 8, false));
}

/// Each voter has a hash at step 1, 2 and so on.
std::vector<Agreement> agreementsOf(const std::vector<std::vector<uint64_t>>& voters,
                                    size_t outstanding = 0) {
  std::vector<HashesByStep> all(voters.size());
  std::vector<const HashesByStep*> pointers;
  for (size_t i = 0; i < voters.size(); ++i) {
    for (const auto hash : voters[i]) all[i].emplace_back(all[i].size() + 1, hash);
    pointers.push_back(&all[i]);
  }
  std::vector<Agreement> agreements;
  for (const auto& ruling : findMajority(pointers, outstanding)) agreements.push_back(ruling.agreement);
  return agreements;
}

TEST(Rules, Majority) {
  using enum Agreement;
  EXPECT_THAT(agreementsOf({{7}}), ElementsAre(NoPeers));
  EXPECT_THAT(agreementsOf({{7}, {8}}), ElementsAre(NoMajority, NoMajority));
  EXPECT_THAT(agreementsOf({{7}, {8}, {7}}), ElementsAre(Agreed, Outvoted, Agreed));
  EXPECT_THAT(agreementsOf({{7}, {8}, {7}}, 1), ElementsAre(Pending, Pending, Pending));
  EXPECT_THAT(agreementsOf({{7}, {7}, {7}}, 2), ElementsAre(Agreed, Agreed, Agreed));
  // Two that went wrong at the first step cannot outvote the one that reached the second.
  EXPECT_THAT(agreementsOf({{7, 1}, {7}, {7}, {8, 2}, {9, 2}}),
              ElementsAre(Agreed, Agreed, Agreed, Outvoted, Outvoted));
}

TEST(Rules, CrashRate) {
  const PeerCounts steady{.finishers = 10, .runs = {.passes = 50}};
  const PeerCounts flaky{.finishers = 10, .runs = {.passes = 45, .crashes = 5}};
  EXPECT_EQ(ruleOnCrashes({.crashes = 2}, steady), CrashRuling::Fail);
  EXPECT_EQ(ruleOnCrashes({.crashes = 2}, flaky), CrashRuling::Repeat);
  EXPECT_EQ(ruleOnCrashes({.crashes = 6}, flaky), CrashRuling::Fail);
  EXPECT_EQ(ruleOnCrashes({.passes = 20, .crashes = 8}, flaky), CrashRuling::GiveUp);
  EXPECT_EQ(ruleOnCrashes({.crashes = 2}, {.stuck = 10}), CrashRuling::GiveUp);
  EXPECT_EQ(ruleOnCrashes({.crashes = 2}, {.finishers = 2, .runs = {.passes = 2}, .outstanding = 5}),
            CrashRuling::Wait);
  EXPECT_EQ(ruleOnCrashes({.crashes = 2}, {.finishers = 16, .runs = {.passes = 16}, .outstanding = 500}),
            CrashRuling::Fail);
}

TEST(Rules, ACommonCauseTakesMostNodesAndAtLeastThree) {
  EXPECT_FALSE(areMostAlike(2, 2));
  EXPECT_TRUE(areMostAlike(3, 5));
  EXPECT_FALSE(areMostAlike(3, 6));
}

}  // namespace
}  // namespace burnin::testing
