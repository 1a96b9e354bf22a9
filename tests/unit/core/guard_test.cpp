#include "core/campaign/apply/budget.hpp"
#include "core/campaign/model/node_state.hpp"
#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Guard : public FleetTest {
 protected:
  Guard() { observed.quarantineBudget = Observed{}.quarantineBudget; }

  void release(const std::string& node) {
    std::erase_if(observed.nodes.at(node).taints,
                  [](const Taint& taint) { return taint.key == names::kFailedTaint; });
    observed.nodes.at(node).meta.version = newMeta(node).version;
  }

  /// Five nodes, of which four fail one after the other.
  void failMost(const std::string& ofSpec = R"("suspend": false)") {
    addNodes(5);
    badNodes = {"n0", "n1", "n2", "n3"};
    start(kOnce, ofSpec + R"(, "concurrency": {"maxNodes": 1})");
    runFor(10min);
  }
};

TEST_F(Guard, TheBudgetIsAShareOfTheGpuNodesAndAtLeastTwo) {
  addNodes(6);
  EXPECT_EQ(quarantineBudget(observed), 2);
  for (int i = 0; i < 34; ++i) addNode(fmt::format("more{}", i));
  for (int i = 0; i < 100; ++i) observed.nodes[fmt::format("cpu{}", i)] = {};
  EXPECT_EQ(quarantineBudget(observed), 6);
}

TEST_F(Guard, CampaignsShareTheBudgetThoughTheOperatorDies) {
  crashRate = 0.3;
  addNodes(8);
  badNodes = {"n0", "n1", "n4", "n5"};
  addCampaign("first",
              R"({"nodes": {"names": ["n0", "n1", "n2", "n3"]}, "tests": [{"name": "sdc", "sdc": {}}]})");
  start(kOnce, R"("nodes": {"names": ["n4", "n5", "n6", "n7"]})");
  finish();
  EXPECT_EQ(quarantined().size(), 2);
  for (const auto& node : badNodes) {
    const auto& labels = observed.nodes.at(node).labels;
    EXPECT_EQ(labels.find(names::kVerdictLabel), "Failed");
    EXPECT_NE(labels.find(names::kNoRemediationLabel).has_value(), quarantined().contains(node));
  }
  EXPECT_EQ(std::ranges::count(observed.results, Withheld::Budget,
                               [](const auto& entry) { return entry.second.status.withheld; }),
            2);
}

TEST_F(Guard, ASlotCountsWhileOurViewOfItsNodeIsOlderThanTheClaim) {
  observed.quarantineBudget = {.amount = 1, .isPercentage = false};
  addNodes(2);
  observed.ledgers[names::kLedger] = {newMeta(names::kLedger), {{"n0", {"another", 1'000'000}}}};
  const auto claim = [&] {
    return Budget{observed, Index{observed}, now}.claim(observed.nodes.at("n1"), "ours", {});
  };
  EXPECT_EQ(claim(), Budget::Answer::Denied);
  observed.nodes.at("n0").meta.version = 1'000'001;
  EXPECT_EQ(claim(), Budget::Answer::Granted);
}

TEST_F(Guard, AStoredFailureReachesItsTaintWithoutAWholeDecision) {
  addNodes(3);
  badNodes = {"n1"};
  start(kOnce);
  while (!observed.results.contains("burn/n1") || !result("n1").verdict) step();

  for (const auto* target : {"ledger", "node/n1"}) {
    EXPECT_THAT(tainted(names::kFailedTaint), IsEmpty());
    const auto actions = decideTaints(observed, timeouts, now);
    ASSERT_EQ(actions.size(), 1);
    EXPECT_EQ(targetOf(actions.front()), target);
    apply(actions.front());
  }
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n1"));
  EXPECT_THAT(decideTaints(observed, timeouts, now), IsEmpty());
}

TEST_F(Guard, ALedgerThatIsRefusedShowsInTheCampaign) {
  addNodes(1);
  longestRunSeconds = 1000;
  observed.refusals[kLedgerTarget] = "exceeded quota";
  start(kOnce);
  runFor(5s);
  EXPECT_EQ(status().conditions.front().cause.reason, "LedgerRefused");
}

