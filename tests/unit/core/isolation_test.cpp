#include "bench/fleet/score.hpp"
#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kRacks = R"("failureDomains": ["rack"])";

class Isolation : public FleetTest {
 protected:
  Isolation() { storesJson = true; }

  void failWhen(const std::function<bool(const Names&)>& fails,
                const ResultDocument& failure = kWrongAnswer) {
    groupReport = [=](const Names& nodes) { return fails(nodes) ? failure : measuring(100); };
  }

  void failWith(const Names& bad, const ResultDocument& failure = kWrongAnswer) {
    failWhen([=](const Names& nodes) { return std::ranges::find_first_of(nodes, bad) != nodes.end(); },
             failure);
  }

  void expectOnlyFinding(const std::string& reason) const {
    EXPECT_THAT(quarantined(), IsEmpty());
    EXPECT_EQ(status().phase, Phase::Failed);
    ASSERT_EQ(status().findings.size(), 1) << status().conditions.front().cause.message;
    EXPECT_EQ(status().findings.front().cause.reason, reason);
  }
};

TEST_F(Isolation, TwoRoundsFindTheCulpritOfALargeGroup) {
  addNodes(48);
  failWith({"n20"});
  run(R"("groups": {"sizes": [1, 16]})");
  EXPECT_THAT(quarantined(), ElementsAre("n20"));
  EXPECT_THAT(sizesRunBy("n20"), ElementsAre(1, 16, 2, 2));
  EXPECT_EQ(verdict("n20"), "Failed/WrongResult");
  EXPECT_THAT(result("n20").cause.message, HasSubstr("followed it in 2 of 2 runs"));
  EXPECT_EQ(status().summary[Verdict::Passed], 47);
}

TEST_F(Isolation, OneSlowNodeOfAPairDoesNotClearTheOther) {
  addRacks(1, 22);
  Names slow;
  groupReport = [&](const Names& nodes) {
    if (runs.size() == 11) slow = nodes;
    return measuring(std::ranges::find_first_of(nodes, slow) != nodes.end() ? 80 : 100);
  };
  run(R"("groups": {"sizes": [2]})", fmt::format(R"({}, "concurrency": {{"maxNodes": 2}})", kRacks));
  ASSERT_EQ(slow.size(), 2);
  for (const auto& node : slow) EXPECT_NE(result(node).verdict, Verdict::Passed) << node;
}

TEST_F(Isolation, ASuspectWaitsForRoomUnderACap) {
  addNodes(31);
  failWith({"n2"}, kCrashed);
  for (unsigned seed = 0; seed < 8; ++seed) {
    random.seed(seed);
    const auto name = fmt::format("burn{}", seed);
    addCampaign(name, R"({"nodes": {"include": ["Quarantined"]}, "concurrency": {"maxNodes": 7},
                          "tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [1, 2]}}]})");
    finish();
    EXPECT_EQ(verdict("n2", name), "Failed/DidNotFinish") << seed;
  }
}

TEST_F(Isolation, WithNoProvenPartnerSuspectsProveEachOther) {
  addRacks(1, 16);
  failWith({"n3", "n4", "n11"}, kCrashed);
  run(R"("groups": {"pattern": "Sizes", "sizes": [16]})", kRacks);
  EXPECT_THAT(quarantined(), ElementsAre("n11", "n3", "n4"));
  EXPECT_EQ(verdict("n3"), "Failed/DidNotFinish");
  EXPECT_THAT(sizesRunBy("n3"), ElementsAre(16, 2, 2, 2));
}

TEST_F(Isolation, ThreeNodesAreEnough) {
  addNodes(3);
  failWith({"n1"});
  run(R"("groups": {"sizes": [2]})");
  EXPECT_THAT(quarantined(), ElementsAre("n1"));
  EXPECT_EQ(status().summary[Verdict::Passed], 2);
}

TEST_F(Isolation, ANodeThatStoodInForTheCulpritIsClearedAgain) {
  addNodes(3);
  failWith({"n2"});
  run(R"("groups": {"sizes": [2]})");
  EXPECT_THAT(quarantined(), ElementsAre("n2"));
  EXPECT_EQ(observed.nodes.at("n0").labels.find(names::kVerdictLabel), "Passed");
}

