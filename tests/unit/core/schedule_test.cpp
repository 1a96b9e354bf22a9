#include "core/api/cron.hpp"
#include "core/campaign/model/node_state.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::SizeIs;

Names timesAfter(const std::string& line, const std::string& zone, const std::string& start, size_t count) {
  const Cron cron{line, zone};
  Names times;
  for (auto time = parseTime(start); times.size() < count;) {
    const auto next = cron.firstAfter(time);
    EXPECT_EQ(cron.lastUpTo(next), next);
    EXPECT_LE(cron.lastUpTo(next - 1ms), time);
    time = next;
    times.push_back(formatTime(time).substr(0, 16));
  }
  return times;
}

TEST(Cron, ReadsTheUsualForms) {
  const std::string monday = "2026-03-02T12:00:00Z";
  EXPECT_THAT(timesAfter("*/20 12 * * *", "UTC", monday, 3),
              ElementsAre("2026-03-02T12:20", "2026-03-02T12:40", "2026-03-03T12:00"));
  EXPECT_THAT(timesAfter(" 0  2 * * SAT-Sun", "UTC", monday, 3),
              ElementsAre("2026-03-07T02:00", "2026-03-08T02:00", "2026-03-14T02:00"));
  EXPECT_THAT(timesAfter("@weekly", "Asia/Kolkata", monday, 1), ElementsAre("2026-03-07T18:30"));
  EXPECT_THAT(timesAfter("0 0 4 * 7", "UTC", monday, 2), ElementsAre("2026-03-04T00:00", "2026-03-08T00:00"));
  EXPECT_THAT(timesAfter("0 0 29 feb *", "UTC", monday, 1), ElementsAre("2028-02-29T00:00"));
}

TEST(Cron, RunsOnceOnTheDaysOfClockChanges) {
  EXPECT_THAT(timesAfter("30 2 * * *", "Europe/Berlin", "2026-03-28T00:00:00Z", 3),
              ElementsAre("2026-03-28T01:30", "2026-03-29T01:00", "2026-03-30T00:30"));
  EXPECT_THAT(timesAfter("30 2 * * *", "Europe/Berlin", "2026-10-24T00:00:00Z", 3),
              ElementsAre("2026-10-24T00:30", "2026-10-25T00:30", "2026-10-26T01:30"));
}

using Scheduled = TendedFleet;

TEST_F(Scheduled, ABadLineOrZoneIsShownInTheStatus) {
  join("a");
  for (const auto& [members, words] : std::map<std::string, std::string>{
           {R"("cron": "0 25 * * *")", "the hour cannot be '25'"},
           {R"("cron": "0 0 30 2 *")", "no date fits"},
           {R"("cron": "0 0 1, * *")", "the day of the month cannot be ''"},
           {R"("cron": "*/0 0 * * *")", "the step cannot be '0'"},
           {R"("cron": "@often")", "needs five"},
           {R"("cron": "@daily", "timeZone": "Mars/Olympus")", "no time zone 'Mars/Olympus'"}}) {
    schedule(members);
    runFor(1min);
    EXPECT_EQ(scheduleStatus().conditions.at(0).status, "False");
    EXPECT_THAT(scheduleStatus().conditions.at(0).cause.message, HasSubstr(words));
  }
  EXPECT_THAT(created, IsEmpty());
}

TEST_F(Scheduled, TheGateAdmitsABatchAndKeepsTheBadNodeOut) {
  join("old");
  schedule(R"("gate": {"batchWindow": "1m"})");
  runFor(5min);
  join("good", names::kPendingTaint);
  runFor(30s);
  join("bad", names::kPendingTaint);
  badGpus["GPU-bad-1"] = "DataCorruption";
  runFor(2h);

  EXPECT_THAT(created, SizeIs(1));
  EXPECT_THAT(tainted(names::kPendingTaint), ElementsAre("bad"));
  EXPECT_THAT(quarantined(), ElementsAre("bad"));
  EXPECT_THAT(visitsTo("old"), IsEmpty());
  EXPECT_THAT(history("good"), ElementsAre(kPassed));
}

TEST_F(Scheduled, TheGateWaitsForGpusAndTakesAnAutoscalersKey) {
  const std::string key = "startup-taint.cluster-autoscaler.kubernetes.io/burn-in";
  schedule(fmt::format(R"("gate": {{"taintKey": "{}"}})", key));
  join("a", key).devices.clear();
  runFor(20min);
  EXPECT_THAT(created, IsEmpty());

  edit("a").devices = {{"nvidia.com/gpu", 2, 2}};
  runFor(2min);
  EXPECT_THAT(tainted(key), IsEmpty());
}

