#include <gmock/gmock.h>

#include "core/api/names.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::UnorderedElementsAre;

constexpr const char* kSdc = R"({"tests": [{"name": "sdc", "sdc": {}}]})";
constexpr const char* kPairs = R"({"tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [2]}}]})";
constexpr const char* kSinglesThenPairs =
    R"({"tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [1, 2]}}]})";

class CampaignTest : public ::testing::Test, protected Simulation {
 protected:
  std::vector<std::vector<std::string>> groups() const {
    std::vector<std::vector<std::string>> all;
    for (const auto& run : runs) {
      if (run.nodes.size() > 1) all.push_back(run.nodes);
    }
    return all;
  }

  void runUntilStarted(size_t count) {
    while (runs.size() < count) step();
  }

  int& offered(const std::string& node) { return observed.nodes.at(node).devices.front().allocatable; }
};

TEST_F(CampaignTest, AGpuThatReturnsWithinTheGracePeriodIsNoFault) {
  addNodes(2);
  offered("n0") = 7;
  addCampaign("burn", kSdc);
  runFor(90s);
  EXPECT_EQ(verdict("n0"), "none");
  offered("n0") = 8;

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), kPassed);
}

TEST_F(CampaignTest, OfTwoCountsAsCommonTheLargerIsExpected) {
  addNode("whole", 8);
  addNode("short", 7);
  addCampaign("burn", kSdc);

  ASSERT_TRUE(runToEnd());
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("short"));
}

TEST_F(CampaignTest, ASmallerMachineOrOneWithMigIsNotShortOfGpus) {
  addNodes(3);
  addNode("half", 4).labels.add("node.kubernetes.io/instance-type", "small");
  addNode("sliced", 6).labels.add("nvidia.com/mig.config", "custom");
  addCampaign("burn", kSdc);

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(observed.campaigns.at("burn").status.phase, Phase::Passed);
}

TEST_F(CampaignTest, WithoutProductLabelsOnlyMachinesWithTheSameCpusAreCompared) {
  addNode("big1", 8, "").cpus = 128;
  addNode("big2", 8, "").cpus = 128;
  addNode("short", 7, "").cpus = 128;
  addNode("small", 2, "").cpus = 32;
  addCampaign("burn", kSdc);

  ASSERT_TRUE(runToEnd());
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("short"));
}

TEST_F(CampaignTest, NodesThatShareOrSliceTheirGpusAreUntestedAndSetNoExpectation) {
  addNode("quarters", 32).labels.add("nvidia.com/gpu.replicas", "4");
  addNode("halves", 16).labels.add("nvidia.com/gpu.replicas", "2");
  addNode("whole", 8);
  addNode("mixed", 6).devices.push_back({"nvidia.com/mig-1g.10gb", 14, 14});
  addCampaign("burn", kSdc);

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("whole"), "Passed/AllTestsPassed");
  EXPECT_EQ(verdict("halves"), "Untested/GpusShared");
  EXPECT_EQ(verdict("mixed"), "Untested/MigEnabled");
}

TEST_F(CampaignTest, AResultThatMakesNoSenseStopsOnlyItsCampaignWhichCanStillBeDeleted) {
  addNodes(2);
  longestRunSeconds = 100'000;
  addCampaign("broken", R"({"nodes": {"names": ["n0"]}, "tests": [{"name": "sdc", "sdc": {}}]})");
  runFor(20s);
  observed.results.at("broken/n0").status.current->step = -7;
  longestRunSeconds = 1;
  addCampaign("burn", R"({"nodes": {"names": ["n1"]}, "tests": [{"name": "sdc", "sdc": {}}]})");
  runFor(20s);
  EXPECT_EQ(verdict("n1"), "Passed/AllTestsPassed");
  EXPECT_EQ(observed.campaigns.at("broken").status.conditions.at(0).cause.reason, "Undecidable");

  observed.campaigns.at("broken").meta.deleted = now;
  runFor(20s);
  EXPECT_FALSE(observed.campaigns.contains("broken"));
  EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
  EXPECT_THAT(observed.pods, IsEmpty());
}

