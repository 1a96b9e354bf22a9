#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class AcrossCampaigns : public TendedFleet {
 protected:
  static constexpr const char* kHpl = R"("tests": [{"name": "hpl", "hpl": {}}])";

  AcrossCampaigns() {
    joinMany(16);
    idleStride = 10min;
    report = [this, usual = report](const std::string& node, const CreateWorkload& workload) {
      auto document = usual(node, workload);
      return troubles.contains(node) ? troubles.at(node) : document;
    };
    campaign("first", kHpl);
  }

  void checkOneAtATime() { schedule(R"("every": "24h", "maxNodes": 1)", kHpl); }

  void testAlone(const std::string& name, const std::string& node) {
    campaign(name, fmt::format(R"("nodes": {{"names": ["{}"]}}, {})", node, kHpl));
  }

  bool standsPassed(const std::string& node) const {
    return observed.nodes.at(node).labels.find(names::kVerdictLabel) == "Passed";
  }

  std::map<std::string, ResultDocument> troubles;
};

TEST_F(AcrossCampaigns, ALoneNewNodeIsJudgedAgainstTheFleet) {
  join("new");
  gflops["new"] = 75;
  testAlone("gate", "new");
  EXPECT_EQ(verdict("new", "gate"), "Failed/Slow");
  EXPECT_THAT(result("new", "gate").cause.message, HasSubstr("25.0% below the median of 16 peers"));
}

TEST_F(AcrossCampaigns, OtherSettingsGiveNoPeers) {
  join("new");
  gflops["new"] = 75;
  campaign("gate", R"("nodes": {"names": ["new"]}, "tests": [{"name": "hpl", "hpl": {"n": 4096}}])");
  EXPECT_EQ(verdict("new", "gate"), kPassed);
}

TEST_F(AcrossCampaigns, BatchesOfOneFailASlowNodeAndTwoThatHang) {
  gflops["n3"] = 75;
  troubles["n5"] = {.reason = "TimedOut"};
  troubles["n9"] = {.reason = "NvmlHung"};
  checkOneAtATime();
  runFor(96h);
  EXPECT_THAT(quarantined(), ElementsAre("n3", "n5", "n9"));
}

TEST_F(AcrossCampaigns, ANodeThatHangsNoLongerStandsAsPassedUntilItPassesAgain) {
  ASSERT_TRUE(standsPassed("n5"));
  troubles["n5"] = {.reason = "TimedOut"};
  testAlone("second", "n5");
  EXPECT_EQ(result("n5", "second").verdict, Verdict::Inconclusive);
  EXPECT_FALSE(standsPassed("n5"));
  EXPECT_TRUE(record("n5").contains("doubt"));

  troubles.clear();
  testAlone("third", "n5");
  EXPECT_TRUE(standsPassed("n5"));
  EXPECT_FALSE(record("n5").contains("doubt"));
}

TEST_F(AcrossCampaigns, TheThirdHangFailsANodeWhetherItEndsBeforeOrAfterItsPeersPass) {
  troubles["n0"] = troubles["n9"] = {.reason = "NvmlHung"};
  const auto oneByOne = fmt::format(R"("concurrency": {{"maxNodes": 1}}, {})", kHpl);
  campaign("second", oneByOne);
  campaign("third", oneByOne);
  EXPECT_THAT(quarantined(), IsEmpty());
  campaign("fourth", oneByOne);
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n9"));
  EXPECT_THAT(result("n0", "fourth").cause.message, HasSubstr("in 3 campaigns in a row"));
}

