#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/api/digest.hpp"
#include "core/api/names.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {
namespace {

using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

constexpr const char* kCorrupt = "Failed/DataCorruption";
constexpr const char* kDistributed = R"("training": {"mode": "Distributed"}, "groups": {"sizes": [2]})";

ResultDocument trained(const std::string& flaw = "", double stepMs = 500) {
  return {.verdict = Verdict::Passed,
          .measurements = {{"stepTimeMs", stepMs}},
          .fingerprints = Fingerprints{"key", {{100, formatHash(1)}, {200, formatHash(digest(flaw))}}}};
}

class TrainingTest : public ::testing::Test, protected Simulation {
 protected:
  std::vector<std::string> verdicts(int nodes, const std::string& test, const std::string& more = "") {
    storesJson = true;
    addNodes(nodes);
    addCampaign("burn", fmt::format(R"({{{}"tests": [{{"name": "train", {}}}]}})", more, test));
    EXPECT_TRUE(runToEnd());
    EXPECT_FALSE(trespassed);
    std::vector<std::string> all;
    for (const auto& [name, node] : observed.nodes) all.push_back(verdict(name));
    return all;
  }

  /// Each group with `node` in it gives what `flawed` does, and the others are healthy.
  void groupsWith(const std::string& node, const std::function<ResultDocument()>& flawed) {
    groupReport = [=](const std::vector<std::string>& nodes) {
      return std::ranges::count(nodes, node) > 0 ? flawed() : trained();
    };
  }

  static ResultDocument naming(const std::string& device) {
    return {.verdict = Verdict::Failed,
            .reason = "DataCorruption",
            .message = device + ": wrong",
            .findings = {{.device = device,
                          .reason = "DataCorruption",
                          .message = "wrong",
                          .details = {{"step", "100"}}}}};
  }
};

TEST_F(TrainingTest, AStepMayTakeThreePercentMoreThanItsTarget) {
  report = [](const std::string& node, const CreateWorkload& /*workload*/) {
    return trained("", node == "n1" ? 555.011 : 528.3);
  };

  EXPECT_THAT(verdicts(2, R"("training": {"targetStepTimeMs": 513.0})"), ElementsAre(kPassed, "Failed/Slow"));
}

class NamedRankTest : public TrainingTest, public ::testing::WithParamInterface<const char*> {};

// One of the two nodes has the launcher.
TEST_P(NamedRankTest, ItsNodeAloneFailsAndNeedsNoTrial) {
  const std::string culprit = GetParam();
  groupsWith(culprit, [&] { return naming("gpu3@" + culprit); });

  const auto all = verdicts(4, kDistributed);
  EXPECT_EQ(std::ranges::count(all, kPassed), 3);
  EXPECT_EQ(verdict(culprit), kCorrupt);
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre(culprit));
  EXPECT_EQ(stored(culprit).at("findings").at(0).at("device"), "gpu3");
  EXPECT_EQ(std::ranges::count_if(
                runs, [&](const auto& run) { return std::ranges::count(run.nodes, culprit) > 0; }),
            1);
}

INSTANTIATE_TEST_SUITE_P(EitherOfAPair, NamedRankTest, ::testing::Values("n0", "n1"));

TEST_F(TrainingTest, ARankOnAnUnknownNodeLeavesTheGroupToIsolation) {
  groupsWith("n1", [] { return naming("gpu3@elsewhere"); });

  EXPECT_THAT(verdicts(4, kDistributed), ElementsAre(kPassed, kCorrupt, kPassed, kPassed));
}

TEST_F(TrainingTest, AGroupThatAgreesWithinItselfAndNotWithOthersGoesToIsolation) {
  int flips = 0;
  groupsWith("n2", [&] { return trained(std::to_string(++flips)); });

  EXPECT_THAT(verdicts(6, kDistributed), ElementsAre(kPassed, kPassed, kCorrupt, kPassed, kPassed, kPassed));
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n2"));
  EXPECT_THAT(result("n2").cause.message, HasSubstr("step 200"));
}

TEST_F(TrainingTest, TwoGroupsThatDifferBlameNobody) {
  groupsWith("n2", [] { return trained("flaw"); });

  EXPECT_THAT(verdicts(4, kDistributed), Each("Inconclusive/NoMajority"));
  EXPECT_THAT(tainted(names::kFailedTaint), IsEmpty());
}

TEST_F(TrainingTest, ANodeThatGoesWrongOnlyInALaterRunIsOutvoted) {
  int runsOfN1 = 0;
  report = [&](const std::string& node, const CreateWorkload& /*workload*/) {
    return trained(node == "n1" && ++runsOfN1 == 3 ? "flaw" : "");
  };

  EXPECT_THAT(verdicts(3, R"("training": {}, "iterations": 3)"), ElementsAre(kPassed, kCorrupt, kPassed));
}

}  // namespace
}  // namespace burnin::testing
