#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Outages : public FleetTest {
 protected:
  Outages() {
    report = [](const std::string&, const CreateWorkload&) { return measuring(100); };
  }

  void goDown(const std::string& node) {
    observed.nodes.at(node).ready = false;
    observed.nodes.at(node).readyChanged = now;
  }

  void runUntilUnderLoad(const std::string& node) {
    runFor(5s);
    while (!result(node).current || !result(node).current->started) step();
  }

  void reboot(const std::string& node) {
    runUntilUnderLoad(node);
    observed.nodes.at(node).bootId += "x";
    std::erase_if(observed.pods, [&](const auto& entry) { return entry.second.node == node; });
  }

  void startLongRuns(const std::string& ofSpec = R"("suspend": false)", int racks = 2, int size = 2) {
    addRacks(racks, size);
    for (auto& [name, node] : observed.nodes) node.bootId = "boot";
    longestRunSeconds = 600;
    start(R"("iterations": 8)", ofSpec);
  }

  /// All at the same moment, each time.
  void rebootThreeTimes(const Names& nodes) {
    const auto isUnderLoad = [&](const std::string& node) {
      return result(node).verdict || (result(node).current && result(node).current->started);
    };
    for (int i = 0; i < 3; ++i) {
      runFor(3min);
      while (!std::ranges::all_of(nodes, isUnderLoad)) step();
      for (const auto& node : nodes) {
        observed.nodes.at(node).bootId += "x";
        std::erase_if(observed.pods, [&](const auto& entry) { return entry.second.node == node; });
      }
    }
    finish();
  }
};

TEST_F(Outages, OneRebootIsReportedAndASecondFails) {
  startLongRuns();
  reboot("n0");
  runFor(3min);
  reboot("n2");
  runFor(3min);
  reboot("n2");
  finish();
  EXPECT_EQ(verdict("n0"), kPassed);
  EXPECT_THAT(result("n0").cause.message, HasSubstr("it rebooted during hpl"));
  EXPECT_EQ(verdict("n2"), "Failed/NodeUnstable");
  EXPECT_THAT(quarantined(), ElementsAre("n2"));
}

TEST_F(Outages, ANodeThatNeverComesBackFailsUnlessItsRackWentDownToo) {
  startLongRuns(R"("failureDomains": ["rack"])");
  runUntilUnderLoad("n0");
  for (const auto* node : {"n0", "n1", "n2"}) goDown(node);
  finish();
  EXPECT_EQ(verdict("n0"), "Inconclusive/NodeNotReady");
  EXPECT_EQ(verdict("n2"), "Failed/NodeDown");
  EXPECT_THAT(quarantined(), ElementsAre("n2"));
}

TEST_F(Outages, ANodeThatIsCordonedBeforeItsRebootIsBeingWorkedOn) {
  startLongRuns(R"("nodes": {"allowedOutages": 0})");
  runUntilUnderLoad("n0");
  observed.nodes.at("n0").cordoned = true;
  reboot("n0");
  finish();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Outages, TwoOfTwelveDoNotExcuseEachOther) {
  startLongRuns(R"("suspend": false)", 1, 12);
  rebootThreeTimes({"n0", "n1"});
  EXPECT_EQ(verdict("n0"), "Failed/NodeUnstable");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1"));
}

TEST_F(Outages, NorDoTwoOfARackOfSix) {
  startLongRuns(R"("failureDomains": ["rack"])", 2, 6);
  rebootThreeTimes({"n0", "n1"});
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1"));
}

TEST_F(Outages, AMinorityThatGoesDownTogetherNeitherPassesNorFails) {
  startLongRuns(R"("suspend": false)", 3, 4);
  rebootThreeTimes({"n0", "n1", "n2", "n3"});
  EXPECT_EQ(verdict("n0"), "Inconclusive/NodeWentDown");
  EXPECT_THAT(result("n0").cause.message, HasSubstr("spec.failureDomains"));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Outages, ARackThatLosesPowerIsExcused) {
  startLongRuns(R"("failureDomains": ["rack"])", 3, 4);
  rebootThreeTimes({"n0", "n1", "n2", "n3"});
  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Outages, ABriefOutageOfTheWholeClusterExcusesTheTwoThatWereUnderTest) {
  startLongRuns(R"("nodes": {"names": ["n0", "n1"]})", 1, 12);
  for (int i = 0; i < 2; ++i) {
    runUntilUnderLoad("n0");
    for (const auto& [name, node] : observed.nodes) goDown(name);
    runFor(30s);
    for (auto& [name, node] : observed.nodes) std::tie(node.ready, node.readyChanged) = std::pair{true, now};
    runFor(3min);
  }
  finish();
  EXPECT_EQ(result("n0").outages.size(), 2);
  EXPECT_EQ(status().phase, Phase::Passed);
}

}  // namespace
}  // namespace burnin::testing
