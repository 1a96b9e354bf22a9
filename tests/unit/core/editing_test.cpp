#include "core/campaign/model/progress.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

CampaignSpec specOf(const std::string& members) {
  return readCampaignSpec(nlohmann::json::parse(R"({"nodes": {"selector": {}}, )" + members + "}"));
}

const Test& testNamed(const CampaignSpec& spec, const std::string& name) {
  return *std::ranges::find(spec.steps, name, [](const Step& step) { return step.test->name; })->test;
}

TEST(Limits, OneReplacesOnlyTheDefaultOfItsMeasurementAndSort) {
  const auto peersUnder = [](const std::string& limits, int groupSize = 1) {
    const auto spec = specOf(R"("tests": [{"name": "hpl", "hpl": {}, "limits": )" + limits + "}]");
    std::vector<double> shares;
    for (const auto& limit : testNamed(spec, "hpl").limitsOn({"H100", 8}, groupSize)) {
      if (limit.worseThanPeers && limit.measurement == "gflopsPerNode")
        shares.push_back(*limit.worseThanPeers);
    }
    return shares;
  };
  EXPECT_THAT(peersUnder(R"([{"measurement": "gflopsPerNode", "min": 300000}])"), ElementsAre(kUsualLimit));
  EXPECT_THAT(peersUnder(R"([{"measurement": "seconds", "worseThanPeers": "20%"}])"),
              ElementsAre(kUsualLimit));
  EXPECT_THAT(peersUnder(R"([{"measurement": "gflopsPerNode", "worseThanPeers": "20%"}])"), ElementsAre(0.2));
  EXPECT_THAT(peersUnder(R"([{"measurement": "gflopsPerNode", "worseThanPeers": "20%", "groupSize": 2}])"),
              ElementsAre(kUsualLimit));
  EXPECT_THAT(peersUnder("[]"), IsEmpty());
}

TEST(Profiles, AnEntryChangesOnlyWhatItGivesAndOthersAreAdded) {
  const auto spec = specOf(R"("profile": "acceptance", "tests": [
      {"name": "sdc", "sdc": {"load": "steady"}}, {"name": "hpl", "iterations": 2},
      {"name": "nccl", "groups": {"pattern": "Sizes", "sizes": [2]}}, {"name": "diag", "dcgm": {}}])");
  const auto& sdc = testNamed(spec, "sdc");
  EXPECT_EQ(sdc.iterations, 4);
  EXPECT_THAT(sdc.kind->invocation({}).arguments, ::testing::IsSupersetOf({"30m", "steady"}));
  EXPECT_EQ(testNamed(spec, "hpl").iterations, 2);
  EXPECT_EQ(std::ranges::count(spec.steps, "nccl", [](const Step& step) { return step.test->name; }), 1);
  EXPECT_EQ(testNamed(spec, "nccl").medium, Medium::Network);
  EXPECT_EQ(spec.steps.rbegin()[1].test->name, "diag");
  EXPECT_EQ(spec.steps.back().test->name, "health-after");
  EXPECT_THROW(specOf(R"("profile": "quick", "tests": [{"name": "sdc", "hpl": {}}])"), std::invalid_argument);
}

TEST(Profiles, ATestIsTheSameOnceTheApiServerHasFilledInItsDefaults) {
  const auto profile = specOf(R"("profile": "acceptance")");
  const auto stored = specOf(R"("tests": [
      {"name": "hpl", "hpl": {"pin": true}}, {"name": "host", "host": {"duration": "2m", "memoryPercent": 80}},
      {"name": "training", "training": {"model": "Llama", "mode": "Concurrent", "seed": 0, "warmupSteps": 10,
                                        "fingerprintInterval": 100, "pin": true}}])");
  for (const auto* name : {"hpl", "host", "training"}) {
    const auto& one = testNamed(profile, name);
    const auto& other = testNamed(stored, name);
    EXPECT_EQ(one.identity, other.identity) << name;
    EXPECT_EQ(one.settings, other.settings) << name;
    EXPECT_EQ(one.kind->invocation({}).arguments, other.kind->invocation({}).arguments) << name;
  }
}