TEST_F(Guard, WhenMostFailAlikeTheTestIsSuspectAndItsTaintsGo) {
  crashRate = 0.3;
  failMost();
  EXPECT_EQ(status().phase, Phase::Suspended);
  EXPECT_EQ(condition("TestSuspect"), "True");
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
  EXPECT_EQ(observed.nodes.at("n0").labels.find(names::kVerdictLabel), std::nullopt);
  EXPECT_EQ(verdict("n4"), "none");

  editSpec([](CampaignSpec& spec) { spec.continueIfSuspect = true; });
  finish();
  EXPECT_EQ(quarantined().size(), 2);
  for (const auto& node : badNodes) EXPECT_TRUE(standsFailed(observed.nodes.at(node))) << node;
  EXPECT_EQ(condition("TestSuspect"), "False");
}

TEST_F(Guard, ContinuingBringsBackNoTaintThatAPersonRemoved) {
  addNodes(5);
  badNodes = {"n0", "n1", "n2"};
  start(kOnce, R"("concurrency": {"maxNodes": 1})");
  while (quarantined().empty()) step();
  release("n0");
  runFor(10min);
  editSpec([](CampaignSpec& spec) { spec.continueIfSuspect = true; });
  finish();
  EXPECT_THAT(quarantined(), ElementsAre("n1", "n2"));
}

TEST_F(Guard, RetestsOfQuarantinedNodesMayAllFail) {
  for (const auto* name : {"a", "b", "c"}) {
    addNode(name).taints = {{names::kFailedTaint, "Slow", "NoSchedule"}};
    badNodes.insert(name);
  }
  run(kOnce, R"("nodes": {"include": ["Quarantined"]})");
  EXPECT_EQ(status().phase, Phase::Failed);
  EXPECT_EQ(quarantined(), badNodes);
}

TEST_F(Guard, ADrillDoesNotMakeATestSuspect) {
  addNodes(4);
  badNodes = {"n0", "n1", "n2"};
  addCampaign("burn", R"({"drill": {"node": "n0"}, "tests": [{"name": "sdc", "sdc": {}}]})");
  finish();
  EXPECT_TRUE(result("n0").drill);
  EXPECT_EQ(condition("TestSuspect"), "");
  // The budget is two, and a drill gives way.
  runFor(1min);
  EXPECT_THAT(quarantined(), ElementsAre("n1", "n2"));
}

TEST_F(Guard, FailuresOfDifferentKindsDoNotAddUp) {
  addNodes(4);
  report = [](const std::string& node, const CreateWorkload&) {
    return ResultDocument{.verdict = Verdict::Failed, .reason = node < "n2" ? "NvlinkDown" : "WrongResult"};
  };
  run(kOnce);
  EXPECT_EQ(status().phase, Phase::Failed);
  EXPECT_EQ(status().summary[Verdict::Failed], 4);
}

TEST_F(Guard, ADeadlineEndsASuspendedCampaignWithoutItsTaints) {
  failMost(R"("deadline": "1h")");
  finish();
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(verdict("n4"), "Untested/DeadlineExceeded");
}

TEST_F(Guard, OnlyNodesThatPassLoseThePendingTaint) {
  addNodes(4);
  observed.nodes.at("n3").cordoned = true;
  report = [](const std::string& node, const CreateWorkload&) {
    if (node == "n0") return measuring(100);
    return node == "n1" ? kWrongAnswer : ResultDocument{.reason = "ToolMissing"};
  };
  start(R"("limits": [])", R"("nodes": {"holdUntilPassed": true}, "concurrency": {"maxNodes": 1})");
  while (runs.empty()) step();
  EXPECT_EQ(tainted(names::kPendingTaint).size(), 4);
  finish();
  EXPECT_THAT(tainted(names::kPendingTaint), ElementsAre("n1", "n2", "n3"));
}

}  // namespace
}  // namespace burnin::testing