TEST_F(CampaignTest, ANodeThatLosesAGpuAndThenGoesDownIsNotPassed) {
  addNodes(1);
  addCampaign("burn", kSdc);
  runUntilStarted(1);
  offered("n0") = 7;
  runFor(30s);
  observed.nodes.at("n0").ready = false;

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), "Inconclusive/NodeNotReady");
}

TEST_F(CampaignTest, ANodeInARebootLoopDoesNotKeepTheCampaignOpen) {
  auto& node = addNode("a", 0);
  addCampaign("burn", kSdc);
  for (int minute = 0; minute < 40; ++minute) {
    node.ready = !node.ready;
    runFor(1min);
  }

  EXPECT_EQ(result("a").verdict, Verdict::Untested);
}

TEST_F(CampaignTest, AFailedGroupStillLetsSmallerOnesFindTheCulprit) {
  addNodes(2);
  badNodes = {"n1"};
  addCampaign("burn", R"({"tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [2, 1]}}]})");

  ASSERT_TRUE(runToEnd());
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n1"));
}

TEST_F(CampaignTest, AStatedCountCatchesAFleetThatIsShortEverywhere) {
  addNode("a", 7);
  addNode("b", 7);
  addCampaign("burn", R"({"nodes": {"expectedDevices": 8}, "tests": [{"name": "sdc", "sdc": {}}]})");

  ASSERT_TRUE(runToEnd());
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("a", "b"));
  EXPECT_THAT(runs, IsEmpty());
}

TEST_F(CampaignTest, ANodeWithoutDevicesIsNotReservedSoItsPluginCanArrive) {
  addNode("new", 0);
  addCampaign("burn", kSdc);
  runFor(60s);
  EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
  observed.nodes.at("new").devices = {{"nvidia.com/gpu", 8, 8}};

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("new"), kPassed);
}

TEST_F(CampaignTest, GroupsHoldOnlyLikeNodes) {
  addNode("a", 8, "H100");
  addNode("b", 8, "A100");
  addNode("c", 8, "H100");
  addNode("d", 8, "A100");
  addNode("odd", 8, "B200");
  addCampaign("burn", kPairs);

  ASSERT_TRUE(runToEnd());
  EXPECT_THAT(groups(), UnorderedElementsAre(ElementsAre("a", "c"), ElementsAre("b", "d")));
  EXPECT_EQ(verdict("odd"), "Inconclusive/NotEnoughNodes");
}

TEST_F(CampaignTest, AFreedNodeIsBorrowedBackForOneLeftOver) {
  addNodes(4);
  badNodes = {"n3"};
  addCampaign("burn", R"({"concurrency": {"maxNodes": 2},
                          "tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [1, 2]}}]})");

  ASSERT_TRUE(runToEnd());
  EXPECT_THAT(groups(), ElementsAre(ElementsAre("n0", "n1"), ElementsAre("n0", "n2")));
  EXPECT_EQ(verdict("n2"), kPassed);
}

TEST_F(CampaignTest, PartOfAGroupIsNotHeldWhileAnotherCampaignHasTheRest) {
  addNodes(2);
  longestRunSeconds = 600;
  addCampaign("first", R"({"nodes": {"names": ["n1"]}, "tests": [{"name": "sdc", "sdc": {}}]})");
  runUntilStarted(1);
  addCampaign("burn", kPairs);
  runFor(10s);

  EXPECT_THAT(tainted(names::kTestingTaint), ElementsAre("n1"));
  EXPECT_EQ(result("n0").waiting->cause.reason, "NoPartners");
  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), kPassed);
}

TEST_F(CampaignTest, TheOlderCampaignGetsAFreeNode) {
  addNodes(1);
  const auto older = addCampaign("z", kSdc).meta.uid;
  now += 1s;
  addCampaign("a", kSdc);
  runUntilStarted(1);

  EXPECT_EQ(observed.nodes.at("n0").reservedBy, older);
}

