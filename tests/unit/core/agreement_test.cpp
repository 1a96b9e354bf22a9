#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/api/digest.hpp"
#include "core/api/names.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kOutvoted = "Failed/DataCorruption";
constexpr const char* kNoMajority = "Inconclusive/NoMajority";
constexpr const char* kSdcTest = R"({"name": "sdc", "sdc": {}})";
constexpr const char* kPairsTest = R"({"name": "hpl", "hpl": {}, "groups": {"sizes": [2]}})";

/// A node that passes its own checks unless told otherwise.
struct Machine {
  /// The first step that it gets wrong; zero for none.
  uint64_t wrongFrom = 0;
  /// Nodes with the same flaw get the same wrong results.
  std::string flaw;
  uint64_t lastStep = 16;
  std::string key = "h100";
  Verdict ownVerdict = Verdict::Passed;
};

class AgreementTest : public ::testing::Test, protected Simulation {
 protected:
  AgreementTest() {
    storesJson = true;
    report = [this](const std::string& node, const CreateWorkload& workload) {
      const auto& machine = machines[node];
      ResultDocument document{
          .verdict = machine.ownVerdict, .reason = "OwnChecks", .measurements = {{"seconds", 1}}};
      if (workload.run.test != "sdc") return document;
      document.fingerprints = {shortDigest(machine.key + std::to_string(workload.inputs.seed))};
      for (uint64_t step = 1; step <= machine.lastStep; step *= 2) {
        const bool wrong = machine.wrongFrom != 0 && step >= machine.wrongFrom;
        document.fingerprints->byStep[step] = formatHash(digest(fmt::format(
            "{}/{}/{}/{}", machine.key, workload.inputs.seed, step, wrong ? "x" + machine.flaw : "")));
      }
      return document;
    };
  }

  void start(int nodes, int cap, const std::string& tests = kSdcTest, const std::string& more = "") {
    addNodes(nodes);
    addCampaign("burn",
                fmt::format(R"({{{}"concurrency": {{"maxNodes": {}}}, "tests": [{}]}})", more, cap, tests));
  }

  /// Fails if a verdict is ever changed.
  std::vector<std::string> finish() {
    std::map<std::string, std::string> given;
    for (const auto end = now + 24h; !observed.campaigns.at("burn").status.completed && now < end;) {
      step();
      for (const auto& [name, entry] : observed.results) {
        if (!entry.status.verdict || entry.spec.campaign != "burn") continue;
        const auto& node = entry.spec.node;
        EXPECT_EQ(given.emplace(node, verdict(node)).first->second, verdict(node)) << node;
      }
    }
    EXPECT_TRUE(observed.campaigns.at("burn").status.completed);
    EXPECT_FALSE(trespassed);
    std::vector<std::string> verdicts;
    verdicts.reserve(given.size());
    for (const auto& [node, text] : given) verdicts.push_back(text);
    return verdicts;
  }

  std::string waiting(const std::string& node) const {
    return result(node).waiting ? result(node).waiting->cause.reason : "";
  }

  std::string agreement(const std::string& node) const {
    return stored(node).at("runs").at(0).at("fingerprints").at("agreement");
  }

  std::map<std::string, Machine> machines;
};

TEST_F(AgreementTest, TheOddOneOutIsTaintedWithTheEvidence) {
  machines["n1"] = {.wrongFrom = 4};
  start(4, 4);

  EXPECT_THAT(finish(), ElementsAre(kPassed, kOutvoted, kPassed, kPassed));
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n1"));
  EXPECT_EQ(agreement("n0"), "Agreed");
  EXPECT_EQ(agreement("n1"), "Outvoted");
  const auto details = stored("n1").at("findings").at(0).at("details");
  const auto seed = std::to_string(digest(observed.campaigns.at("burn").meta.uid + "/0"));
  EXPECT_EQ(details.at("step"), "4");
  EXPECT_EQ(details.at("seed"), seed);
  EXPECT_EQ(details.at("agreeingNodes"), "3");
  EXPECT_EQ(details.at("expected"), stored("n0").at("runs").at(0).at("fingerprints").at("byStep").at("4"));
  EXPECT_EQ(details.at("replay"),
            "burnin-worker sdc --backend cuda --duration 10m --seed " + seed + " --devices 8");
}

TEST_F(AgreementTest, TwoAgainstTwoBlamesNobodyEvenIfOnePairReportsFirst) {
  machines["n0"] = machines["n1"] = {.wrongFrom = 2};
  start(4, 1);

  EXPECT_THAT(finish(), ElementsAre(kNoMajority, kNoMajority, kNoMajority, kNoMajority));
  EXPECT_THAT(tainted(names::kFailedTaint), IsEmpty());
}

