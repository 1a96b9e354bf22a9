#include <nlohmann/json.hpp>

#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// Single nodes, which report what `reports` has for each of their runs in turn, and then the last again.
class Judging : public FleetTest {
 protected:
  Judging() {
    storesJson = true;
    report = [this](const std::string& node, const CreateWorkload&) {
      const auto own = reports.find(node);
      return own == reports.end() ? usual : own->second.at(std::min(runsOf(node), own->second.size()) - 1);
    };
  }

  static ResultDocument withTrait(double gflops, const std::string& name, const std::string& value) {
    auto document = measuring(gflops);
    document.traits[name] = value;
    return document;
  }

  static ResultDocument withGpus(double slowest) {
    auto document = measuring(100);
    for (const double speed : {50.0, 50.0, 50.0, slowest}) {
      document.devices.push_back({.name = fmt::format("gpu{}", document.devices.size()),
                                  .measurements = {{"gflopsPerDevice", speed}}});
    }
    addRanges(document, {"gflopsPerDevice"});
    return document;
  }

  ResultDocument usual = measuring(100);
  std::map<std::string, std::vector<ResultDocument>> reports;
};

TEST_F(Judging, APlainGapTakesAFewRunsAndGivesASentence) {
  addNodes(20);
  auto slow = measuring(90.9);
  slow.findings = {{"gpu3", "ThermalSlowdown", "the hardware lowered its clock", Severity::Warn}};
  reports["n7"] = {slow};
  run(kOnce);
  EXPECT_THAT(quarantined(), ElementsAre("n7"));
  EXPECT_EQ(verdict("n7"), "Failed/Slow");
  EXPECT_EQ(result("n7").cause.message,
            "test hpl: gflopsPerNode 9.1% below the median of 19 peers in 4 of 4 runs; gpu3: the hardware "
            "lowered its clock");
  EXPECT_EQ(stored("n7").at("findings").at(0).at("details").at("usual"), "100");
  EXPECT_EQ(runs.size(), 23);
}

TEST_F(Judging, OneSlowRunIsRepeatedAndForgiven) {
  addNodes(6);
  reports["n0"] = {measuring(80), measuring(100)};
  reports["n1"] = {measuring(94), measuring(100)};
  run(kOnce);
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_THAT(result("n0").cause.message, HasSubstr("20.0% below the median of 5 peers in 1 of 8 runs"));
  EXPECT_EQ(runsOf("n1"), 3);
}

TEST_F(Judging, AClearOutlierWithinTheLimitIsNamedAndPasses) {
  addNodes(6);
  reports["n0"] = {measuring(94)};
  reports["n1"] = {measuring(98)};
  run(kOnce);
  EXPECT_EQ(status().phase, Phase::Passed);
  ASSERT_EQ(status().warnings.size(), 1);
  EXPECT_EQ(status().warnings[0].cause.reason, "BehindPeers");
  EXPECT_EQ(status().warnings[0].cause.message,
            "n0: gflopsPerNode 6.0% below the median of 5 peers in 3 of 3 runs");
  EXPECT_EQ(status().warnings[0].nodeCount, 1);
}

TEST_F(Judging, ANodeThatIsSlowEveryThirdRunFails) {
  addNodes(24);
  for (int i = 0; i < 15; ++i) reports["n0"].push_back(measuring(i % 3 == 2 ? 88 : 100));
  run(R"("iterations": 5)");
  EXPECT_EQ(verdict("n0"), "Failed/Slow");
}

TEST_F(Judging, AGapWithinTheNoiseIsNotDecisive) {
  addNodes(24);
  report = [&](const std::string&, const CreateWorkload&) {
    return measuring(std::normal_distribution{100.0, 10.0}(random));
  };
  run(R"("iterations": 5)");
  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Judging, SlowNodesThatGoFirstUnderACapAreStillFound) {
  addNodes(8);
  reports["n0"] = reports["n1"] = {measuring(80)};
  run(kOnce, R"("concurrency": {"maxNodes": 1})");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1"));
  EXPECT_EQ(status().summary[Verdict::Passed], 6);
}

TEST_F(Judging, TheOrderOfTheNodesDecidesNothing) {
  for (const int first : {0, 54}) {
    observed = {.quarantineBudget = observed.quarantineBudget};
    reports.clear();
    for (int i = 0; i < 64; ++i) addNode(fmt::format("n{:02}", i));
    for (int i = first; i < first + 10; ++i) reports[fmt::format("n{:02}", i)] = {measuring(80)};
    run(kOnce, R"("concurrency": {"maxNodes": "25%"})");
    EXPECT_EQ(status().summary[Verdict::Passed], 54) << first;
    for (const auto& [node, own] : reports) EXPECT_EQ(verdict(node), "Inconclusive/SharedSlowdown");
  }
}

