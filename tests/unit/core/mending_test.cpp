#include "core/campaign/decide.hpp"
#include "core/spec/limits_reader.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

/// Twelve nodes at 100 GFLOPS, but n3 at 88 and n4 at 94.
class Mending : public TendedFleet {
 protected:
  Mending() {
    joinMany(12);
    gflops = {{"n3", 88}, {"n4", 94}};
  }

  static std::string testsWith(const std::string& limit) {
    return fmt::format(
        R"("tests": [{{"name": "sdc", "sdc": {{}}, "limits": [{{"measurement": "gflopsPerNode", {}}}]}}])",
        limit);
  }

  static CampaignSpec specWith(const std::string& limit) {
    return readCampaignSpec(json::parse(R"({"nodes": {"selector": {}}, )" + testsWith(limit) + "}"));
  }

  void mend(const std::string& limit) {
    editSpec([&](CampaignSpec& spec) { spec = withLimitsOf(spec, specWith(limit)); });
    ++observed.campaigns.at("burn").generation;
    settle();
  }

  static constexpr const char* kUsual = R"("worseThanPeers": "8%")";
  static constexpr const char* kLoose = R"("worseThanPeers": "15%")";
};

TEST_F(Mending, ALooserLimitLiftsItsTaintWithNothingRunAgain) {
  badGpus["GPU-n7-0"] = "DataCorruption";
  campaign("burn", testsWith(kUsual));
  ASSERT_THAT(quarantined(), ElementsAre("n3", "n7"));
  const auto ran = runs.size();

  mend(kLoose);
  EXPECT_THAT(quarantined(), ElementsAre("n7"));
  EXPECT_EQ(verdict("n3"), kPassed);
  EXPECT_EQ(observed.nodes.at("n3").labels.find(names::kVerdictLabel), "Passed");
  EXPECT_FALSE(record("n3").contains("quarantine"));
  EXPECT_EQ(runs.size(), ran);
  EXPECT_EQ(status().summary[Verdict::Passed], 11);
  ASSERT_EQ(status().limitChanges.size(), 1);
  EXPECT_EQ(status().limitChanges[0].before, "sdc: gflopsPerNode at most 8% below its peers");
  EXPECT_EQ(status().limitChanges[0].after, "sdc: gflopsPerNode at most 15% below its peers");
}

TEST_F(Mending, AStricterLimitFailsOnlyWhatItsSamplesProve) {
  gflops["n5"] = 98;
  campaign("burn", testsWith(kUsual));
  const auto ran = runs.size();
  mend(R"("min": 99)");
  EXPECT_THAT(quarantined(), ElementsAre("n3", "n4"));
  EXPECT_EQ(verdict("n5"), "Inconclusive/SlowUnconfirmed");
  EXPECT_EQ(runs.size(), ran);

  mend(kLoose);
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Mending, ATaintThatALaterCampaignAlsoCausedStays) {
  campaign("burn", testsWith(kUsual));
  badGpus["GPU-n3-0"] = "DataCorruption";
  campaign("later", fmt::format(R"("nodes": {{"names": ["n3"], "include": ["Quarantined"]}}, {})", kSdc));
  ASSERT_EQ(verdict("n3", "later"), "Failed/DataCorruption");
  mend(kLoose);
  EXPECT_THAT(quarantined(), ElementsAre("n3"));
}

TEST_F(Mending, AFloorTypedTenTimesTooHighIsMendedWhileTheCampaignRuns) {
  gflops.clear();
  addCampaign("burn", "{" + testsWith(R"("min": 900)") + "}");
  runFor(10min);
  ASSERT_EQ(condition("TestSuspect"), "True");
  mend(R"("min": 90)");
  EXPECT_THAT(quarantined(), IsEmpty());
  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Mending, TheOperatorMayDieAtAnyWrite) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    if (seed == 0) campaign("burn", testsWith(kUsual));
    random.seed(seed);
    crashRate = 0.3;
    mend(kLoose);
    EXPECT_THAT(quarantined(), IsEmpty()) << seed;
    mend(kUsual);
    EXPECT_THAT(quarantined(), ElementsAre("n3")) << seed;
  }
}

TEST_F(Mending, OtherLimitsCanBeTriedWithoutAChange) {
  campaign("burn", testsWith(kUsual));
  auto tried = observed.campaigns.at("burn");
  tried.spec = std::make_shared<CampaignSpec>(withLimitsOf(*tried.spec, specWith(kLoose)));
  EXPECT_EQ(judgeAgain(observed, tried, now).at("n3").verdict, Verdict::Passed);
  EXPECT_EQ(judgeAgain(observed, observed.campaigns.at("burn"), now).at("n3").verdict, Verdict::Failed);
}

}  // namespace
}  // namespace burnin::testing