TEST_F(Isolation, TwoAreNot) {
  addNodes(2);
  failWith({"n1"});
  run(R"("groups": {"sizes": [2]})");
  EXPECT_EQ(verdict("n0"), "Inconclusive/GroupFailed");
  EXPECT_THAT(result("n1").cause.message, HasSubstr("too few proven partners"));
  EXPECT_THAT(result("n1").runs.at(0).partners, ElementsAre("n0"));
  EXPECT_EQ(status().phase, Phase::Inconclusive);
}

TEST_F(Isolation, ANodeThatSlowsItsGroupsIsFound) {
  addNodes(8);
  failWith({"n5"}, measuring(80));
  run(R"("groups": {"pattern": "Ladder"})");
  EXPECT_EQ(verdict("n5"), "Failed/Slow");
  EXPECT_EQ(status().summary[Verdict::Passed], 7);
}

TEST_F(Isolation, AFaultOfEveryOtherRunIsFound) {
  addNodes(8);
  failWhen([&](const Names& nodes) { return has(nodes, "n2") && runsOf("n2") % 2 == 1; });
  run(R"("groups": {"sizes": [4]})");
  EXPECT_THAT(quarantined(), ElementsAre("n2"));
  EXPECT_EQ(status().summary[Verdict::Passed], 7);
}

TEST_F(Isolation, ABadLinkIsAFindingAndTheOtherPairsStillRun) {
  addNodes(6);
  failWhen([](const Names& nodes) { return has(nodes, "n1") && has(nodes, "n4"); });
  run(R"("groups": {"pattern": "AllPairs"})");
  expectOnlyFinding("PairFault");
  EXPECT_THAT(status().findings.at(0).nodes, ElementsAre("n1", "n4"));
  EXPECT_EQ(status().summary[Verdict::Passed], 4);
  EXPECT_EQ(result("n1").verdict, Verdict::Inconclusive);
}

TEST_F(Isolation, ABadLinkThatATrialMeetsIsTriedAgain) {
  addNodes(8);
  failWhen([](const Names& nodes) { return has(nodes, "n0") && has(nodes, "n1"); });
  run(R"("groups": {"sizes": [4]})");
  expectOnlyFinding("PairFault");
  EXPECT_THAT(status().findings.at(0).nodes, ElementsAre("n0", "n1"));
}

TEST_F(Isolation, AFaultOfLargeGroupsIsNarrowedToTheSmallestThatFails) {
  addNodes(16);
  failWhen([](const Names& nodes) { return nodes.size() >= 4 && has(nodes, "n9"); });
  run(R"("groups": {"sizes": [16]})");
  expectOnlyFinding("GroupFault");
  EXPECT_THAT(status().findings.at(0).nodes, ElementsAre("n6", "n7", "n8", "n9"));
}

TEST_F(Isolation, ABadUplinkTaintsNoneOfItsRack) {
  addRacks(4, 4);
  failWhen([&](const Names& nodes) { return racksOf(nodes).size() > 1 && racksOf(nodes).contains("r1"); });
  run(R"("groups": {"sizes": [2], "topology": {"key": "rack", "policy": "Across"}})");
  expectOnlyFinding("DomainFault");
  EXPECT_EQ(status().findings.at(0).domain, "rack=r1");
}

TEST_F(Isolation, ADeadSwitchTaintsNoneOfItsRack) {
  addRacks(4, 4);
  failWith({"n4", "n5", "n6", "n7"}, kCrashed);
  run(R"("iterations": 3, "groups": {"sizes": [1, 2]})", kRacks);
  expectOnlyFinding("DomainFault");
  EXPECT_THAT(status().findings.at(0).nodes, ElementsAre("n4", "n5", "n6", "n7"));
}

TEST_F(Isolation, LargeGroupsThatAreAllSlowProveNobodysSpeed) {
  addRacks(4, 4);
  failWith({"n4", "n5", "n6", "n7"}, measuring(50));
  run(R"("iterations": 2, "groups": {"sizes": [16, 2]})", kRacks);
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(status().findings.at(0).domain, "rack=r1");
}

TEST_F(Isolation, OneWrongAnswerThatNeverRecursIsStillAFinding) {
  addNodes(4);
  failWhen([&](const Names& nodes) { return has(nodes, "n0") && runsOf("n0") == 1; });
  run(R"("groups": {"sizes": [2]})");
  expectOnlyFinding("UnexplainedWrongResult");
}

TEST_F(Isolation, OneCrashThatNeverRecursIsAWarning) {
  addNodes(4);
  failWhen([&](const Names& nodes) { return has(nodes, "n0") && runsOf("n0") == 1; }, kCrashed);
  run(R"("groups": {"sizes": [2]})");
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_EQ(status().warnings.at(0).cause.reason, "GroupFailedOnce");
}

