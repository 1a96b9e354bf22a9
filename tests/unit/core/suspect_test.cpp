#include "tests/unit/core/guarded_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

class Suspicion : public GuardedFleet {
 protected:
  void expectNoFailureStands() {
    EXPECT_THAT(quarantined(), IsEmpty());
    EXPECT_THAT(labelled(Verdict::Failed), IsEmpty());
    for (const auto& [name, node] : observed.nodes) {
      EXPECT_THAT(node.notes, IsEmpty()) << name;
      EXPECT_FALSE(node.condition && node.condition->status == "False") << name;
    }
    for (const auto& [name, record] : observed.records) {
      EXPECT_EQ(record.quarantine, nullptr) << name;
      EXPECT_EQ(record.offences, 0) << name;
      EXPECT_THAT(record.badDevices, IsEmpty()) << name;
    }
  }

  void startWithAFloorTenTimesTooHigh(const std::string& ofSpec) {
    start(R"("limits": [{"measurement": "gflopsPerNode", "min": 900}])", ofSpec);
    runFor(20min);
  }
};

TEST_F(Suspicion, BusyNodesDoNotCountAsPasses) {
  joinMany(40);
  for (int i = 16; i < 40; ++i) occupy(fmt::format("n{}", i));
  breakEveryNode("CheckFailed");
  addCampaign("burn", fmt::format("{{{}}}", kSdc));
  runFor(10min);

  EXPECT_EQ(condition("TestSuspect"), "True");
  expectNoFailureStands();
}

TEST_F(Suspicion, ASchedulesBatchesOfTwoAddUp) {
  joinMany(24);
  breakEveryNode("CheckFailed");
  crashRate = 0.2;
  schedule(R"("every": "24h", "maxNodes": 2)");
  runFor(2h);

  EXPECT_THAT(visits, SizeIs(::testing::Le(4)));
  EXPECT_EQ(scheduleStatus().conditions.at(0).cause.reason, "CampaignSuspended");
  EXPECT_EQ(scheduleStatus().nodes, 24);
  expectNoFailureStands();
}

TEST_F(Suspicion, BatchesOfOneAddUpThoughTheirCampaignsAreGone) {
  joinMany(8);
  breakEveryNode("DataCorruption");
  schedule(R"("every": "24h", "maxNodes": 1, "historyLimit": 0)");
  runFor(2h);

  EXPECT_THAT(visits, SizeIs(3));
  expectNoFailureStands();
}

TEST_F(Suspicion, AFloorTypedTenTimesTooHighLeavesNoMark) {
  joinMany(100);
  startWithAFloorTenTimesTooHigh(R"("concurrency": {"maxNodes": 25})");

  EXPECT_EQ(condition("TestSuspect"), "True");
  expectNoFailureStands();
}

TEST_F(Suspicion, NorDoesItWhereFailuresAreOnlyReported) {
  joinMany(20);
  crashRate = 0.2;
  startWithAFloorTenTimesTooHigh(R"("onFailure": "Report", "concurrency": {"maxNodes": 5})");

  EXPECT_EQ(condition("TestSuspect"), "True");
  expectNoFailureStands();
}

TEST_F(Suspicion, NodesGetTheirEarlierPassesBack) {
  joinMany(12);
  campaign("first");
  startWithAFloorTenTimesTooHigh(R"("concurrency": {"maxNodes": 2})");

  expectNoFailureStands();
  EXPECT_THAT(labelled(Verdict::Passed), SizeIs(12));
  for (const auto& [name, record] : observed.records) EXPECT_EQ(record.verdict, Verdict::Passed) << name;
}

TEST_F(Suspicion, AnEarlierFailureOutlivesIt) {
  joinMany(8);
  breakNodes({"n0"}, "UncorrectedEcc");
  campaign("first", fmt::format(R"("onFailure": "Report", {})", kSdc));
  startWithAFloorTenTimesTooHigh(R"("concurrency": {"maxNodes": 1})");

  EXPECT_EQ(condition("TestSuspect"), "True");
  EXPECT_THAT(labelled(Verdict::Failed), ElementsAre("n0"));
}