TEST(Profiles, ADeliverysCommonDefectsAreTestedInTheFirstQuarterOfAnHour) {
  Duration spent{};
  std::set<std::pair<std::string_view, bool>> early;
  const auto spec = specOf(R"("profile": "acceptance")");
  for (const auto& step : spec.steps) {
    const int size = groupSizeOf(step, 64);
    if (size > 0) spent += step.test->iterations * step.test->kind->usualDuration(size);
    if (size > 0 && spent <= 15min) early.emplace(step.test->kind->name(), size > 1);
  }
  EXPECT_EQ(early, (decltype(early){
                       {"health", false}, {"host", false}, {"sdc", false}, {"rdma", false}, {"rdma", true}}));
}

using Editing = TendedFleet;

TEST_F(Editing, AStoppedCampaignEndsWithWhatItHas) {
  joinMany(3);
  longestRunSeconds = 1;
  start(kOnce, R"("concurrency": {"maxNodes": 1})");
  while (observed.results.empty() || result("n0").runs.empty()) step();
  editSpec([](CampaignSpec& spec) { spec.stop = true; });
  finish();
  EXPECT_EQ(verdict("n2"), "Untested/Stopped");
  EXPECT_EQ(verdict("n0"), kPassed);
}

TEST_F(Editing, AMisspeltLimitIsRefusedBeforeAnythingRuns) {
  joinMany(2);
  run(R"("limits": [{"measurement": "gflopPerNode", "min": 1}])");
  EXPECT_EQ(verdict("n0"), "Untested/UnknownMeasurement");
  EXPECT_THAT(result("n0").cause.message, HasSubstr("did you mean gflopsPerNode?"));
  EXPECT_THAT(runs, IsEmpty());
}

TEST_F(Editing, PartnersOfARetestJoinOnlyItsGroups) {
  joinMany(4);
  run(R"("groups": {"sizes": [1, 2]})");
  runs.clear();
  edit("n3").annotate(names::kRetestAnnotation, "campaign/burn");
  settle();
  EXPECT_THAT(sizesRunBy("n3"), ::testing::Contains(1));
  ASSERT_THAT(sizesRunBy("n0"), ::testing::Not(IsEmpty()));
  for (const auto* partner : {"n0", "n1", "n2"}) EXPECT_THAT(sizesRunBy(partner), ::testing::Each(2));
}

TEST_F(Editing, ARetestTakesTheNamedCampaignsLimit) {
  joinMany(4);
  gflops["n3"] = 96;
  const auto under = [](int floor, const std::string& node) {
    return fmt::format(R"("nodes": {{"names": ["{}"]}},
        "tests": [{{"name": "hpl", "hpl": {{}}, "limits": [{{"measurement": "gflopsPerNode", "min": {}}}]}}])",
                       node, floor);
  };
  campaign("strict", under(99, "n3"));
  campaign("mended", under(95, "n0"));
  for (const std::string name : {"strict", "mended"}) {
    ASSERT_THAT(quarantined(), ElementsAre("n3"));
    edit("n3").annotate(names::kRetestAnnotation, "campaign/" + name);
    settle();
  }
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Editing, EachTestsLastOutputIsKeptWithinABound) {
  join("n0");
  report = [](const std::string& /*node*/, const CreateWorkload& workload) {
    auto document = measuring(1);
    document.log = std::string(9000, '.') + "end of " + workload.run.test;
    return document;
  };
  campaign("burn", R"("profile": "acceptance")");
  const auto outputs = stored("n0").at("outputs");
  EXPECT_THAT(outputs.at(0).at("text").get<std::string>(), ::testing::EndsWith("end of health-after"));
  EXPECT_THAT(outputs.dump(), HasSubstr("end of hpl\""));
  EXPECT_LE(outputs.dump().size(), 21'000);
  for (const auto* test : {"health", "host", "sdc", "nccl"})
    EXPECT_THAT(outputs.dump(), HasSubstr(fmt::format("end of {}\"", test)));
}

}  // namespace
}  // namespace burnin::testing