TEST_F(Isolation, AnImageThatBreaksEveryGroupTaintsNothing) {
  addNodes(9);
  failWhen([](const Names&) { return true; }, kCrashed);
  run(R"("groups": {"pattern": "Ladder"})");
  EXPECT_EQ(status().summary[Verdict::Inconclusive], 9);
  EXPECT_EQ(status().phase, Phase::Inconclusive);
}

TEST_F(Isolation, NodesThatPassedBeforeTheNetworkBrokeVouchForNobody) {
  addNodes(8);
  failWhen([&](const Names&) { return runs.size() > 3; }, kCrashed);
  run(R"("groups": {"sizes": [2]})", R"("concurrency": {"maxNodes": 2})");
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(status().phase, Phase::Inconclusive);
}

TEST_F(Isolation, TheyDoOnceTheyHavePassedAgain) {
  addNodes(8);
  failWith({"n6", "n7"}, kCrashed);
  run(R"("groups": {"sizes": [2]})", R"("concurrency": {"maxNodes": 2})");
  EXPECT_THAT(quarantined(), ElementsAre("n6", "n7"));
}

TEST_F(Isolation, ProvingThemAgainIsNotTriedForEver) {
  addNodes(8);
  groupReport = [&](const Names& nodes) {
    if (has(nodes, "n6") || has(nodes, "n7")) return kCrashed;
    return runs.size() <= 3 ? measuring(100) : ResultDocument{.reason = "Evicted"};
  };
  run(R"("groups": {"sizes": [2]})", R"("concurrency": {"maxNodes": 2})");
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Isolation, ACrashingMemberDoesNotExplainAWrongAnswer) {
  addNodes(6);
  groupReport = [&](const Names& nodes) {
    if (!has(nodes, "n0")) return measuring(100);
    return runsOf("n0") == 1 ? kWrongAnswer : kCrashed;
  };
  run(R"("groups": {"sizes": [2]})");
  const auto origin = std::ranges::find_if(runs, [](const auto& each) { return has(each.nodes, "n0"); });
  EXPECT_EQ(verdict("n0"), "Failed/DidNotFinish");
  EXPECT_EQ(verdict(origin->nodes.back()), "Inconclusive/GroupFailed");
}

TEST_F(Isolation, AWrongAnswerInATrialIsHeldAgainstBothNodes) {
  for (const int size : {2, 4}) {
    Names wrong;
    const auto first = runs.size();
    observed = {.quarantineBudget = observed.quarantineBudget};
    addNodes(4);
    groupReport = [&](const Names& nodes) {
      if (runs.size() == first + 1) return kCrashed;
      if (!wrong.empty() || runs.back().plan.purpose < Purpose::Trial) return measuring(100);
      wrong = nodes;
      return kWrongAnswer;
    };
    addCampaign(
        "burn" + std::to_string(size),
        fmt::format(R"({{"tests": [{{"name": "hpl", "hpl": {{}}, "groups": {{"sizes": [{}]}}}}]}})", size));
    finish();
    ASSERT_EQ(wrong.size(), 2);
    for (const auto& node : wrong) {
      EXPECT_EQ(result(node, "burn" + std::to_string(size)).verdict, Verdict::Inconclusive);
      EXPECT_EQ(observed.nodes.at(node).labels.find(names::kVerdictLabel), std::nullopt);
    }
  }
}

TEST_F(Isolation, ASuspectWaitsWhileAnotherModelHasTheRoom) {
  for (int i = 0; i < 8; ++i) addNode(fmt::format("n{}", i), 8, i % 2 == 0 ? "H100" : "A100");
  longestRunSeconds = 30;
  failWith({"n1"});
  run(R"("iterations": 2, "groups": {"sizes": [2]})", R"("concurrency": {"maxNodes": 4})");
  EXPECT_THAT(quarantined(), ElementsAre("n1"));
}

TEST_F(Isolation, TwoBadLinksThatFailInDifferentWaysAreNotTheirNodesFault) {
  addNodes(3);
  groupReport = [](const Names& nodes) {
    if (!has(nodes, "n0")) return measuring(100);
    return has(nodes, "n1") ? kCrashed : kWrongAnswer;
  };
  run(R"("groups": {"sizes": [2]})");
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(result("n0").verdict, Verdict::Inconclusive);
}

