#include "core/fleet/retest_spec.hpp"
#include "core/spec/campaign_reader.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

constexpr const char* kTwoTests =
    R"("tests": [{"name": "health", "health": {}}, {"name": "sdc", "sdc": {}}])";

class Repair : public TendedFleet {
 protected:
  void failWith(const std::string& reason) {
    joinMany(3);
    badGpus["GPU-n0-1"] = reason;
    campaign("burn", kTwoTests);
    ASSERT_THAT(quarantined(), ElementsAre("n0"));
    visits.clear();
  }

  void retest(const std::string& request = "failed", const std::string& node = "n0") {
    edit(node).annotate(names::kRetestAnnotation, request);
    settle();
    EXPECT_FALSE(observed.nodes.at(node).note(names::kRetestAnnotation));
  }

  /// Returns the GPUs that are then blamed.
  Names failIn(const std::string& test) {
    failingTests = {test};
    const auto tests = fmt::format(R"("tests": [{{"name": "{0}", "{0}": {{}}}}])", test);
    campaign(fmt::format("{}{}", test, visits.size()), R"("nodes": {"include": ["Quarantined"]}, )" + tests);
    return record("n0")["quarantine"]["blamed"];
  }

  void removeTaintByHand() { edit("n0").taints.clear(); }
};

TEST_F(Repair, ARetestRunsOnlyWhatFailedAndItsPassLiftsTheTaint) {
  failWith("Xid");
  badGpus.clear();
  crashRate = 0.3;
  retest();

  EXPECT_THAT(quarantined(), IsEmpty());
  ASSERT_THAT(visits, SizeIs(1));
  EXPECT_EQ(visits[0].test, "sdc");
  EXPECT_THAT(history("n0"), ElementsAre("Failed/Xid", kPassed, "Released/Retested"));
  EXPECT_EQ(record("n0")["verdict"], "Passed");
  EXPECT_THAT(observed.nodes.at("n0").notes, IsEmpty());
}

TEST_F(Repair, ARetestWithACampaignRunsAllOfItsTests) {
  failWith("Xid");
  badGpus.clear();
  retest("campaign/burn");

  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_THAT(visits, SizeIs(2));
}

TEST_F(Repair, ALighterCampaignNeitherLiftsNorStandsInForWhatFailed) {
  failWith("Xid");
  campaign("light", R"("nodes": {"include": ["Quarantined"]}, "tests": [{"name": "health", "health": {}}])");
  EXPECT_EQ(verdict("n0", "light"), kPassed);
  EXPECT_THAT(quarantined(), ElementsAre("n0"));

  retest("campaign/light");
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  EXPECT_EQ(record("n0")["offences"], 1);

  badGpus.clear();
  retest();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Repair, AfterCorruptionOnlyAReplacedGpuLiftsTheTaint) {
  failWith("DataCorruption");
  badGpus.clear();
  retest();
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  EXPECT_EQ(history("n0").back(), "Inconclusive/NeedsReplacement");

  gpus["n0"][0] = "GPU-the-wrong-one-replaced";
  retest();
  EXPECT_THAT(quarantined(), ElementsAre("n0"));

  gpus["n0"][1] = "GPU-spare";
  retest();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Repair, ARetestOfAnotherFailureDoesNotPassAGpuThatCorrupted) {
  failWith("DataCorruption");
  badGpus.clear();
  campaign("stale", R"("nodes": {"names": ["n0"], "include": ["Quarantined"]},
                       "retest": {"node": "n0", "resultUID": "an-earlier-failure"}, )" +
                        std::string{kTwoTests});
  EXPECT_EQ(history("n0").back(), "Inconclusive/NeedsReplacement");
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
}

TEST_F(Repair, AGpuThatIsNamedAnswersForWrongAnswersThatNamedNone) {
  joinMany(3);
  badGpus["GPU-n0-1"] = "WrongResult";
  EXPECT_THAT(failIn("hpl"), ElementsAre("GPU-n0-0", "GPU-n0-1"));
  EXPECT_THAT(failIn("sdc"), ElementsAre("GPU-n0-1"));
  EXPECT_THAT(failIn("hpl"), ElementsAre("GPU-n0-1"));

  gpus["n0"][1] = "GPU-spare";
  retest();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Repair, AGpuThatWasNotThereAnswersForNoWrongAnswer) {
  joinMany(3);
  badGpus = {{"GPU-n0-1", "WrongResult"}, {"GPU-spare", "DataCorruption"}};
  failIn("hpl");
  gpus["n0"][1] = "GPU-spare";
  EXPECT_THAT(failIn("sdc"), ElementsAre("GPU-n0-0", "GPU-n0-1", "GPU-spare"));
}

