#include <gtest/gtest.h>

#include <limits>

#include "workload-images/worker/group/node_facts.hpp"
#include "workload-images/worker/hpl/verdict.hpp"

namespace burnin::worker {
namespace {

HplOutcome passedOnTwoNodes() {
  return {.requested = {1000, 100, 4, 4},
          .nodes = 2,
          .devicesPerNode = 8,
          .report = {HplStatus::Passed, {{"WC0", {960, 96, 4, 4}, 30, 1600, true}}},
          .log = "the end"};
}

TEST(HplVerdict, SharesTheSpeedAmongNodesAndDevices) {
  const auto document = judgeHpl(passedOnTwoNodes());
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_EQ(document.measurements,
            (std::map<std::string, double>{
                {"gflops", 1600}, {"gflopsPerNode", 800}, {"gflopsPerDevice", 100}, {"seconds", 30}}));
  EXPECT_EQ(document.parameters.at("n"), "960");
  EXPECT_EQ(document.log, "");
}

TEST(HplVerdict, ReportsTheSlowestOfSeveralRuns) {
  auto outcome = passedOnTwoNodes();
  outcome.report.runs.push_back({"WC0", {960, 96, 4, 4}, 40, 1200, true});
  EXPECT_EQ(judgeHpl(outcome).measurements.at("gflops"), 1200);
}

TEST(HplVerdict, DoesNotPassWhenMpirunFailsAfterwards) {
  auto outcome = passedOnTwoNodes();
  outcome.mpirun.signal = 11;
  EXPECT_EQ(judgeHpl(outcome).reason, "ToolFailed");
  EXPECT_EQ(judgeHpl(outcome).log, "the end");
}

TEST(HplVerdict, DoesNotPassWithoutAUsableSpeed) {
  for (const double gflops : {0.0, std::numeric_limits<double>::infinity()}) {
    auto outcome = passedOnTwoNodes();
    outcome.report.runs[0].gflops = gflops;
    EXPECT_EQ(judgeHpl(outcome).reason, "NoResult");
  }
}

TEST(HplVerdict, KeepsAWrongAnswerThroughATimeoutAndACrash) {
  auto outcome = passedOnTwoNodes();
  outcome.report.status = HplStatus::Failed;
  outcome.mpirun.code = 1;
  outcome.endedEarly = Inconclusive("TimedOut", "");
  EXPECT_EQ(judgeHpl(outcome).verdict, Verdict::Failed);
  EXPECT_TRUE(judgeHpl(outcome).measurements.empty());
}

TEST(NodeFacts, AGroupIsSizedForItsWeakestNode) {
  EXPECT_EQ(leastOf({{8, 500, true}, {4, 900, true}, {8, 700, false}}), (NodeFacts{4, 500, false}));
}

TEST(NodeFacts, SurviveTheTripToTheLauncher) {
  const NodeFacts facts{8, 85520809984, true};
  EXPECT_EQ(factsIn(parseDocument(formatDocument(toDocument(facts)))), facts);
}

}  // namespace
}  // namespace burnin::worker