TEST_F(Isolation, ANodeThatFailsInAnotherWayEachTimeIsFoundByAThirdPartner) {
  addNodes(8);
  groupReport = [&](const Names& nodes) {
    if (!has(nodes, "n0")) return measuring(100);
    return std::array{kCrashed, kWrongAnswer, measuring(50)}.at((runsOf("n0") - 1) % 3);
  };
  run(R"("groups": {"sizes": [2]})");
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  EXPECT_EQ(result("n0").inquiry->trials.size(), 3);
}

TEST_F(Isolation, AWrongAnswerThatFollowsANodeIsItsReasonThoughItCrashedLast) {
  addNodes(8);
  groupReport = [&](const Names& nodes) {
    if (!has(nodes, "n0")) return measuring(100);
    return runsOf("n0") <= 2 ? kWrongAnswer : kCrashed;
  };
  run(R"("groups": {"sizes": [2]})");
  EXPECT_EQ(verdict("n0"), "Failed/WrongResult");
  EXPECT_EQ(runsOf("n0"), 3);
  EXPECT_EQ(status().summary[Verdict::Passed], 7);
}

TEST_F(Isolation, APartnerThatSlowsEveryPairIsTriedItselfAndNotExcusedByItsRack) {
  addRacks(1, 8);
  // All of the large groups are alike, so they prove n4 in spite of its speed.
  groupReport = [&](const Names& nodes) {
    if (runs.size() == 1) return kCrashed;
    return measuring(nodes.size() == 2 && has(nodes, "n4") ? 80 : 100);
  };
  run(R"("groups": {"sizes": [4]})", kRacks);
  EXPECT_THAT(quarantined(), ElementsAre("n4"));
  EXPECT_EQ(verdict("n4"), "Failed/Slow");
  EXPECT_THAT(status().findings, IsEmpty());
}

TEST_F(Isolation, ATrialThatIsOnlyALittleSlowBacksOneThatIsPlainlySo) {
  addRacks(1, 8);
  groupReport = [&](const Names& nodes) {
    return measuring(!has(nodes, "n0") ? 100 : runsOf("n0") == 2 ? 93 : 88);
  };
  run(R"("groups": {"sizes": [2]})", kRacks);
  EXPECT_EQ(verdict("n0"), "Failed/Slow");
  EXPECT_EQ(runsOf("n0"), 3);
}

TEST_F(Isolation, ItDoesNotBackOneOverTheGroupsOwnSlowLink) {
  addNodes(8);
  groupReport = [&](const Names& nodes) {
    if (has(nodes, "n0") && has(nodes, "n1")) return measuring(80);
    return measuring(has(nodes, "n0") && runsOf("n0") <= 3 ? 93 : 100);
  };
  run(R"("groups": {"sizes": [4]})");
  expectOnlyFinding("PairFault");
}

TEST_F(Isolation, AWrongAnswerBetweenTwoSuspectsOutlivesTheGroupsCulprit) {
  addNodes(8);
  Names wrong;
  failWhen([&](const Names& nodes) {
    if (has(nodes, "n0")) return true;
    if (wrong.empty()) wrong = nodes;
    return wrong == nodes && std::ranges::count(runs, nodes, &Simulation::Run::nodes) == 1;
  });
  run(R"("groups": {"sizes": [8]})");
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  ASSERT_EQ(status().findings.size(), 1);
  EXPECT_EQ(status().findings.at(0).cause.reason, "UnexplainedWrongResult");
  EXPECT_EQ(status().findings.at(0).nodes, wrong);
}

TEST_F(Isolation, ItLeadsToASecondCulpritThatIsWrongOnlyAtTimes) {
  addNodes(8);
  failWhen(
      [&](const Names& nodes) { return has(nodes, "n0") || (has(nodes, "n5") && runsOf("n5") % 2 == 0); });
  run(R"("groups": {"sizes": [8]})");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n5"));
  EXPECT_THAT(status().findings, IsEmpty());
}

TEST_F(Isolation, ItLeadsToABadLink) {
  addNodes(8);
  Names link;
  failWhen([&](const Names& nodes) {
    if (link.empty() && !has(nodes, "n0")) link = nodes;
    return has(nodes, "n0") || nodes == link;
  });
  run(R"("groups": {"sizes": [8]})");
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  ASSERT_EQ(status().findings.size(), 1);
  EXPECT_EQ(status().findings.at(0).cause.reason, "PairFault");
  EXPECT_EQ(status().findings.at(0).nodes, link);
}

