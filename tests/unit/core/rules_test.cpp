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

using Kind = SpeedRuling::Kind;

/// `own` is one of 40 nodes, of which `others` come first and the rest give 100 in each of three runs.
SpeedRuling rulingOn(const Values& own, std::vector<Values> others = {}, std::optional<double> past = {},
                     Repeats repeats = Repeats::Possible) {
  others.resize(39, {100, 100, 100});
  std::vector<Samples> fleet{{own}};
  for (const auto& values : others) fleet.push_back({values});
  return SpeedJudge{fleet, 0.08, false}.judge({own, past}, repeats);
}

TEST(Rules, SpeedAgainstPeers) {
  const auto sandwiched = [](double value) {
    Values values(kWindow, 100);
    values[1] = value;
    return values;
  };
  for (const auto& [values, expected] :
       std::vector<std::pair<Values, Kind>>{{{98}, Kind::Fine},
                                            {{120}, Kind::Fine},
                                            {{96}, Kind::Repeat},
                                            {{96, 96, 96}, Kind::Behind},
                                            {{96, 100, 100}, Kind::AtTimes},
                                            {{80}, Kind::Repeat},
                                            {{80, 80}, Kind::Repeat},
                                            {{91, 91, 91}, Kind::Slow},
                                            {{89, 100, 89, 100}, Kind::Repeat},
                                            {{89, 100, 89, 100, 89, 100, 89}, Kind::Slow},
                                            {sandwiched(89), Kind::AtTimes}}) {
    EXPECT_EQ(rulingOn(values).kind, expected) << ::testing::PrintToString(values);
  }
}

TEST(Rules, PeersThatDipTooTakeMoreRunsToFailANode) {
  const Values own{85, 85, 85, 85};
  EXPECT_EQ(rulingOn(own).kind, Kind::Slow);
  EXPECT_EQ(rulingOn(own, std::vector<Values>(10, {100, 85, 100})).kind, Kind::Repeat);
}

TEST(Rules, OneRunThatCannotBeRepeatedFailsNothing) {
  EXPECT_EQ(rulingOn({80}, {}, {}, Repeats::No).kind, Kind::Unconfirmed);
  EXPECT_EQ(rulingOn({80, 80}, {}, {}, Repeats::No).kind, Kind::Slow);
}

TEST(Rules, ANodeIsHeldAgainstItsOwnPast) {
  EXPECT_EQ(rulingOn({100, 100, 100}, {}, 101).kind, Kind::Fine);
  const auto ruling = rulingOn({100, 100, 100}, {}, 105);
  EXPECT_EQ(ruling.kind, Kind::BelowPast);
  EXPECT_EQ(ruling.against, 105);
  EXPECT_EQ(rulingOn({100, 100, 100}, {}, 140).kind, Kind::FleetDrop);
}

TEST(Rules, AClusterTakesATenthOfTheFleetAndTrailsAlike) {
  const Values slow(4, 88);
  EXPECT_EQ(rulingOn(slow, {slow, slow}).kind, Kind::Slow);
  EXPECT_EQ(rulingOn(slow, {slow, slow, slow}).kind, Kind::Cluster);
  EXPECT_EQ(rulingOn(slow, {Values(4, 75), Values(4, 60), Values(4, 45)}).kind, Kind::Slow);
  EXPECT_EQ(rulingOn(Values(4, 82), {slow, slow, slow, slow}).kind, Kind::Cluster);
  EXPECT_EQ(rulingOn(Values(4, 70), {slow, slow, slow, slow}).kind, Kind::Slow);
}

TEST(Rules, SpeedAgainstAFloor) {
  const auto kindOf = [](const Values& values) {
    return Bound{.level = 90}.judge(values, {.good = 200}, Repeats::Possible).kind;
  };
  EXPECT_EQ(kindOf({90, 95}), Kind::Fine);
  EXPECT_EQ(kindOf({89}), Kind::Repeat);
  EXPECT_EQ(kindOf({89, 89, 89}), Kind::Slow);
  EXPECT_EQ(kindOf({89, 95, 95, 95}), Kind::Repeat);
  EXPECT_EQ(kindOf({89, 95, 95, 95, 95, 95, 95, 95}), Kind::AtTimes);
}

TEST(Rules, FewRunsOfPeersProveLittleAboutTheirRate) {
  EXPECT_DOUBLE_EQ(badRateBound({}), 0.05);
  EXPECT_DOUBLE_EQ(badRateBound({.good = 240}), 0.01);
  EXPECT_GT(badRateBound({.good = 980, .bad = 20}), 0.025);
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
  const PeerCounts steady{.finishers = 10, .runs = {.good = 100}};
  const PeerCounts flaky{.finishers = 10, .runs = {.good = 45, .bad = 5}};
  EXPECT_EQ(ruleOnCrashes({.bad = 2}, steady), CrashRuling::Repeat);
  EXPECT_EQ(ruleOnCrashes({.bad = 3}, steady), CrashRuling::Fail);
  EXPECT_EQ(ruleOnCrashes({.bad = 3}, flaky), CrashRuling::Repeat);
  EXPECT_EQ(ruleOnCrashes({.bad = 7}, flaky), CrashRuling::Fail);
  EXPECT_EQ(ruleOnCrashes({.good = 20, .bad = 8}, flaky), CrashRuling::GiveUp);
  EXPECT_EQ(ruleOnCrashes({.bad = 2}, {.stuck = 10}), CrashRuling::GiveUp);
  EXPECT_EQ(ruleOnCrashes({.bad = 2}, {.finishers = 2, .runs = {.good = 2}, .outstanding = 5}),
            CrashRuling::Wait);
  EXPECT_EQ(ruleOnCrashes({.bad = 4}, {.finishers = 16, .runs = {.good = 16}, .outstanding = 500}),
            CrashRuling::Fail);
}

TEST(Rules, ACommonCauseTakesMostNodesAndAtLeastThree) {
  EXPECT_FALSE(areMostAlike(2, 2));
  EXPECT_TRUE(areMostAlike(3, 5));
  EXPECT_FALSE(areMostAlike(3, 6));
}

}  // namespace
}  // namespace burnin::testing
