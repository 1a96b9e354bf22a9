#include "core/campaign/model/phase.hpp"

#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using ::testing::ElementsAre;
using enum NodePhase;

class Phases : public FleetTest {
 protected:
  /// Each node's phases in the order that it had them, without repeats.
  std::map<std::string, std::vector<NodePhase>> follow() {
    std::map<std::string, std::vector<NodePhase>> phases;
    for (; !allCompleted(); step()) {
      for (const auto& [name, each] : observed.results) {
        auto& own = phases[each.spec.node];
        const auto phase = phaseOf(*observed.campaigns.at("burn").spec, each.status);
        if (own.empty() || own.back() != phase) own.push_back(phase);
      }
    }
    return phases;
  }
};

TEST_F(Phases, AnEarlyNodeAwaitsItsPeers) {
  addNodes(3);
  report = [](const std::string&, const CreateWorkload&) { return measuring(100); };
  start(kOnce, R"("concurrency": {"maxNodes": 1})");
  auto phases = follow();

  EXPECT_THAT(phases["n0"], ElementsAre(Ready, Running, AwaitingPeers, Ready, Concluded));
}

TEST_F(Phases, TheMembersOfAFailedGroupAreIsolated) {
  addNodes(4);
  badNodes = {"n0"};
  start(R"("groups": {"sizes": [2]})");
  auto phases = follow();

  EXPECT_THAT(phases["n0"], ElementsAre(Ready, Running, Isolating, Concluded));
  EXPECT_THAT(phases["n1"], ElementsAre(Ready, Running, Isolating, Running, Concluded));
}

TEST_F(Phases, AHotNodeAwaitsItsRack) {
  addRacks(1, 4);
  report = [](const std::string& node, const CreateWorkload&) {
    return node == "n0" ? ResultDocument{.verdict = Verdict::Failed, .reason = "ThermalSlowdown"}
                        : measuring(100);
  };
  start(kOnce, R"("concurrency": {"maxNodes": 1}, "failureDomains": ["rack"])");
  auto phases = follow();

  EXPECT_THAT(phases["n0"], ElementsAre(Ready, Running, AwaitingDomain, Concluded));
}

}  // namespace
}  // namespace burnin::testing