TEST_F(Repair, AWrongAnswerAfterTheNamedGpuIsGoneBlamesAll) {
  joinMany(3);
  badGpus = {{"GPU-n0-1", "DataCorruption"}};
  failIn("sdc");
  gpus["n0"][1] = "GPU-spare";
  badGpus = {{"GPU-n0-0", "WrongResult"}};
  EXPECT_THAT(failIn("hpl"), ElementsAre("GPU-n0-0", "GPU-n0-1", "GPU-spare"));
}

TEST_F(Repair, ASlowNodeIsRetestedAgainstWhatItsPeersReached) {
  joinMany(8);
  gflops["n0"] = 70;
  campaign("burn", R"("tests": [{"name": "hpl", "hpl": {}}])");
  ASSERT_THAT(quarantined(), ElementsAre("n0"));
  retest();
  EXPECT_THAT(quarantined(), ElementsAre("n0"));

  gflops["n0"] = 99;
  retest();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST(RetestWork, KeepsTheLongerRepeatWhicheverComesFirst) {
  const auto work = [](int laps) {
    return fmt::format(R"({{"tests": [], "nodes": {{}}, "repeat": {{"count": {}}}}})", laps);
  };

  EXPECT_EQ(nlohmann::json::parse(joinWork(work(2), work(10)))["repeat"]["count"], 10);
  EXPECT_EQ(nlohmann::json::parse(joinWork(work(10), work(2)))["repeat"]["count"], 10);
}

TEST(RetestWork, KeepsTheKindsOwnCeilingWhereTheBoundFromPeersIsLooser) {
  const auto spec = readCampaignSpec(nlohmann::json::parse(
      R"({"nodes": {"selector": {}}, "tests": [{"name": "t", "training": {"targetStepTimeMs": 100}}]})"));
  const auto taking = [](double milliseconds, Verdict verdict) {
    const StepTally run{.test = "t", .verdict = verdict, .series = {{"stepTimeMs", true, {milliseconds}}}};
    return Result{.spec = {.expectedDevices = 8}, .status = {{.runs = {run}}, verdict}};
  };
  const auto failed = taking(112, Verdict::Failed);
  const auto peer = taking(102, Verdict::Passed);
  const auto work = nlohmann::json::parse(whatFailed(spec, {}, failed, std::array{&failed, &peer}));

  const auto& limits = work.at("tests").at(0).at("limits");
  ASSERT_EQ(limits.size(), 1);
  EXPECT_NEAR(limits[0].at("max"), 108, 0.01);
}

TEST_F(Repair, AFaultThatShowedInGroupsIsRetestedWithPartners) {
  joinMany(6);
  badNodes = {"n0"};
  campaign("burn", R"("tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [1, 2]}}])");
  ASSERT_THAT(quarantined(), ElementsAre("n0"));
  runs.clear();
  retest();

  EXPECT_THAT(sizesRunBy("n0"), Contains(2));
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
}

TEST_F(Repair, RetestsThatAreRequestedTogetherHavePartnersOfTheirOwn) {
  joinMany(8);
  badNodes = {"n0", "n5"};
  campaign("burn", R"("tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [1, 2]}}])");
  longestRunSeconds = 100'000;
  for (const auto& node : badNodes) edit(node).annotate(names::kRetestAnnotation, "failed");
  runFor(1min);

  ASSERT_THAT(created, SizeIs(2));
  std::set<std::string> involved;
  for (const auto& each : created)
    involved.merge(std::set{observed.campaigns.at(each.name).spec->nodes.names});
  EXPECT_THAT(involved, SizeIs(6));
}

TEST_F(Repair, ARequestThatCannotBeMetStartsNothing) {
  failWith("Xid");
  retest("campaign/absent");
  retest("please");
  retest("failed", "n1");

  EXPECT_THAT(created, IsEmpty());
}

TEST_F(Repair, AReleaseIsRecordedAndOldResultsNeverBringTheTaintBack) {
  failWith("DataCorruption");
  removeTaintByHand();
  edit("n0").annotate(names::kReleaseAnnotation, "reseated, ticket 4711");
  badGpus.clear();
  settle();
  EXPECT_THAT(history("n0"), ElementsAre("Failed/DataCorruption", "Released/ByPerson"));
  EXPECT_EQ(record("n0")["message"], "reseated, ticket 4711");
  EXPECT_FALSE(record("n0").contains("quarantine"));

  campaign("later");
  EXPECT_EQ(verdict("n0", "later"), kPassed);
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Repair, ASecondFailureIsARepeatOffenceOfTheNodeAndOfItsGpu) {
  failWith("Xid");
  removeTaintByHand();
  campaign("again");

  EXPECT_THAT(history("n0"), ElementsAre("Failed/Xid", "Released/ByPerson", "Failed/Xid"));
  EXPECT_EQ(record("n0")["offences"], 2);
  EXPECT_EQ(record("n0")["devices"][1]["offences"], 2);
  EXPECT_EQ(record("n0")["devices"][1]["serial"], "serial of GPU-n0-1");
  EXPECT_FALSE(record("n0")["devices"][0].contains("offences"));
}

