#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// 48 nodes, n00 to n47, with no `failureDomains`.
class SharedCause : public FleetTest {
 protected:
  SharedCause() {
    storesJson = true;
    for (int i = 0; i < 48; ++i) addNode(fmt::format("n{:02}", i));
  }

  static int numberOf(const std::string& node) { return std::stoi(node.substr(1)); }

  static ptrdiff_t countIn(const Names& nodes, int first, int last) {
    return std::ranges::count_if(
        nodes, [&](const auto& node) { return numberOf(node) >= first && numberOf(node) <= last; });
  }

  void giveSpeeds(const std::function<double(int)>& speedOf) {
    report = [=](const std::string& node, const CreateWorkload&) {
      return measuring(speedOf(numberOf(node)));
    };
  }

  void expectFinding(const std::string& reason, int nodes) const {
    ASSERT_EQ(status().findings.size(), 1);
    EXPECT_EQ(status().findings[0].cause.reason, reason);
    EXPECT_EQ(status().findings[0].nodeCount, nodes);
    EXPECT_EQ(status().summary[Verdict::Inconclusive], nodes);
  }
};

TEST_F(SharedCause, ASecondCoolingClassIsAFinding) {
  giveSpeeds([](int node) { return (node % 4 == 1 ? 93 : 100) * (1 + 0.002 * (node % 7 - 3)); });
  run(kOnce);
  EXPECT_THAT(quarantined(), IsEmpty());
  expectFinding("SharedSlowdown", 12);
  EXPECT_THAT(status().findings[0].nodes, ::testing::Contains("n05"));
}

TEST_F(SharedCause, AHotRackIsAFindingAndExcusesNoFarSlowerNode) {
  giveSpeeds([](int node) { return node == 30 ? 50 : node < 8 ? 80 : 100; });
  run(kOnce);
  EXPECT_THAT(quarantined(), ElementsAre("n30"));
  expectFinding("SharedSlowdown", 8);
}

TEST_F(SharedCause, FewerThanATenthAreNoCluster) {
  giveSpeeds([](int node) { return node < 4 ? 80 : 100; });
  run(kOnce);
  EXPECT_THAT(quarantined(), ElementsAre("n00", "n01", "n02", "n03"));
}

TEST_F(SharedCause, AWellKnownLabelIsAFailureDomain) {
  for (auto& [name, node] : observed.nodes)
    node.labels.add("topology.k8s.aws/network-node-layer-3", fmt::format("nn-{}", numberOf(name) / 4));
  giveSpeeds([](int node) { return node < 4 ? 80 : 100; });
  run(kOnce);
  EXPECT_THAT(quarantined(), IsEmpty());
  expectFinding("DomainFault", 4);
  EXPECT_EQ(status().findings[0].domain, "topology.k8s.aws/network-node-layer-3=nn-0");
}

TEST_F(SharedCause, NodesBehindADeadSwitchAreAFindingHoweverFew) {
  groupReport = [](const Names& nodes) { return countIn(nodes, 8, 11) > 0 ? kCrashed : measuring(100); };
  run(R"("groups": {"sizes": [4]})");
  EXPECT_THAT(quarantined(), IsEmpty());
  expectFinding("DomainFault", 4);
}

TEST_F(SharedCause, NodesThatPassWithEachOtherAndFailWithOutsidersAreAFinding) {
  groupReport = [](const Names& nodes) {
    const auto inside = countIn(nodes, 6, 13);
    return inside > 0 && inside < std::ssize(nodes) ? kCrashed : measuring(100);
  };
  run(R"("groups": {"sizes": [4]}, "iterations": 3)");
  EXPECT_THAT(quarantined(), IsEmpty());
  const auto split = std::ranges::find(status().findings, "NetworkSplit",
                                       [](const auto& each) { return each.cause.reason; });
  ASSERT_NE(split, status().findings.end());
  EXPECT_THAT(split->cause.message, HasSubstr("points at the network between them"));
  for (const auto& node : split->nodes) EXPECT_EQ(result(node).verdict, Verdict::Inconclusive);
}

TEST_F(SharedCause, NoCompanyExcusesAWrongAnswer) {
  groupReport = [](const Names& nodes) { return countIn(nodes, 8, 13) > 0 ? kWrongAnswer : measuring(100); };
  run(R"("groups": {"sizes": [4]})", R"("onSuspectTest": "Continue")");
  EXPECT_THAT(quarantined(), ElementsAre("n08", "n09", "n10", "n11", "n12", "n13"));
}

TEST_F(SharedCause, ALoneNodeThatCrashesItsGroupsStillFails) {
  groupReport = [](const Names& nodes) { return has(nodes, "n21") ? kCrashed : measuring(100); };
  run(R"("groups": {"sizes": [8]})");
  EXPECT_THAT(quarantined(), ElementsAre("n21"));
  EXPECT_EQ(status().summary[Verdict::Passed], 47);
}

TEST_F(SharedCause, AFleetThatDropsInMidSoakIsAFindingAndNobodyIsTainted) {
  report = [this](const std::string&, const CreateWorkload&) {
    return measuring(runs.size() > size_t{48} * 20 ? 70 : 100);
  };
  run(R"("iterations": 40)");
  EXPECT_THAT(quarantined(), IsEmpty());
  expectFinding("FleetSlowdown", 48);
}

}  // namespace
}  // namespace burnin::testing
