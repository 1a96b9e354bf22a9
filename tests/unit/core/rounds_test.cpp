#include <nlohmann/json.hpp>

#include "core/api/campaign_json.hpp"
#include "core/spec/campaign_reader.hpp"
#include "core/spec/profiles.hpp"
#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

constexpr const char* kLadder = R"("groups": {"pattern": "Ladder"})";

using Rounds = FleetTest;

TEST_F(Rounds, ALadderDoublesThenHalvesThenTakesAll) {
  addNodes(12);
  run(kLadder);
  EXPECT_THAT(sizesRunBy("n5"), ElementsAre(1, 2, 4, 6, 12));
  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Rounds, EachModelClimbsItsOwnLadderWithoutItsFailedNodes) {
  addNodes(5);
  badNodes = {"n4"};
  addNode("lone", 8, "B200");
  run(kLadder);
  EXPECT_THAT(sizesRunBy("n0"), ElementsAre(1, 2, 4));
  EXPECT_THAT(sizesRunBy("lone"), ElementsAre(1));
  EXPECT_EQ(verdict("lone"), kPassed);
}

TEST_F(Rounds, ALadderAboveTheCapsIsRefused) {
  addRacks(2, 4);
  run(kLadder, R"("concurrency": {"perDomain": [{"topologyKey": "rack", "maxNodes": 2}]})");
  EXPECT_EQ(verdict("n0"), "Untested/GroupTooLarge");
  EXPECT_THAT(result("n0").cause.message, HasSubstr("stopAtCaps"));
}

TEST_F(Rounds, ALadderCanStopAtTheCaps) {
  addRacks(2, 4);
  run(R"("groups": {"pattern": "Ladder", "stopAtCaps": true})",
      R"("concurrency": {"perDomain": [{"topologyKey": "rack", "maxNodes": 2}]})");
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_EQ(std::ranges::max(sizesRunBy("n7")), 4);
}

TEST_F(Rounds, AGroupWithinARackThatItsCapCannotAdmitIsRefused) {
  addRacks(2, 4);
  run(R"("groups": {"sizes": [4], "topology": {"key": "rack", "policy": "Within"}})",
      R"("concurrency": {"perDomain": [{"topologyKey": "rack", "maxNodes": 2}]})");
  EXPECT_EQ(verdict("n0"), "Untested/GroupTooLarge");
}

TEST_F(Rounds, AMisspeltLabelIsRefused) {
  addRacks(2, 2);
  run(R"("groups": {"sizes": [2], "topology": {"key": "rakc", "policy": "Within"}})");
  EXPECT_EQ(verdict("n0"), "Untested/UnknownTopologyKey");
}

TEST_F(Rounds, NobodyMeetsTheSamePartnerTwiceInARow) {
  addNodes(8);
  longestRunSeconds = 30;
  run(R"("iterations": 6, "groups": {"sizes": [2]})");
  std::map<std::string, Names> last;
  for (const auto& each : runs) {
    for (const auto& node : each.nodes) EXPECT_NE(std::exchange(last[node], each.nodes), each.nodes);
  }
  EXPECT_EQ(runs.size(), 24);
}

TEST_F(Rounds, AnOddNodeOutTakesTurnsSoThatFewRunsAreAdded) {
  addNodes(5);
  run(R"("iterations": 4, "groups": {"sizes": [2]})");
  EXPECT_EQ(runs.size(), 10);
}

TEST_F(Rounds, AcrossPartsEveryRack) {
  addRacks(4, 4);
  run(R"("iterations": 3, "groups": {"sizes": [4], "topology": {"key": "rack", "policy": "Across"}})");
  for (const auto& each : runs) EXPECT_EQ(racksOf(each.nodes).size(), 4);
  EXPECT_EQ(runs.size(), 12);
}

TEST_F(Rounds, AllPairsMeetsEveryPairOnceInAboutAsManyRoundsAsNodes) {
  addNodes(9);
  longestRunSeconds = 1;
  run(R"("groups": {"pattern": "AllPairs"})");
  std::set<Names> pairs;
  for (const auto& each : runs) pairs.insert(each.nodes);
  EXPECT_EQ(pairs.size(), 36);
  EXPECT_EQ(runs.size(), 36);
  std::map<std::string, int> round;
  for (const auto& each : runs) {
    const auto& pair = each.nodes;
    round[pair[0]] = round[pair[1]] = 1 + std::max(round[pair[0]], round[pair[1]]);
    EXPECT_LE(round[pair[0]], 9);
  }
}