TEST_F(AcrossCampaigns, AToolThatHangsEverywhereFailsNobody) {
  for (const auto& [name, node] : observed.nodes) troubles[name] = {.reason = "TimedOut"};
  checkOneAtATime();
  runFor(120h);
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(AcrossCampaigns, ANodeThatKeepsUpButHasDroppedIsNamed) {
  gflops["n2"] = 106;
  campaign("second", kHpl);
  gflops["n2"] = 100;
  campaign("third", kHpl);
  EXPECT_EQ(verdict("n2", "third"), kPassed);
  EXPECT_THAT(result("n2", "third").warnings, Contains(::testing::Field(&Cause::reason, "SlowerThanBefore")));
}

TEST_F(AcrossCampaigns, ADropOfTheWholeFleetIsAFindingAndStartsANewBaseline) {
  for (const auto& [name, node] : observed.nodes) gflops[name] = 85;
  campaign("second", kHpl);
  EXPECT_EQ(verdict("n2", "second"), "Inconclusive/FleetSlowdown");
  EXPECT_EQ(observed.campaigns.at("second").status.findings.size(), 1);
  campaign("third", kHpl);
  EXPECT_EQ(observed.campaigns.at("third").status.phase, Phase::Passed);
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(AcrossCampaigns, TheSameDropTaintsNobodyInBatchesOfOne) {
  for (const auto& [name, node] : observed.nodes) gflops[name] = 85;
  checkOneAtATime();
  for (int hour = 0; hour < 120; ++hour) {
    runFor(1h);
    ASSERT_THAT(quarantined(), IsEmpty()) << hour;
  }
  for (const auto& [name, node] : observed.nodes) EXPECT_TRUE(standsPassed(name)) << name;
}

TEST_F(AcrossCampaigns, ARepairedNodeIsCheckedDailyForAWeek) {
  gflops["n3"] = 50;
  campaign("second", kHpl);
  ASSERT_THAT(quarantined(), ElementsAre("n3"));
  gflops.clear();
  edit("n3").annotate(names::kRetestAnnotation, "failed");
  settle();
  ASSERT_THAT(quarantined(), IsEmpty());

  visits.clear();
  schedule(R"("every": "720h")", kHpl);
  runFor(14 * 24h);
  EXPECT_EQ(visitsTo("n4", "hpl").size(), 1);
  EXPECT_EQ(visitsTo("n3", "hpl").size(), 7);
}

TEST_F(AcrossCampaigns, APassOfAnotherKindOfTestEndsNoDoubtAndIsNoWitness) {
  for (const auto& [name, node] : observed.nodes) troubles[name] = {.reason = "TimedOut"};
  for (int round = 0; round < 4; ++round) {
    testAlone(fmt::format("hangs{}", round), "n5");
    const auto hanging = std::exchange(troubles, {});
    campaign(fmt::format("other{}", round), kSdc);
    troubles = hanging;
    EXPECT_FALSE(standsPassed("n5"));
    EXPECT_FALSE(record("n5").contains("verdict"));
  }
  EXPECT_THAT(quarantined(), IsEmpty());

  troubles.clear();
  campaign("mended", R"("tests": [{"name": "longer", "hpl": {}, "timeout": "3h"}])");
  EXPECT_TRUE(standsPassed("n5"));
}

TEST_F(AcrossCampaigns, AWitnessThatHasDroppedTooIsNotTainted) {
  for (int i = 16; i < 40; ++i) join(fmt::format("n{}", i));
  campaign("second", kHpl);
  occupy("n9");
  addCampaign("third", fmt::format(R"({{"nodes": {{"waitTimeout": "10h"}}, {}}})", kHpl));
  runFor(1h);
  for (const auto& [name, node] : observed.nodes) gflops[name] = 70;
  observed.pods.erase("train/n9");
  settle();
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(result("n9", "third").verdict, Verdict::Inconclusive);
}

TEST_F(AcrossCampaigns, TheNodesOfAFindingNoLongerStandAsPassed) {
  for (const auto* node : {"n0", "n1", "n2"}) {
    edit(node).labels.add("rack", "hot");
    troubles[node] = {.verdict = Verdict::Failed, .reason = "PowerBrake"};
  }
  campaign("second", fmt::format(R"("failureDomains": ["rack"], {})", kHpl));
  EXPECT_EQ(verdict("n1", "second"), "Inconclusive/DomainFault");
  EXPECT_FALSE(standsPassed("n1"));
}

TEST_F(AcrossCampaigns, ASlowClassThatAScheduleMeetsLastIsStillAFinding) {
  for (int i = 0; i < 6; ++i) gflops[join(fmt::format("z{}", i)).meta.name] = 90;
  schedule(R"("every": "24h", "maxNodes": 1)", R"("tests": [{"name": "hpl", "hpl": {"blockSize": 512}}])");
  runFor(48h);
  EXPECT_THAT(quarantined(), IsEmpty());
  for (int i = 0; i < 6; ++i)
    EXPECT_EQ(record(fmt::format("z{}", i)).at("doubt").at("reason"), "SharedSlowdown");
}

}  // namespace
}  // namespace burnin::testing
