#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

std::set<std::string> taintedWhenDcgmIsUnclearOn(const std::function<bool(const std::string&)>& isUnclear) {
  Simulation cluster;
  cluster.addNodes(16);
  cluster.report = [&](const std::string& node, const CreateWorkload&) {
    return isUnclear(node) ? ResultDocument{.reason = "DiagnosticUnclear", .message = "pcie failed"}
                           : measuring(1);
  };
  cluster.addCampaign("burn", R"({"tests": [{"name": "dcgm", "dcgm": {}}]})");
  EXPECT_TRUE(cluster.runToEnd());
  EXPECT_NE(cluster.verdict("n3"), kPassed);
  return cluster.tainted(names::kFailedTaint);
}

TEST(DcgmPeers, AnUnclearFailureTaintsOnlyANodeWhoseLikePass) {
  EXPECT_THAT(taintedWhenDcgmIsUnclearOn([](const auto& node) { return node == "n3"; }),
              ::testing::ElementsAre("n3"));
  EXPECT_THAT(taintedWhenDcgmIsUnclearOn([](const auto&) { return true; }), ::testing::IsEmpty());
}

}  // namespace
}  // namespace burnin::testing