TEST_F(Rounds, RunsStartAnIntervalApart) {
  addNodes(4);
  run(R"("iterations": 2)", R"("concurrency": {"startInterval": "20s"})");
  ASSERT_EQ(runs.size(), 8);
  for (size_t i = 1; i < runs.size(); ++i) EXPECT_GE(runs[i].plan.created - runs[i - 1].plan.created, 20s);
}

TEST_F(Rounds, AnIntervalDoesNotMakeADrawWaitForItsOwnFirstGroup) {
  addNodes(8);
  longestRunSeconds = 1000;
  run(R"("iterations": 2, "groups": {"sizes": [2]})", R"("concurrency": {"startInterval": "2s"})");
  ASSERT_EQ(runs.size(), 8);
  EXPECT_LE(runs[7].plan.created - runs[4].plan.created, 10s);
}

TEST_F(Rounds, AnotherCampaignsNodesCountTowardsARacksCap) {
  addRacks(1, 4);
  longestRunSeconds = 100'000;
  addCampaign(
      "first",
      R"({"nodes": {"names": ["n0", "n1"]}, "tests": [{"name": "sdc", "sdc": {"duration": "48h"}}]})");
  runFor(10s);
  start(
      R"("iterations": 1)",
      R"("nodes": {"names": ["n2", "n3"]}, "concurrency": {"perDomain": [{"topologyKey": "rack", "maxNodes": 3}]})");
  runFor(30s);
  EXPECT_THAT(tainted(names::kTestingTaint), ElementsAre("n0", "n1", "n2"));
}

TEST_F(Rounds, ASoakLoadsEachNodeForItsTimeAndAnEvictionLosesOneRun) {
  addNodes(2);
  storesJson = true;
  longestRunSeconds = 20;
  report = [&](const std::string& node, const CreateWorkload&) {
    return node == "n1" && runsOf(node) == 3 ? ResultDocument{.reason = "Evicted"} : measuring(100);
  };
  run(R"("limits": [])", R"("repeat": {"duration": "5m"})");
  for (const auto* node : {"n0", "n1"}) {
    EXPECT_EQ(verdict(node), kPassed);
    EXPECT_GE(result(node).timeUnderLoad, 5min);
    EXPECT_LE(result(node).timeUnderLoad, 5min + 22s);
  }
  EXPECT_EQ(result("n1").runs.at(0).passes + 1, runsOf("n1"));
}

TEST_F(Rounds, ASoakWhoseTestCannotRunEnds) {
  addNodes(1);
  report = [](const std::string&, const CreateWorkload&) { return ResultDocument{.reason = "ToolMissing"}; };
  run(R"("limits": [])", R"("repeat": {"duration": "72h"})");
  EXPECT_EQ(verdict("n0"), "Inconclusive/ToolMissing");
  EXPECT_EQ(runs.size(), 1);
}

TEST_F(Rounds, EveryRunOfANodeHasAnotherSeedAndTheFirstIsShared) {
  addNodes(2);
  std::map<std::string, std::vector<uint64_t>> seeds;
  report = [&](const std::string& node, const CreateWorkload& workload) {
    seeds[node].push_back(workload.inputs.seed);
    return measuring(100);
  };
  run(R"("iterations": 2)", R"("repeat": {"count": 3})");
  EXPECT_EQ(std::set(seeds["n0"].begin(), seeds["n0"].end()).size(), 6);
  EXPECT_EQ(seeds["n0"].front(), seeds["n1"].front());
}

TEST_F(Rounds, TheDeadlineKeepsWhatIsKnownAndAccountsForTheRest) {
  addNodes(3);
  report = [&](const std::string& node, const CreateWorkload&) {
    longestRunSeconds = 100'000;
    return node == "n0" ? measuring(100) : kCrashed;
  };
  run(R"("iterations": 1)", R"("deadline": "2m", "concurrency": {"maxNodes": 1})");
  EXPECT_EQ(verdict("n0"), kPassed);
  EXPECT_EQ(verdict("n1"), "Untested/DeadlineExceeded");
  EXPECT_EQ(verdict("n2"), "Untested/DeadlineExceeded");
}

TEST_F(Rounds, AProfileIsKeptAsItWasAtTheStart) {
  addNodes(2);
  addCampaign("burn", R"({"profile": "quick"})");
  finish();
  EXPECT_EQ(status().phase, Phase::Passed);
  auto stored = statusPatch(status());
  EXPECT_EQ(stored.at("expandedProfile"), expandProfile("quick", {}));
  stored["expandedProfile"]["tests"] = R"([{"name": "old", "health": {}}])"_json;
  const auto campaign = readCampaign({}, {{"spec", {{"profile", "quick"}}}, {"status", stored}});
  ASSERT_EQ(campaign.spec->steps.size(), 1);
  EXPECT_EQ(campaign.spec->steps.front().test->name, "old");
}

