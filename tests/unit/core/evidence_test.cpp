#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/api/names.hpp"
#include "core/api/result_json.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::SizeIs;

std::vector<std::string> column(const json& list, const char* name) {
  std::vector<std::string> values;
  for (const auto& entry : list) values.push_back(entry.value(name, ""));
  return values;
}

ResultDocument passOn(const std::string& prefix, int devices, int measurements) {
  ResultDocument document{.verdict = Verdict::Passed, .reason = "Passed", .measurements = {{"seconds", 1}}};
  for (int i = 0; i < devices; ++i) {
    const auto name = prefix + std::to_string(i);
    auto& device =
        document.devices.emplace_back(DeviceReport{name, "model", prefix == "gpu" ? "GPU-" + name : ""});
    for (int j = 0; j < measurements; ++j) device.measurements[fmt::format("gflopsKernel{}", j)] = 1e5 / 7;
  }
  return document;
}

class EvidenceTest : public ::testing::Test, protected Simulation {
 protected:
  EvidenceTest() { storesJson = true; }

  /// One node goes through a test for each document.
  void start(const std::vector<ResultDocument>& documents) {
    json tests;
    for (size_t i = 0; i < documents.size(); ++i) {
      tests.push_back({{"name", fmt::format("t{}", i)}, {"sdc", json::object()}});
    }
    report = [documents](const std::string& /*node*/, const CreateWorkload& workload) {
      return documents.at(static_cast<size_t>(workload.run.step));
    };
    addNodes(1);
    addCampaign("burn", json{{"tests", tests}}.dump());
  }

  json finish() {
    EXPECT_TRUE(runToEnd());
    EXPECT_THAT(observed.pods, IsEmpty());
    return stored("n0");
  }

  static ResultDocument failureOnGpus() {
    auto document = passOn("gpu", 8, 24);
    document.verdict = Verdict::Failed;
    document.reason = "DataCorruption";
    for (const auto& device : document.devices) {
      document.findings.push_back(
          {device.name, "DataCorruption", std::string(400, 'm'), Severity::Fail, {{"replay", "again"}}});
    }
    return document;
  }
};

TEST_F(EvidenceTest, EveryGpusFiguresAreStoredButNotCached) {
  crashRate = 0.3;
  auto health = passOn("gpu", 8, 11);
  health.devices[2].serial = "165";
  health.findings = {{"gpu2", "CorrectedErrors", "3 of them", Severity::Warn, {{"count", "3"}}}};
  start({health, passOn("gpu", 8, 35)});
  const auto status = finish();

  EXPECT_EQ(verdict("n0"), "Passed/AllTestsPassed");
  EXPECT_THAT(status.at("measurements"), SizeIs(2 + 8 * (11 + 35)));
  EXPECT_THAT(status.at("measurements"), Contains(json{{"name", "gflopsKernel34"},
                                                       {"value", 1e5 / 7},
                                                       {"unit", "GFLOPS"},
                                                       {"device", "gpu7"},
                                                       {"test", "t1"},
                                                       {"groupSize", 1}}));
  EXPECT_THAT(status.at("devices"), SizeIs(8));
  EXPECT_EQ(status.at("devices").at(0),
            (json{{"name", "gpu2"}, {"model", "model"}, {"uuid", "GPU-gpu2"}, {"serial", "165"}}));
  EXPECT_EQ(status.at("findings"),
            json::parse(R"([{"device": "gpu2", "reason": "CorrectedErrors", "message": "3 of them",
      "severity": "Warn", "test": "t0", "groupSize": 1, "details": {"count": "3"}}])"));
  EXPECT_FALSE(status.contains("omitted") || status.at("runs").at(1).contains("abridged"));
  EXPECT_THAT(result("n0").measurements.unpack(), SizeIs(2));
}

TEST_F(EvidenceTest, OfManyCpusTheFaultyAndTheSlowestAreKept) {
  auto cpus = passOn("cpu", 256, 13);
  cpus.devices[200].measurements["gflopsKernel5"] /= 2;
  cpus.findings = {{"cpu255", "Hot", "", Severity::Warn}};
  start({cpus, passOn("gpu", 8, 1)});
  const auto status = finish();

  const auto measured = column(status.at("measurements"), "device");
  EXPECT_EQ(std::ranges::count(measured, "cpu200"), 13);
  EXPECT_EQ(std::ranges::count(measured, "cpu255"), 13);
  EXPECT_THAT(column(status.at("devices"), "name"), ::testing::IsSupersetOf({"cpu255", "gpu7"}));
  EXPECT_EQ(status.at("omitted"), (json{{"measurements", (256 - 32) * 13}, {"devices", 256 + 8 - 64}}));
}

