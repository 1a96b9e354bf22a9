#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/api/names.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;

using ::testing::IsEmpty;

constexpr const char* kTooFew = "Inconclusive/NotEnoughNodes";
constexpr const char* kUnexplained = "Inconclusive/UnexplainedWrongResult";

const ResultDocument kPass{.verdict = Verdict::Passed, .measurements = {{"seconds", 1}}};
const ResultDocument kCrash{.reason = "ToolFailed", .message = "mpirun exited with 1", .log = "rank 9 died"};
const ResultDocument kWrong{.verdict = Verdict::Failed, .reason = "WrongResult", .message = "residual 3e7"};
const ResultDocument kLost{.verdict = Verdict::Failed,
                           .reason = "GpuLost",
                           .message = "gpu3: Xid 79",
                           .findings = {{"gpu3", "GpuLost", "Xid 79"}}};

/// One run on n0, n1 and n2, whose pods end only when a test says so. The one that leads is on n0.
/// Any later run passes.
class GroupTest : public ::testing::TestWithParam<WorkloadKind>, protected Simulation {
 protected:
  void SetUp() override {
    storesJson = true;
    longestRunSeconds = 100'000'000;
    observed.mpiJobsServed = GetParam() == WorkloadKind::MPIJob;
    addNodes(3);
    addCampaign("burn",
                R"({"tests": [{"name": "hpl", "hpl": {}, "timeout": "5m", "groups": {"sizes": [3]}}]})");
    runFor(10s);
    ASSERT_EQ(runs.at(0).plan.kind, GetParam());
    longestRunSeconds = 3;
  }

  std::string podName(const std::string& role) const { return runs.at(0).plan.name + "/" + role; }

  void end(const std::string& role, const ResultDocument& document) {
    auto& pod = observed.pods.at(podName(role));
    pod.finished = true;
    pod.exit = {document.verdict == Verdict::Passed ? 0 : 1, "", formatSummary(document)};
  }

  /// Ends the launcher, and whatever watches n0.
  void endLeader(const ResultDocument& ofGroup, const ResultDocument& ofNode = kPass) {
    if (GetParam() == WorkloadKind::MPIJob) {
      end("launcher", ofGroup);
      return end("n0", ofNode);
    }
    auto both = ofGroup.verdict == Verdict::Failed || ofNode.verdict == Verdict::Passed ? ofGroup : ofNode;
    both.findings = ofNode.findings;
    end("n0", both);
  }

  std::vector<std::string> finish() {
    EXPECT_TRUE(runToEnd());

    EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
    return {verdict("n0"), verdict("n1"), verdict("n2")};
  }
};

TEST_P(GroupTest, ANodeThatReportsLongAfterTheLauncherFailsAlone) {
  endLeader(kCrash);
  end("n2", kPass);
  runFor(95s);
  end("n1", kLost);

  EXPECT_THAT(finish(), ElementsAre(kTooFew, "Failed/GpuLost", kTooFew));
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n1"));
  EXPECT_EQ(stored("n1").at("findings").at(0).at("device"), "gpu3");
  EXPECT_EQ(stored("n1").at("logExcerpt"), kCrash.log);
  ASSERT_EQ(stored("n0").at("findings").size(), 1);
  EXPECT_THAT(stored("n0").at("findings").at(0).value("message", ""),
              ::testing::HasSubstr("on n1: gpu3: Xid 79; the test ended with ToolFailed"));
  EXPECT_EQ(runs.size(), 1);
}

TEST_P(GroupTest, TheLeadersNodeFailsForItsOwnFindingEvenUnderAWrongResult) {
  endLeader(kWrong, kLost);
  end("n1", kPass);
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre("Failed/GpuLost", kTooFew, kTooFew));
  EXPECT_EQ(stored("n0").at("findings").at(0).at("severity"), "Fail");
}

TEST_P(GroupTest, AWrongResultWithOnlyWarningsBlamesNobody) {
  auto warm = kPass;
  warm.findings = {{"gpu0", "ThermalSlowdown", "briefly", Severity::Warn}};
  endLeader(kWrong, warm);
  end("n1", warm);
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre(kUnexplained, kUnexplained, kUnexplained));
}

TEST_P(GroupTest, EveryFaultyNodeIsNamedThoughTheOperatorDiesBetweenWrites) {
  crashRate = 0.5;
  endLeader(kPass);
  end("n1", kLost);
  runFor(30s);
  end("n2", kLost);

  EXPECT_THAT(finish(), ElementsAre(kTooFew, "Failed/GpuLost", "Failed/GpuLost"));
  EXPECT_THAT(result("n2").runs.at(0).partners, ElementsAre("n0", "n1"));
}

TEST_P(GroupTest, AFailureOutlivesItsPod) {
  endLeader(kCrash);
  end("n1", kLost);
  step();
  observed.pods.erase(podName("n1"));

  EXPECT_THAT(finish(), ElementsAre(kTooFew, "Failed/GpuLost", kTooFew));
}

TEST_P(GroupTest, ANodeThatNeverReportsItsHealthRunsAgain) {
  endLeader(kPass);
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre(kPassed, kPassed, kPassed));
  EXPECT_EQ(runs.size(), 2);
}

TEST_P(GroupTest, SuspendingKeepsAWrongResult) {
  endLeader(kWrong);
  step();
  setSuspended("burn", true);
  runFor(5s);
  setSuspended("burn", false);

  EXPECT_THAT(finish(), ElementsAre(kUnexplained, kUnexplained, kUnexplained));
}

TEST_P(GroupTest, AHungJobsNodesAreHeardAfterItsTimeout) {
  runFor(5min + 45s);
  endLeader({.reason = "TimedOut"});
  end("n1", kPass);
  end("n2", kLost);

  EXPECT_THAT(finish(), ElementsAre(kTooFew, kTooFew, "Failed/GpuLost"));
}

TEST_P(GroupTest, ACrashAfterAnEvictionIsRetriedAndSuspectsNobody) {
  end("n1", {.reason = "Interrupted"});
  endLeader(kCrash);
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre(kPassed, kPassed, kPassed));
  EXPECT_EQ(runs.size(), 2);
}

TEST_P(GroupTest, SoIsOneAfterAPodWasDeleted) {
  observed.pods.erase(podName("n1"));
  endLeader(kCrash);
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre(kPassed, kPassed, kPassed));
  EXPECT_EQ(runs.size(), 2);
}

TEST_P(GroupTest, ANodesDoubtAboutItselfIsNotItsPartners) {
  endLeader(kPass);
  end("n1", {.reason = "PortDown"});
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre(kTooFew, "Inconclusive/PortDown", kTooFew));
}

TEST_P(GroupTest, NorIsThatOfTheNodeThatLeads) {
  endLeader({.reason = "PartnerFailed"}, {.reason = "PortDown"});
  end("n1", kPass);
  end("n2", kPass);

  EXPECT_THAT(finish(), ElementsAre("Inconclusive/PortDown", kTooFew, kTooFew));
}

INSTANTIATE_TEST_SUITE_P(Launchers, GroupTest, ::testing::Values(WorkloadKind::Job, WorkloadKind::MPIJob),
                         [](const auto& test) { return std::string{nameOf(test.param)}; });

}  // namespace
}  // namespace burnin::testing