TEST_F(Rounds, ANodeToWhichNoTestAppliesDoesNotPass) {
  addNode("a", 1);
  addCampaign("burn", R"({"tests": [{"name": "nccl", "nccl": {}}]})");
  finish();
  EXPECT_EQ(verdict("a"), "Untested/NothingToTest");
}

TEST_F(Rounds, ATestIsNotSkippedWhileTheDevicePluginIsStarting) {
  addNode("new", 0);
  addCampaign("burn", R"({"tests": [{"name": "nccl", "nccl": {}}]})");
  runFor(30s);
  observed.nodes.at("new").devices = {{"nvidia.com/gpu", 8, 8}};
  finish();
  EXPECT_EQ(runs.size(), 1);
}

TEST_F(Rounds, AllPairsAcrossOneRackPassesNobody) {
  addRacks(1, 3);
  run(R"("groups": {"pattern": "AllPairs", "topology": {"key": "rack", "policy": "Across"}})");
  EXPECT_EQ(verdict("n0"), "Inconclusive/NotEnoughNodes");
}

TEST_F(Rounds, ANodeThatLosesItsLabelsKeepsItsLadder) {
  addNodes(4);
  start(kLadder);
  while (runs.empty()) step();
  observed.nodes.at("n0").labels.erase("nvidia.com/gpu.product");
  finish();
  EXPECT_THAT(sizesRunBy("n0"), ElementsAre(1, 2, 4));
}

/// Any pattern, placement and caps on healthy racks, with an operator that dies.
class RandomRounds : public FleetTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution{low, high}(random); }

  void expectWithinCaps(int perRack) const {
    std::map<std::string, int> held;
    for (const auto& node : tainted(names::kTestingTaint)) EXPECT_LE(++held[rackOf(node)], perRack);
  }
};

TEST_P(RandomRounds, EveryNodeGetsItsRunsWithinTheCaps) {
  random.seed(GetParam());
  crashRate = between(0, 1) * 0.1;
  longestRunSeconds = between(1, 10);
  const int rackSize = between(3, 5);
  const int racks = between(1, 3);
  addRacks(racks, rackSize);
  const int size = between(2, 3);
  const int perRack = between(size, rackSize);
  const int cap = between(size, racks * rackSize);
  const int iterations = between(1, 3);
  const int laps = between(1, 2);
  const auto pattern = static_cast<size_t>(between(0, 2));
  const auto policy = static_cast<size_t>(between(0, racks > 1 ? 2 : 1));
  const std::array<std::string, 3> patterns{fmt::format(R"("sizes": [1, {}])", size),
                                            R"("pattern": "Ladder", "stopAtCaps": true)",
                                            R"("pattern": "AllPairs")"};
  const std::array policies{"", R"(, "topology": {"key": "rack", "policy": "Within"})",
                            R"(, "topology": {"key": "rack", "policy": "Across"})"};
  report = [](const std::string&, const CreateWorkload&) { return measuring(100); };
  groupReport = [](const Names&) { return measuring(90); };
  start(
      fmt::format(R"("iterations": {}, "groups": {{{}{}}})", iterations, patterns.at(pattern),
                  policies.at(policy)),
      fmt::format(
          R"("repeat": {{"count": {}}}, "concurrency": {{"maxNodes": {}, "perDomain": [{{"topologyKey": "rack", "maxNodes": {}}}]}})",
          laps, cap, perRack));
  for (const auto end = now + 10h; !allCompleted() && now < end; step()) expectWithinCaps(perRack);
  finish();

  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_LE(mostReserved[observed.campaigns.at("burn").meta.uid], cap);
  std::map<Names, int> meetings;
  for (const auto& each : runs) {
    ++meetings[each.nodes];
    EXPECT_EQ(std::set(each.nodes.begin(), each.nodes.end()).size(), each.plan.groupSize);
    EXPECT_TRUE(policy != 1 || racksOf(each.nodes).size() == 1);
  }
  const int widest = std::min(cap, perRack * (policy == 1 ? 1 : racks));
  for (const auto& [name, node] : observed.nodes) {
    if (pattern < 2) {
      EXPECT_EQ(std::ranges::count(sizesRunBy(name), 1), iterations * laps);
      EXPECT_GE(std::ranges::count(sizesRunBy(name), pattern == 0 ? size : widest), iterations * laps);
      continue;
    }
    for (const auto& [other, otherNode] : observed.nodes) {
      const bool meets = name < other && (policy == 0 || (policy == 1) == (rackOf(name) == rackOf(other)));
      EXPECT_EQ((meetings[{name, other}]), meets ? iterations * laps : 0);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomRounds, ::testing::Range(0U, 60U));

}  // namespace
}  // namespace burnin::testing