TEST_F(Scheduled, GpusThatNeverAppearEndInOneVerdictThatNamesTheBlockedDaemonSet) {
  observed.gpuStack["gpu/nvidia-driver-daemonset"] = {newMeta("gpu/nvidia-driver-daemonset"),
                                                      {{"nvidia.com/gpu"}}};
  schedule(R"("gate": {})");
  join("a", names::kPendingTaint).devices.clear();
  runFor(3h);

  EXPECT_THAT(history("a"), ElementsAre("Inconclusive/GpuStackBlocked"));
  EXPECT_THAT(record("a")["history"][0].value("message", ""), HasSubstr("gpu/nvidia-driver-daemonset"));
  EXPECT_THAT(tainted(names::kPendingTaint), ElementsAre("a"));

  edit("a").devices = {{"nvidia.com/gpu", 2, 2}};
  runFor(2min);
  EXPECT_THAT(tainted(names::kPendingTaint), IsEmpty());
}

TEST_F(Scheduled, TheGateLeavesWhatACampaignHoldsBack) {
  join("a").cordoned = true;
  campaign("accept", fmt::format(R"("nodes": {{"holdUntilPassed": true}}, {})", kSdc));
  edit("a").cordoned = false;
  schedule(R"("gate": {})");
  runFor(1h);

  EXPECT_THAT(created, IsEmpty());
  EXPECT_THAT(tainted(names::kPendingTaint), ElementsAre("a"));
}

TEST_F(Scheduled, EveryNodeIsCheckedEachWeekWithinTheCapDespiteCrashes) {
  joinMany(5);
  idleStride = 1h;
  crashRate = 0.1;
  schedule(R"("every": "168h", "maxNodes": 2, "historyLimit": 3)");
  for (const auto end = now + days{21}; now < end; step()) {
    ASSERT_THAT(tainted(names::kTestingTaint), IsEmpty());
    ASSERT_EQ(scheduleStatus().overdueNodes, 0);
  }

  for (const auto& [name, node] : observed.nodes) {
    const auto times = visitsTo(name);
    ASSERT_THAT(times, SizeIs(4)) << name;
    EXPECT_THAT(history(name), SizeIs(4));
    for (size_t i = 1; i < times.size(); ++i) EXPECT_LE(times[i] - times[i - 1], days{7});
  }
  for (const auto& [uid, most] : mostReserved) EXPECT_TRUE(uid.empty() || most <= 2);
  EXPECT_THAT(observed.campaigns, SizeIs(3));
}

TEST_F(Scheduled, ABusyNodeIsLeftAloneBecomesOverdueAndGoesFirstOnceItIsIdle) {
  joinMany(3);
  idleStride = 30min;
  occupy("n2");
  schedule(R"("every": "24h", "maxNodes": 1)");
  runFor(30h);
  EXPECT_THAT(visitsTo("n2"), IsEmpty());
  EXPECT_EQ(scheduleStatus().overdueNodes, 1);

  now += 48h;
  observed.pods.clear();
  visits.clear();
  runFor(1h);
  EXPECT_EQ(visits.at(0).node, "n2");
  EXPECT_EQ(scheduleStatus().overdueNodes, 0);
}

TEST_F(Scheduled, MissedTimesDoNotPileUp) {
  joinMany(2);
  idleStride = 10min;
  schedule(R"("cron": "0 2 * * *", "timeZone": "America/New_York", "maxNodes": "100%")");
  runFor(24h);
  ASSERT_THAT(visitsTo("n0"), SizeIs(1));
  EXPECT_EQ(formatTime(visitsTo("n0")[0]).substr(0, 13), "2026-03-03T07");

  now += days{10};
  runFor(24h);
  ASSERT_THAT(visitsTo("n0"), SizeIs(3));
  EXPECT_EQ(formatTime(visitsTo("n0")[2]).substr(0, 13), "2026-03-14T06");
}

TEST_F(Scheduled, NothingStartsOutsideTheWindowOrWhileSuspended) {
  join("a");
  schedule(R"("cron": "0 2 * * *", "startWindow": "1h")");
  now += 16h;
  runFor(10min);
  schedule(R"("every": "1h", "suspend": true)");
  runFor(10min);

  EXPECT_THAT(created, IsEmpty());
  EXPECT_EQ(scheduleStatus().conditions.at(0).cause.reason, "Suspended");
}

class Yielding : public TendedFleet {
 protected:
  void SetUp() override {
    join("a");
    longestRunSeconds = 100'000;
    schedule(R"("every": "24h", "retryAfter": "10m")");
    runFor(30s);
    ASSERT_THAT(observed.pods, SizeIs(1));
    longestRunSeconds = 1;
  }
};

