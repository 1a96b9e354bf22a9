#include "tests/unit/core/guarded_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::SizeIs;

/// 20 nodes, so a budget of three, which n0 to n2 have used up.
class SpentBudget : public GuardedFleet {
 protected:
  void spendOn(const std::string& reason) {
    joinMany(20);
    breakNodes({"n0", "n1", "n2"}, reason);
    campaign("first");
    ASSERT_THAT(quarantined(), ElementsAre("n0", "n1", "n2"));
    crashRate = 0.3;
  }

  void fail(const std::string& campaign, const std::string& node, const std::string& reason) {
    breakNodes({node}, reason);
    test(campaign, {node});
  }

  void releaseAndWait(const std::string& node) {
    release(node);
    runFor(2min);
  }

  void nodeEdited(const Node& /*node*/) override { EXPECT_THAT(quarantined(), SizeIs(::testing::Le(3))); }
};

TEST_F(SpentBudget, CorruptionDisplacesASlowNodeWhoseTaintComesBackWithRoom) {
  spendOn("Slow");
  fail("burn", "n9", "DataCorruption");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1", "n9"));
  EXPECT_THAT(labelled(Verdict::Failed), ElementsAre("n0", "n1", "n2", "n9"));
  EXPECT_EQ(result("n2", "first").withheld, Withheld::Budget);
  EXPECT_THAT(history("n2"), ElementsAre("Failed/Slow"));

  releaseAndWait("n9");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1", "n2"));
  EXPECT_EQ(observed.nodes.at("n2").taint(names::kFailedTaint)->value, "Slow");
  EXPECT_EQ(result("n2", "first").withheld, Withheld::No);
}

TEST_F(SpentBudget, OnlySlowNodesAreDisplaced) {
  spendOn("GpuLost");
  fail("burn", "n9", "DataCorruption");

  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1", "n2"));
  EXPECT_EQ(condition("BudgetExceeded"), "True");
}

TEST_F(SpentBudget, RoomGoesToTheGravestFirst) {
  spendOn("GpuLost");
  fail("slow", "n3", "Slow");
  fail("ecc", "n4", "UncorrectedEcc");
  fail("burn", "n5", "DataCorruption");

  releaseAndWait("n0");
  EXPECT_THAT(quarantined(), ElementsAre("n1", "n2", "n5"));
  EXPECT_EQ(condition("BudgetExceeded"), "False");
  releaseAndWait("n1");
  EXPECT_THAT(quarantined(), ElementsAre("n2", "n4", "n5"));
  releaseAndWait("n2");
  EXPECT_THAT(quarantined(), ElementsAre("n3", "n4", "n5"));
}

TEST_F(SpentBudget, ATaintLandsThoughItsCampaignIsGone) {
  spendOn("GpuLost");
  fail("burn", "n9", "DataCorruption");
  observed.campaigns.erase("burn");
  observed.results.erase("burn/n9");
  releaseAndWait("n0");

  EXPECT_THAT(quarantined(), Contains("n9"));
  badGpus.clear();
  gpus["n9"][0] = "GPU-spare";
  edit("n9").annotate(names::kRetestAnnotation, "failed");
  settle();
  EXPECT_THAT(labelled(Verdict::Passed), Contains("n9"));
}

TEST_F(SpentBudget, ATaintNeverLandsOnANodeThatWasReleasedMeanwhile) {
  spendOn("GpuLost");
  fail("burn", "n9", "DataCorruption");
  release("n9");
  releaseAndWait("n0");

  EXPECT_THAT(quarantined(), ElementsAre("n1", "n2"));
  EXPECT_THAT(labelled(Verdict::Failed), Not(Contains("n9")));
  EXPECT_THAT(observed.nodes.at("n9").notes, IsEmpty());
}

TEST_F(SpentBudget, ANodeThatWaitsForItsTaintIsStillChecked) {
  spendOn("GpuLost");
  fail("burn", "n9", "Slow");
  visits.clear();
  badGpus.clear();
  schedule(R"("every": "24h", "maxNodes": 5)");
  runFor(1h);

  EXPECT_THAT(visitsTo("n9"), SizeIs(1));
  EXPECT_EQ(scheduleStatus().nodes, 17);
  // A check is no retest.
  EXPECT_THAT(labelled(Verdict::Failed), Contains("n9"));
}

TEST_F(SpentBudget, AMilderFailureLaterDoesNotSoftenTheTaintThatWaits) {
  spendOn("GpuLost");
  fail("ecc", "n9", "UncorrectedEcc");
  fail("slow", "n9", "Slow");
  releaseAndWait("n0");

  ASSERT_THAT(quarantined(), Contains("n9"));
  EXPECT_EQ(observed.nodes.at("n9").taint(names::kFailedTaint)->value, "UncorrectedEcc");
}

TEST_F(SpentBudget, ADrillsTaintNeverLandsLate) {
  spendOn("GpuLost");
  breakNodes({"n9"}, "DataCorruption");
  campaign("burn", fmt::format(R"("nodes": {{"names": ["n9"]}}, "drill": {{"node": "n9"}}, {})", kSdc));
  ASSERT_TRUE(result("n9").drill);
  releaseAndWait("n0");

  EXPECT_THAT(quarantined(), ElementsAre("n1", "n2"));
}

TEST_F(SpentBudget, UninstallingDoesNotStrandAFailureThatDisplaces) {
  spendOn("Slow");
  breakNodes({"n9"}, "DataCorruption");
  addCampaign("burn", fmt::format(R"({{"nodes": {{"names": ["n9"]}}, {}}})", kSdc));
  while (!observed.results.contains("burn/n9") || !result("n9").verdict) step();
  observed.leaving = true;
  runFor(2min);

  EXPECT_THAT(quarantined(), Contains("n9"));
  EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
}

}  // namespace
}  // namespace burnin::testing