TEST_F(Judging, AGpuThatDropsInTwoOfSixteenRunsIsNamed) {
  addNodes(60);
  for (int i = 0; i < 16; ++i) reports["n7"].push_back(measuring(i == 4 || i == 11 ? 88.5 : 100));
  run(R"("iterations": 16)");
  ASSERT_EQ(status().warnings.size(), 1);
  EXPECT_THAT(status().warnings[0].cause.message, HasSubstr("n7: gflopsPerNode 11.5% below"));
}

TEST_F(Judging, ALongWaitForPeersDoesNotUseUpTheWaitForABusyNode) {
  addNodes(3);
  reports["n0"] = {measuring(70)};
  start(kOnce, R"("nodes": {"waitTimeout": "5m"}, "concurrency": {"maxNodes": 1, "startInterval": "10m"})");
  runFor(5min);
  occupy("n0");
  runFor(17min);
  observed.pods.erase("train/n0");
  finish();
  EXPECT_EQ(verdict("n0"), "Failed/Slow");
}

TEST_F(Judging, AnotherModelIsNoPeer) {
  addNodes(5);
  addNode("old", 8, "A100");
  reports["old"] = {measuring(40)};
  run(kOnce);
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_THAT(result("old").cause.message, HasSubstr("too few like nodes"));
}

TEST_F(Judging, AnOddPowerLimitThatCostsSpeedIsInconclusiveAndNamed) {
  addNodes(24);
  usual = withTrait(100, "powerLimit", "700 W");
  reports["n2"] = {withTrait(55, "powerLimit", "300 W")};
  reports["n3"] = {withTrait(100, "powerLimit", "690 W")};
  run(kOnce);
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(verdict("n2"), "Inconclusive/PowerLimited");
  EXPECT_THAT(result("n2").cause.message, HasSubstr("its power limit is 300 W where most peers have 700 W"));
  EXPECT_EQ(verdict("n3"), kPassed);
  EXPECT_THAT(result("n3").cause.message, HasSubstr("it has powerLimit 690 W where 22 peers have 700 W"));
}

TEST_F(Judging, OddLinksAreAFinding) {
  addNodes(4);
  usual = withTrait(100, "links", "28 NV18");
  reports["n2"] = {withTrait(100, "links", "7 NV12, 21 NV18")};
  run(R"("limits": [])");
  EXPECT_EQ(stored("n2").at("findings").at(0).at("reason"), "OddLinks");
  ASSERT_EQ(status().warnings.size(), 1);
  EXPECT_EQ(status().warnings.front().nodeCount, 1);
}

TEST_F(Judging, ASlowDeviceIsNamedAgainstPeers) {
  addNodes(4);
  usual = withGpus(50);
  reports["n1"] = {withGpus(25)};
  run(R"("limits": [{"measurement": "gflopsPerDevice", "worseThanPeers": "10%"}])");
  EXPECT_THAT(quarantined(), ElementsAre("n1"));
  EXPECT_EQ(stored("n1").at("findings").at(0).at("device"), "gpu3");
}

TEST_F(Judging, ALoneNodesDevicesAreHeldAgainstTheirSiblings) {
  addNodes(1);
  usual = withGpus(16.5);
  run(R"("limits": [{"measurement": "gflopsPerDevice", "worseThanPeers": "10%"}])");
  EXPECT_THAT(result("n0").cause.message,
              HasSubstr("gpu3's gflopsPerDevice 67.0% below the median of its siblings"));
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
}

TEST_F(Judging, FloorsAndCeilingsNeedNoPeersButARepeat) {
  addNodes(3);
  reports["n0"] = {measuring(40)};
  reports["n1"] = {measuring(400)};
  run(R"("limits": [{"measurement": "gflopsPerNode", "min": 50, "max": 200}])");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n1"));
  EXPECT_EQ(result("n0").cause.message, "test hpl: gflopsPerNode 40, below the floor of 50 in 4 of 4 runs");
}

TEST_F(Judging, LongerIsWorseForSeconds) {
  addNodes(5);
  usual.measurements["seconds"] = 10;
  reports["n0"] = reports["n1"] = {usual};
  reports["n0"][0].measurements["seconds"] = 13;
  reports["n1"][0].measurements["seconds"] = 7;
  run(R"("limits": [{"measurement": "seconds", "worseThanPeers": "5%"}])");
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
}