TEST_F(Suspicion, DeletingItsCampaignAtOnceLeavesNoMarkEither) {
  joinMany(12);
  breakEveryNode("CheckFailed");
  addCampaign("burn", fmt::format(R"({{"concurrency": {{"maxNodes": 2}}, {}}})", kSdc));
  while (condition("TestSuspect") != "True") step();
  observed.campaigns.at("burn").meta.deleted = now;
  runFor(10min);

  EXPECT_THAT(observed.campaigns, IsEmpty());
  expectNoFailureStands();
}

TEST_F(Suspicion, TheHardwaresOwnReportIsNeverSuspect) {
  joinMany(20);
  breakNodes({"n0", "n1", "n2"}, "UncorrectedEcc");
  test("burn", {"n0", "n1", "n2"});

  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1", "n2"));
}

TEST_F(Suspicion, NorIsATestThatLikeNodesHavePassed) {
  joinMany(20);
  campaign("first");
  breakNodes({"n0", "n1", "n2"}, "DataCorruption");
  test("burn", {"n0", "n1", "n2"});

  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1", "n2"));
}

TEST_F(Suspicion, PassesUnderOtherSettingsVouchForNothing) {
  joinMany(20);
  campaign("first", R"("tests": [{"name": "hpl", "hpl": {}}])");
  startWithAFloorTenTimesTooHigh(R"("nodes": {"names": ["n0", "n1", "n2"]})");

  EXPECT_EQ(condition("TestSuspect"), "True");
  expectNoFailureStands();
}

TEST_F(Suspicion, AScheduleThatMeetsThreeBadNodesGoesOn) {
  for (const auto* reason : {"UncorrectedEcc", "DataCorruption"}) {
    const auto first = gpus.size();
    for (auto i = first; i < first + 20; ++i) join(fmt::format("n{}", i));
    schedule(R"("every": "4h", "maxNodes": 3)");
    runFor(1h);
    for (auto i = first; i < first + 3; ++i) breakNodes({fmt::format("n{}", i)}, reason);
    runFor(4h);

    EXPECT_THAT(quarantined(), SizeIs(badGpus.size())) << reason;
    EXPECT_EQ(scheduleStatus().conditions.at(0).status, "True") << reason;
    EXPECT_EQ(scheduleStatus().overdueNodes, 0) << reason;
  }
}

TEST_F(Suspicion, ItIsSuspectOnOneProductThoughAnotherPassesIt) {
  joinMany(12);
  for (const auto* name : {"old0", "old1", "old2", "old3"}) {
    addNode(name, 2, "V100");
    gpus[name] = {fmt::format("GPU-{}-0", name)};
    breakNodes({name}, "CheckFailed");
  }
  addCampaign("burn", fmt::format("{{{}}}", kSdc));
  runFor(10min);

  EXPECT_EQ(condition("TestSuspect"), "True");
  expectNoFailureStands();
}

TEST_F(Suspicion, NodesThatFailOneByOneWhileOthersPassStayFailed) {
  joinMany(5);
  schedule(R"("every": "2h", "maxNodes": 1)");
  for (const auto* node : {"n0", "n1", "n2"}) {
    runFor(4h);
    breakNodes({node}, "DataCorruption");
  }
  runFor(4h);

  EXPECT_THAT(labelled(Verdict::Failed), ElementsAre("n0", "n1", "n2"));
  EXPECT_EQ(scheduleStatus().conditions.at(0).status, "True");
}

TEST_F(Suspicion, TheLabelsThatRelease86e70c0LeftBehindAreTakenBack) {
  joinMany(4);
  breakNodes({"n0"}, "CheckFailed");
  campaign("burn", fmt::format(R"("onFailure": "Report", {})", kSdc));
  edit("n0").notes.clear();
  observed.campaigns.at("burn").status.conditions.push_back({"TestSuspect", "True", {"CheckFailed"}});
  runFor(1min);

  expectNoFailureStands();
}

}  // namespace
}  // namespace burnin::testing