TEST_F(Repair, EvidenceAndTheRetestOutliveTheCampaign) {
  timeouts.campaign = 1h;
  failWith("Xid");
  runFor(2h);
  ASSERT_THAT(observed.campaigns, IsEmpty());
  auto evidence = record("n0")["quarantine"]["evidence"];
  EXPECT_THAT(evidence.value("logExcerpt", ""), HasSubstr("bit 17"));
  EXPECT_EQ(evidence["findings"][0]["device"], "gpu1");

  badGpus.clear();
  retest();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Repair, ACorruptingGpuFailsTheNodeThatItMovesTo) {
  failWith("DataCorruption");
  badGpus.clear();
  std::swap(gpus["n0"][1], gpus["n1"][0]);
  campaign("later");

  EXPECT_EQ(verdict("n1", "later"), "Failed/KnownBadDevice");
  EXPECT_THAT(result("n1", "later").cause.message,
              HasSubstr("GPU-n0-1, serial serial of GPU-n0-1, failed with DataCorruption in node n0"));
  EXPECT_EQ(verdict("n2", "later"), kPassed);
}

TEST_F(Repair, AGpuThatFailedOtherwiseIsOnlyAWarningElsewhere) {
  failWith("Xid");
  badGpus.clear();
  std::swap(gpus["n0"][1], gpus["n1"][0]);
  campaign("later");

  EXPECT_EQ(verdict("n1", "later"), kPassed);
  EXPECT_EQ(stored("n1", "later")["findings"][0]["reason"], "DeviceFailedBefore");
}

TEST_F(Repair, ANewMachineWithAnOldNameInheritsNothing) {
  failWith("DataCorruption");
  join("n0");
  gpus["n0"] = {"GPU-new-0", "GPU-new-1"};
  campaign("later");

  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_THAT(history("n0"), ElementsAre(kPassed));
  EXPECT_EQ(record("n0")["offences"], 0);
  EXPECT_THAT(record("n0")["devices"], SizeIs(2));
}

TEST_F(Repair, HistoryIsBoundedAndKeepsTheFirstFigure) {
  join("a");
  for (int i = 0; i < 22; ++i) {
    gflops["a"] = 100 - i;
    campaign(fmt::format("c{}", i),
             R"("ttlAfterFinished": "1s", "tests": [{"name": "hpl", "hpl": {}, "limits": []}])");
  }

  EXPECT_THAT(observed.campaigns, IsEmpty());
  EXPECT_THAT(history("a"), SizeIs(20));
  EXPECT_THAT(record("a")["devices"][0]["history"], SizeIs(5));
  EXPECT_EQ(record("a")["figures"][0]["first"], 100);
  EXPECT_EQ(record("a")["figures"][0]["driftPercent"], -21);
}

TEST_F(Repair, TheRecordOfANodeThatIsGoneExpires) {
  joinMany(2);
  campaign("burn");
  observed.nodes.erase("n0");
  idleStride = 24h;
  runFor(days{89});
  EXPECT_TRUE(record("n0").contains("goneSince"));

  runFor(days{3});
  EXPECT_FALSE(records.contains("n0"));
  EXPECT_TRUE(records.contains("n1"));
}

TEST_F(Repair, ADrillLeavesNoHistoryAndACleanRetestEndsIt) {
  joinMany(2);
  badGpus["GPU-n0-0"] = "DataCorruption";
  campaign("drill", fmt::format(R"("drill": {{"node": "n0"}}, {})", kSdc));
  ASSERT_THAT(quarantined(), ElementsAre("n0"));
  EXPECT_THAT(history("n0"), IsEmpty());
  EXPECT_FALSE(record("n0").contains("badDevices"));

  badGpus.clear();
  retest();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Repair, ASuspectTestLeavesNoMarkOnNodesOrGpus) {
  joinMany(4);
  longestRunSeconds = 60;
  for (const auto& [node, uuids] : gpus) badGpus[uuids[0]] = "DataCorruption";
  addCampaign("burn", fmt::format("{{{}}}", kSdc));
  runFor(10min);

  EXPECT_THAT(quarantined(), IsEmpty());
  ASSERT_THAT(records, ::testing::Not(IsEmpty()));
  for (const auto& [node, object] : records) {
    EXPECT_EQ(record(node)["offences"], 0);
    EXPECT_FALSE(record(node).contains("badDevices"));
  }
}

}  // namespace
}  // namespace burnin::testing