TEST_F(AgreementTest, AnEarlyTieWaitsForTheThirdNodeOneAtATime) {
  machines["n0"] = {.wrongFrom = 1};
  start(3, 1);

  EXPECT_THAT(finish(), ElementsAre(kOutvoted, kPassed, kPassed));
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n0"));
  EXPECT_EQ(observed.nodes.at("n1").labels.find(names::kVerdictLabel), "Passed");
}

TEST_F(AgreementTest, OnlyThoseThatReachedADisputedStepAreInDispute) {
  machines["n0"] = {.lastStep = 64};
  machines["n1"] = {.wrongFrom = 32, .lastStep = 32};
  start(4, 4);

  EXPECT_THAT(finish(), ElementsAre(kNoMajority, kNoMajority, kPassed, kPassed));
}

TEST_F(AgreementTest, ANodeThatWentWrongEarlyDoesNotDisputeLaterSteps) {
  machines["n0"] = {.lastStep = 64};
  machines["n1"] = {.wrongFrom = 2, .lastStep = 64};
  start(3, 3);

  EXPECT_THAT(finish(), ElementsAre(kPassed, kOutvoted, kPassed));
}

TEST_F(AgreementTest, UnlikeNodesAndFailedOnesAreNoPeers) {
  machines["n1"] = {.key = "a100"};
  machines["n2"] = machines["n3"] = {.wrongFrom = 1, .ownVerdict = Verdict::Failed};
  start(4, 2);

  EXPECT_THAT(finish(), ElementsAre(kPassed, kPassed, "Failed/OwnChecks", "Failed/OwnChecks"));
  EXPECT_EQ(agreement("n0"), "NoPeers");
}

TEST_F(AgreementTest, AMajorityDoesNotWaitForABusyNode) {
  start(3, 3);
  occupy("n2");
  runFor(1min);

  EXPECT_EQ(verdict("n0"), kPassed);
  EXPECT_THAT(tainted(names::kTestingTaint), ElementsAre("n2"));
}

TEST_F(AgreementTest, ATieIsFreedWhileItWaitsForANodeThatNeverReports) {
  machines["n0"] = {.wrongFrom = 1};
  start(3, 3);
  occupy("n2");
  runFor(5min);
  EXPECT_EQ(waiting("n0"), "AwaitingPeers");
  EXPECT_THAT(tainted(names::kTestingTaint), ElementsAre("n2"));

  EXPECT_THAT(finish(), ElementsAre(kNoMajority, kNoMajority, "Untested/NodeBusy"));
}

TEST_F(AgreementTest, ANodeStaysReservedWhileItsPeersAreBeingTested) {
  longestRunSeconds = 200;
  start(2, 2);
  while (runs.size() < 2 || (waiting("n0").empty() && waiting("n1").empty())) step();
  runFor(3s);

  EXPECT_EQ(waiting("n0") + waiting("n1"), "AwaitingPeers");
  EXPECT_THAT(tainted(names::kTestingTaint), ElementsAre("n0", "n1"));
}

TEST_F(AgreementTest, AFreedNodeThatIsAtWorkAgainStillGetsItsVerdict) {
  machines["n0"] = {.wrongFrom = 1};
  start(3, 1);
  while (runs.size() < 3) step();
  occupy("n0");
  occupy("n1");

  EXPECT_THAT(finish(), ElementsAre(kOutvoted, kPassed, kPassed));
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n0"));
}

TEST_F(AgreementTest, ATaintDoesNotWaitForASlotAndStaysOffOnceRemoved) {
  machines["n0"] = {.wrongFrom = 1};
  start(3, 1, fmt::format(R"({}, {{"name": "hpl", "hpl": {{}}}})", kSdcTest));
  while (runs.size() < 5) step();
  longestRunSeconds = 3000;
  runFor(20s);
  ASSERT_TRUE(result("n2").current);
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n0"));

  observed.nodes.at("n0").taints.clear();
  finish();
  EXPECT_THAT(tainted(names::kFailedTaint), IsEmpty());
}

TEST_F(AgreementTest, ANodeThatAwaitsItsPeerMakesUpThatPeersGroup) {
  start(3, 2, fmt::format("{}, {}", kPairsTest, kSdcTest));
  machines["n0"] = {.wrongFrom = 1};

  EXPECT_THAT(finish(), ElementsAre(kOutvoted, kPassed, kPassed));
}

TEST_F(AgreementTest, AGpuLostWhileWaitingIsStillAFailure) {
  start(2, 1);
  while (runs.empty()) step();
  observed.nodes.at("n0").devices.front() = {"nvidia.com/gpu", 7, 7};

  EXPECT_THAT(finish(), ElementsAre("Failed/MissingDevices", kPassed));
}