TEST_F(Isolation, ASlowLinkIsJudgedThoughItsNodesRunAgainBeforeAnyOtherPairHas) {
  addNodes(6);
  Names link;
  failWhen(
      [&](const Names& nodes) {
        if (link.empty()) link = nodes;
        return nodes == link;
      },
      measuring(70));
  run(R"("groups": {"pattern": "AllPairs"})", R"("concurrency": {"maxNodes": 2})");
  expectOnlyFinding("PairFault");
  EXPECT_EQ(status().findings.at(0).nodes, link);
}

TEST_F(Isolation, ANodeThatOnlyOneUplinkCanReachIsNotToldFromThatUplink) {
  addRacks(1, 5);
  addNode("n5").labels.add("rack", "r1");
  failWith({"n5"}, kCrashed);
  run(R"("groups": {"sizes": [2]})", kRacks);
  expectOnlyFinding("NodeOrUplink");
  EXPECT_THAT(result("n5").cause.message, HasSubstr("only with nodes outside rack=r1"));
}

class CrashingIsolation : public Isolation, public ::testing::WithParamInterface<unsigned> {};

TEST_P(CrashingIsolation, TheSameNodesAreBlamedWhateverTheCapAndWhereverTheOperatorDies) {
  random.seed(GetParam());
  storesJson = false;
  crashRate = 0.15;
  longestRunSeconds = 10;
  addNodes(10);
  const std::set bad{fmt::format("n{}", random() % 10), fmt::format("n{}", random() % 10)};
  failWith({bad.begin(), bad.end()}, random() % 2 == 0 ? kWrongAnswer : kCrashed);
  run(fmt::format(R"("iterations": 2, "groups": {{"sizes": [{}]}})", 2 + random() % 3),
      fmt::format(R"("concurrency": {{"maxNodes": {}}})", 4 + random() % 7));
  EXPECT_EQ(quarantined(), bad) << status().conditions.front().cause.message;
  EXPECT_EQ(status().summary[Verdict::Passed], 10 - bad.size());
}

INSTANTIATE_TEST_SUITE_P(Seeds, CrashingIsolation, ::testing::Range(0U, 30U));

TEST(SimulatedFleets, EveryLastingFaultIsNamedAndNoHealthyNode) {
  fleet::Score score;
  for (unsigned seed = 0; seed < 40; ++seed) {
    const fleet::World world{seed, {.mostNodes = 96}};
    score.add(world, fleet::runCampaign(world));
  }
  EXPECT_EQ(score.endless, 0);
  EXPECT_EQ(score.healthyBlamed.hits, 0);
  EXPECT_GT(score.persistentNamed.of, 30);
  EXPECT_EQ(score.persistentNamed.hits, score.persistentNamed.of);
  EXPECT_GE(4 * score.intermittentNamed.hits, 3 * score.intermittentNamed.of);
}

/// These have a healthy node with two bad links, partners that are proven late, and few runs to compare with.
TEST(SimulatedFleets, HardOnesMeetEveryTarget) {
  for (const unsigned seed : {7U, 63U, 230U, 585U, 787U, 829U}) {
    const fleet::World world{seed, {}};
    EXPECT_EQ(fleet::Score{}.add(world, fleet::runCampaign(world)), "") << "seed " << seed;
  }
}

TEST(SimulatedFleets, LargeGroupsBehindASlowSwitchProveNoPartnerForASlowTrial) {
  const fleet::World world{5049, {.mostNodes = 128}};
  fleet::Score score;
  score.add(world, fleet::runCampaign(world));
  EXPECT_EQ(score.healthyBlamed.hits, 0);
  EXPECT_EQ(score.persistentNamed.hits, score.persistentNamed.of);
}

TEST(SimulatedFleets, ASlowNodeInAGroupThatWasWrongIsNamedInTwoTrials) {
  const fleet::World world{476, {}};
  EXPECT_EQ(fleet::Score{}.add(world, fleet::runCampaign(world)), "");
}

TEST(SimulatedFleets, ASlowSuspectIsNotClearedForWantOfPairsToCompareWith) {
  const fleet::World world{5641, {.mostNodes = 128}};
  EXPECT_EQ(fleet::Score{}.add(world, fleet::runCampaign(world)), "");
}

}  // namespace
}  // namespace burnin::testing