TEST_F(EvidenceTest, WarningsNeverCrowdOutAFailure) {
  auto noisy = passOn("gpu", 8, 35);
  for (int i = 0; i < 40; ++i)
    noisy.findings.push_back({"gpu0", fmt::format("Odd{}", i), std::string(900, 'w'), Severity::Warn});
  std::vector documents(3, noisy);
  documents.push_back(failureOnGpus());
  start(documents);
  const auto status = finish();

  const auto severities = column(status.at("findings"), "severity");
  EXPECT_EQ(std::ranges::count(severities, "Fail"), 8);
  EXPECT_TRUE(std::ranges::is_sorted(severities));
  EXPECT_THAT(severities, Contains("Warn"));
  EXPECT_LT(status.dump().size(), 90'000);
}

TEST_F(EvidenceTest, ATaintDoesNotWaitForTheLog) {
  silentKubelets = {"n0"};
  start({failureOnGpus()});
  runFor(1min);
  EXPECT_THAT(tainted(names::kFailedTaint), ElementsAre("n0"));
  EXPECT_LT(stored("n0").at("findings").size(), 8);

  silentKubelets.clear();
  EXPECT_THAT(finish().at("findings"), SizeIs(8));
}

TEST_F(EvidenceTest, ALogIsStoredWithoutAWholeDecision) {
  storesLogsAlone = true;
  start({failureOnGpus()});
  const auto status = finish();

  EXPECT_THAT(status.at("findings"), SizeIs(8));
  EXPECT_THAT(status.at("devices"), SizeIs(8));
}

TEST_F(EvidenceTest, TheNextTestDoesNotWaitForTheLog) {
  silentKubelets = {"n0"};
  start({passOn("gpu", 8, 24), passOn("gpu", 8, 24)});
  runFor(1min);

  EXPECT_EQ(verdict("n0"), "Passed/AllTestsPassed");
  EXPECT_THAT(tainted(names::kTestingTaint), IsEmpty());
}

TEST_F(EvidenceTest, TheDocumentIsFoundAheadOfLateNoise) {
  editLog = [](const std::string& log) { return log + "libfoo: goodbye\n"; };
  start({failureOnGpus()});

  EXPECT_THAT(finish().at("devices"), SizeIs(8));
}

class BadLog : public EvidenceTest,
               public ::testing::WithParamInterface<std::pair<std::string, std::string>> {};

TEST_P(BadLog, LeavesTheSummaryStanding) {
  editLog = [](std::string log) {
    return log.replace(log.rfind(GetParam().first), GetParam().first.size(), GetParam().second);
  };
  start({failureOnGpus()});
  const auto status = finish();

  EXPECT_EQ(verdict("n0"), "Failed/DataCorruption");
  EXPECT_EQ(status.at("findings").at(0).at("details").at("replay"), "again");
  EXPECT_EQ(status.at("runs").at(0).at("abridged"), true);
  EXPECT_FALSE(status.contains("devices"));
}

INSTANTIATE_TEST_SUITE_P(Edits, BadLog,
                         ::testing::Values(std::pair{"Failed", "Passed"}, std::pair{"seconds", "minutes"},
                                           std::pair{"}", ""}));

TEST(StoredResult, StaysSmallWithTheMostStepsAndTheLongestWords) {
  const std::string word(63, 'w');
  const std::string text(500, '<');
  auto devices = passOn("gpu", 10, 64).devices;
  ResultStatus status;
  status.cause = {word, text};
  status.logExcerpt = std::string(2048, '&');
  for (int step = 0; step < 256; ++step) {
    status.runs.push_back({word,
                           4000 + step,
                           Verdict::Inconclusive,
                           {word, text},
                           std::vector(8, std::string(253, 'n')),
                           std::map<std::string, std::string>{{"seed", text}}});
    status.measurements.setStep(word, 4000 + step, {{word, 1e5 / 7}});
  }
  status.newEvidence = {
      {word, 1, std::vector(50, Finding{"gpu0", word, text, Severity::Fail, {{"replay", text}}}), devices}};
  const auto patch = statusPatch(status, {});

  const auto line = patch.dump();
  EXPECT_LT(line.size() + 5 * (std::ranges::count(line, '<') + std::ranges::count(line, '&')), 90'000);
  EXPECT_THAT(patch.at("runs"), SizeIs(256));
  EXPECT_EQ(patch.at("runs").at(0).at("message"), text);
  EXPECT_EQ(patch.at("findings").at(0).at("details").at("replay"), text);
}

}  // namespace
}  // namespace burnin::testing