TEST_F(AgreementTest, AnExcludedNodeIsNamedButLeftAlone) {
  machines["n0"] = {.wrongFrom = 1};
  start(3, 1);
  while (runs.size() < 2) step();
  auto spec = std::make_shared<CampaignSpec>(*observed.campaigns.at("burn").spec);
  spec->nodes.exclude = {"n0"};
  observed.campaigns.at("burn").spec = spec;

  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(verdict("n0"), kOutvoted);
  EXPECT_THAT(tainted(names::kFailedTaint), IsEmpty());
}

TEST_F(AgreementTest, ADrillsNodeThatIsOutvotedHasARealFault) {
  machines["n0"] = {.wrongFrom = 1};
  start(3, 3, kSdcTest, R"("drill": {"node": "n0", "fault": "slow"}, )");

  EXPECT_THAT(finish(), ElementsAre(kOutvoted, kPassed, kPassed));
  EXPECT_FALSE(result("n0").drill);
  const std::string replay = stored("n0").at("findings").at(0).at("details").at("replay");
  EXPECT_THAT(replay, ::testing::Not(HasSubstr("--inject")));
}

TEST_F(AgreementTest, ADrillsNodeThatPassesHasAVote) {
  machines["n1"] = {.wrongFrom = 1};
  start(3, 1, kSdcTest, R"("drill": {"node": "n2", "fault": "slow"}, )");

  EXPECT_THAT(finish(), ElementsAre(kPassed, kOutvoted, kPassed));
}

TEST_F(AgreementTest, WaitingWritesNothingRunningOrSuspended) {
  start(2, 2);
  occupy("n1");
  for (const bool suspended : {false, true}) {
    setSuspended("burn", suspended);
    runFor(2min);
    EXPECT_EQ(verdict("n0"), "none");
    EXPECT_THAT(decide(observed, {}, now), IsEmpty());
  }
}

/// A seeded fleet in which the bad nodes are a minority at every step, and may all err alike.
class RandomElection : public AgreementTest, public ::testing::WithParamInterface<unsigned> {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution{low, high}(random); }

  void addLikeNodes(const std::string& key) {
    const int healthy = between(2, 5);
    const int bad = between(0, healthy - 1);
    for (int i = 0; i < healthy + bad; ++i) {
      Machine machine{.flaw = std::to_string(between(0, 1)), .lastStep = 8U << between(0, 3), .key = key};
      if (i < bad) machine.wrongFrom = 1U << between(0, 3);
      fleet.push_back(machine);
    }
  }

  void SetUp() override {
    random.seed(GetParam());
    storesJson = false;
    crashRate = between(0, 3) * 0.1;
    longestRunSeconds = between(1, 20);
    for (int i = between(1, 2); i > 0; --i) addLikeNodes(std::to_string(i));
    for (int i = between(0, 2); i > 0; --i)
      fleet.push_back({.wrongFrom = 1, .key = "1", .ownVerdict = Verdict::Failed});
    std::ranges::shuffle(fleet, random);
    for (size_t i = 0; i < fleet.size(); ++i) {
      const auto name = fmt::format("n{}", i);
      machines[name] = fleet[i];
      if (fleet[i].wrongFrom != 0) faulty.insert(name);
    }
  }

  std::vector<Machine> fleet;
  std::set<std::string> faulty;
};

TEST_P(RandomElection, NamesEveryOddNodeAndNoOtherAndNeverChangesAVerdict) {
  const auto* health = R"({"name": "health", "health": {}})";
  const std::array lists{std::string{kSdcTest}, fmt::format("{}, {}", health, kSdcTest),
                         fmt::format("{}, {}", kSdcTest, health), fmt::format("{}, {}", kSdcTest, kPairsTest),
                         fmt::format("{}, {}, {}", health, kPairsTest, kSdcTest)};
  const auto list = static_cast<size_t>(between(0, 4));
  const int count = static_cast<int>(fleet.size());
  const int cap = between(list < 3 ? 1 : 2, count);
  start(count, cap, lists.at(list), R"("nodes": {"waitTimeout": "2h"}, )");
  addNode("busy");
  occupy("busy");
  if (between(0, 2) == 0) {
    addCampaign(
        "rival",
        fmt::format(R"({{"nodes": {{"waitTimeout": "1h", "exclude": ["busy"]}}, "tests": [{}]}})", health));
  }
  runFor(between(0, 60) * 1s);
  setSuspended("burn", true);
  runFor(between(0, 30) * 1s);
  setSuspended("burn", false);

  finish();
  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(tainted(names::kFailedTaint), faulty);
  EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
  EXPECT_LE(mostReserved[observed.campaigns.at("burn").meta.uid], cap + std::ssize(faulty));
  for (const auto& [name, machine] : machines) {
    if (machine.ownVerdict == Verdict::Passed) {
      EXPECT_EQ(verdict(name), faulty.contains(name) ? kOutvoted : kPassed) << name;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomElection, ::testing::Range(0U, 60U));

}  // namespace
}  // namespace burnin::testing