TEST_F(Judging, OnlyALongTimeOrALowThroughputIsCalledSlow) {
  addNodes(7);
  usual.measurements = {{"gflopsPerNode", 100}, {"seconds", 10}, {"maxTemperatureCelsius", 60}};
  reports["n0"] = reports["n1"] = reports["n2"] = reports["n3"] = {usual};
  reports["n0"][0].measurements["seconds"] = 13;
  reports["n1"][0].measurements["seconds"] = 1;
  reports["n2"][0].measurements["gflopsPerNode"] = 400;
  reports["n3"][0].measurements["maxTemperatureCelsius"] = 90;
  run(R"("limits": [{"measurement": "seconds", "worseThanPeers": "5%", "min": 2},
                    {"measurement": "gflopsPerNode", "max": 200},
                    {"measurement": "maxTemperatureCelsius", "max": 87}])",
      R"("onSuspectTest": "Continue")");
  EXPECT_EQ(verdict("n0"), "Failed/Slow");
  EXPECT_THAT(result("n0").cause.message, HasSubstr("seconds 30.0% above the median"));
  for (const auto* node : {"n1", "n2", "n3"}) EXPECT_EQ(verdict(node), "Failed/OutOfLimits") << node;
}

TEST_F(Judging, AWholeFleetBelowAKnownFloorWarns) {
  for (const auto* name : {"a", "b", "c"}) addNode(name, 8, "NVIDIA-H100-80GB-HBM3");
  usual.measurements["gflopsPerDevice"] = 20000;
  run(kOnce);
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_EQ(status().warnings.at(0).cause.reason, "BelowFloor");
  EXPECT_EQ(status().warnings.at(0).nodeCount, 3);
}

TEST_F(Judging, WithTooFewPeersItSaysSoAndBlamesNobody) {
  addNodes(2);
  reports["n0"] = {measuring(50)};
  run(kOnce);
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_EQ(status().warnings.at(0).cause.reason, "TooFewPeers");
}

TEST_F(Judging, ALimitWithoutItsMeasurementIsInconclusive) {
  addNodes(1);
  run(R"("limits": [{"measurement": "gflopsPerDevice", "min": 1}])");
  EXPECT_EQ(verdict("n0"), "Inconclusive/MeasurementMissing");
}

TEST_F(Judging, ASlowRackIsAFindingAndASlowNodeElsewhereFails) {
  addRacks(4, 4);
  for (const auto* node : {"n0", "n1", "n2"}) reports[node] = {measuring(70)};
  reports["n9"] = {measuring(50)};
  run(kOnce, R"("failureDomains": ["rack"])");
  EXPECT_THAT(quarantined(), ElementsAre("n9"));
  ASSERT_EQ(status().findings.size(), 1);
  EXPECT_EQ(status().findings.front().domain, "rack=r0");
  EXPECT_EQ(verdict("n1"), "Inconclusive/DomainFault");
}

TEST_F(Judging, ARackWidePowerBrakeTaintsNobodyAtAnyMoment) {
  addRacks(3, 4);
  longestRunSeconds = 100;
  for (const auto* node : {"n0", "n1", "n2", "n3"})
    reports[node] = {{.verdict = Verdict::Failed, .reason = "PowerBrake"}};
  start(kOnce, R"("concurrency": {"perDomain": [{"topologyKey": "rack", "maxNodes": 1}]})");
  for (const auto end = now + 1h; now < end; step()) ASSERT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(status().phase, Phase::Failed);
  EXPECT_EQ(status().findings.at(0).nodeCount, 4);
}

TEST_F(Judging, AWrongAnswerEndsANodesIterations) {
  addNodes(2);
  reports["n0"] = {usual, kWrongAnswer, usual};
  run(R"("iterations": 5)");
  EXPECT_EQ(verdict("n0"), "Failed/WrongResult");
  EXPECT_EQ(runsOf("n0"), 2);
}

TEST_F(Judging, CrashesBeyondChanceFailANodeWhosePeersFinish) {
  addNodes(4);
  reports["n0"] = {kCrashed};
  reports["n1"] = {kCrashed, usual};
  run(kOnce);
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  EXPECT_THAT(result("n0").cause.message, HasSubstr("it did not finish 10 of 10 runs, while "));
  EXPECT_EQ(verdict("n1"), kPassed);
}

TEST_F(Judging, AToolThatCrashesEverywhereFailsNobody) {
  addNodes(5);
  usual = kCrashed;
  run(kOnce, R"("concurrency": {"maxNodes": 2})");
  EXPECT_EQ(status().summary[Verdict::Inconclusive], 5);
  EXPECT_EQ(runs.size(), 10);
}

TEST_F(Judging, AToolThatCrashesNowAndThenEverywhereFailsNobody) {
  addNodes(40);
  report = [&](const std::string&, const CreateWorkload&) {
    return std::bernoulli_distribution{0.1}(random) ? kCrashed : usual;
  };
  run(R"("iterations": 5)");
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Judging, TheHarnessNeverCountsAgainstANode) {
  addNodes(4);
  reports["n0"] = {{.reason = "Evicted"}};
  reports["n1"] = {{.reason = "Evicted"}, {.reason = "NoResult"}, usual};
  run(kOnce);
  EXPECT_EQ(verdict("n0"), "Inconclusive/Evicted");
  EXPECT_EQ(runsOf("n0"), 3);
  EXPECT_EQ(verdict("n1"), kPassed);
}

}  // namespace
}  // namespace burnin::testing