TEST_F(Yielding, APreemptedCheckIsUntestedAndIsTriedLater) {
  EXPECT_THAT(observed.nodes.at("a").taints, IsEmpty());
  EXPECT_EQ(observed.nodes.at("a").note(names::kNoScaleDownAnnotation), "true");
  EXPECT_EQ(observed.nodes.at("a").note("karpenter.sh/do-not-disrupt"), "true");
  observed.pods.clear();
  occupy("a");
  runFor(1min);
  EXPECT_EQ(verdict("a", created.at(0).name), "Untested/Preempted");
  EXPECT_EQ(claimantOf(observed.nodes.at("a")), "");
  EXPECT_THAT(observed.nodes.at("a").notes, IsEmpty());

  observed.pods.clear();
  runFor(5min);
  EXPECT_THAT(created, SizeIs(1));
  runFor(10min);
  EXPECT_THAT(history("a"), ElementsAre(kPassed));
}

TEST_F(Yielding, ACheckGivesWayToACampaign) {
  campaign("burn");

  EXPECT_EQ(verdict("a", created.at(0).name), "Untested/Preempted");
  EXPECT_EQ(verdict("a"), kPassed);
}

TEST_F(Scheduled, AnAutoscalersOptOutThatIsNotOursStays) {
  join("a").annotate(names::kNoScaleDownAnnotation, "true");
  campaign("burn");

  EXPECT_THAT(observed.nodes.at("a").notes,
              ElementsAre(std::pair<std::string_view, std::string>{names::kNoScaleDownAnnotation, "true"}));
}

TEST_F(Scheduled, OnlyTheChosenChangesBringACheck) {
  constexpr const char* kDriver = "nvidia.com/cuda.driver-version.full";
  joinMany(3);
  for (auto& [name, node] : observed.nodes) node.labels.add(kDriver, "570.86");
  schedule(R"("onChange": ["Driver"], "maxNodes": 3)");
  runFor(10min);
  edit("n0").labels.erase(kDriver);
  edit("n0").labels.add(kDriver, "580.65");
  edit("n1").bootId = "second";
  edit("n2").labels.erase(kDriver);
  runFor(1h);
  ASSERT_THAT(visits, SizeIs(1));
  EXPECT_EQ(visits[0].node, "n0");

  schedule(R"("onChange": ["Reboot"], "maxNodes": 3)");
  runFor(1h);
  ASSERT_THAT(visits, SizeIs(2));
  EXPECT_EQ(visits[1].node, "n1");
}

TEST_F(Scheduled, ASwappedGpuBringsACheckAndAMereRebootOnlyALook) {
  joinMany(2);
  schedule(R"("onChange": ["Devices"], "maxNodes": 2)");
  runFor(10min);
  gpus["n0"][1] = "GPU-spare";
  edit("n0").bootId = edit("n1").bootId = "second";
  runFor(1h);

  EXPECT_THAT(visitsTo("n0"), SizeIs(1));
  EXPECT_THAT(visitsTo("n1"), IsEmpty());
  EXPECT_THAT(visitsTo("n1", "inventory"), SizeIs(2));
}

TEST_F(Scheduled, AGroupThatTheCapCanNeverAdmitIsRefused) {
  joinMany(4);
  schedule(R"("every": "24h", "maxNodes": 1)",
           R"("tests": [{"name": "hpl", "hpl": {}, "groups": {"sizes": [2]}}])");
  runFor(5min);

  EXPECT_THAT(created, IsEmpty());
  EXPECT_EQ(scheduleStatus().conditions.at(0).cause.reason, "GroupTooLarge");
}

TEST_F(Scheduled, LeavingFreesEveryNodeAndCampaignButKeepsQuarantines) {
  observed.announces = true;
  joinMany(3);
  badGpus["GPU-n0-0"] = "DataCorruption";
  campaign("first");
  longestRunSeconds = 100'000;
  addCampaign("second", fmt::format("{{{}}}", kSdc));
  runFor(20s);
  ASSERT_FALSE(hasLeftNothing(observed));
  EXPECT_THAT(observed.campaigns.at("second").finalizers,
              ElementsAre(names::kFinalizer, names::kWebhookFinalizer));

  observed.leaving = true;
  runFor(20s);
  EXPECT_TRUE(hasLeftNothing(observed));
  EXPECT_THAT(observed.pods, IsEmpty());
  EXPECT_THAT(quarantined(), ElementsAre("n0"));
  EXPECT_THAT(observed.campaigns,
              Each(::testing::Pair(::testing::_, ::testing::Field(&Campaign::finalizers, IsEmpty()))));
}

}  // namespace
}  // namespace burnin::testing