TEST_F(CampaignTest, ABusyNodesWaitStartsWithItsTurn) {
  addNodes(6);
  occupy("n0");
  longestRunSeconds = 300;
  addCampaign("burn", R"({"nodes": {"waitTimeout": "10s"}, "concurrency": {"maxNodes": 1},
                          "tests": [{"name": "sdc", "sdc": {}}]})");
  runUntilStarted(5);
  observed.pods.erase("train/n0");

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), kPassed);
}

TEST_F(CampaignTest, ADrillLeavesARealQuarantineAsItIs) {
  auto& node = addNode("a");
  node.taints = {{names::kFailedTaint, "MissingDevices", "NoSchedule"}};
  node.quarantinedBy = "real";
  badNodes = {"a"};
  addCampaign("burn", R"({"nodes": {"include": ["Quarantined"]}, "drill": {"node": "a"},
                          "tests": [{"name": "sdc", "sdc": {}}]})");

  ASSERT_TRUE(runToEnd());
  EXPECT_TRUE(result("a").drill);
  EXPECT_THAT(node.taints, ElementsAre(Taint{names::kFailedTaint, "MissingDevices", "NoSchedule"}));
  EXPECT_EQ(node.quarantinedBy, "real");
}

TEST(Drill, OnlyAFailureThatItCouldCauseIsMarkedAsOne) {
  struct Case {
    std::string fault, reason, finding;
    bool drill;
  };
  for (const auto& test :
       {Case{"nan", "DataCorruption", "DataCorruption", true}, Case{"nan", "GpuLost", "GpuLost", false},
        Case{"nan", "DataCorruption", "UncorrectedEcc", false},
        Case{"slow", "DataCorruption", "DataCorruption", false}}) {
    Simulation fleet;
    fleet.addNode("a");
    fleet.report = [&](const std::string&, const CreateWorkload&) {
      return ResultDocument{
          .verdict = Verdict::Failed, .reason = test.reason, .findings = {{"gpu0", test.finding}}};
    };
    fleet.addCampaign("burn", R"({"tests": [{"name": "sdc", "sdc": {}}], "drill": {"node": "a", "fault": ")" +
                                  test.fault + R"("}})");

    ASSERT_TRUE(fleet.runToEnd());
    EXPECT_EQ(fleet.verdict("a"), "Failed/" + test.reason);
    EXPECT_EQ(fleet.result("a").drill, test.drill) << test.fault << " " << test.finding;
  }
}

TEST_F(CampaignTest, AnInconclusiveCampaignLeavesTheStandingVerdict) {
  addNodes(1);
  addCampaign("first", kSdc);
  ASSERT_TRUE(runToEnd());
  offered("n0") = 0;
  addCampaign("burn", kSdc);

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), "Inconclusive/NoDevices");
  EXPECT_EQ(observed.nodes.at("n0").labels.find(names::kVerdictLabel), "Passed");
}

TEST_F(CampaignTest, AReportFromAnotherNodeCountsForNothing) {
  addNodes(1);
  badNodes = {"n0"};
  addCampaign("burn", kSdc);
  runUntilStarted(1);
  observed.pods.begin()->second.node = "elsewhere";

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), "Inconclusive/WrongNode");
}

TEST_F(CampaignTest, AnUnreadableSpecEndsAFinishedCampaignThatIsJudgedAgain) {
  addNodes(1);
  auto& campaign = addCampaign("burn", R"({"tests": [{"name": "sdc", "sdc": {}}]})");
  ASSERT_TRUE(runToEnd());
  campaign.spec = nullptr;
  campaign.status.completed.reset();
  campaign.status.limitChanges = {{.time = now, .finished = now}};
  observed.results.begin()->second.status.verdict.reset();

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(result("n0").cause.reason, "InvalidSpec");
}

TEST_F(CampaignTest, AnUnreadableSpecStopsOnlyItsOwnCampaign) {
  addNodes(2);
  addCampaign("newer", R"({"tests": [{"name": "x", "quantum": {}}]})");
  addCampaign("burn", kSinglesThenPairs);

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(observed.campaigns.at("newer").status.conditions.front().cause.reason, "InvalidSpec");
  EXPECT_EQ(observed.campaigns.at("burn").status.phase, Phase::Passed);
}

}  // namespace
}  // namespace burnin::testing
