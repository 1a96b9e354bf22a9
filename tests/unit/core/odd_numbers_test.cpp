#include <gmock/gmock.h>

#include "core/api/campaign_json.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/result_json.hpp"
#include "core/fleet/record_json.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin::testing {
namespace {

using nlohmann::json;

TEST(OddNumbers, AFieldIsReadExactlyOrRefused) {
  for (const auto* text : {"4294967297", "-2147483649", "18446744073709551615", "1e300", "0.5", "true", "[]"})
    EXPECT_THROW(field<int>({{"n", json::parse(text)}}, "n"), std::invalid_argument) << text;
  EXPECT_THROW(field<size_t>({{"n", -1}}, "n"), std::invalid_argument);
  EXPECT_EQ(field<int>({{"n", 2e3}}, "n"), 2000);
  EXPECT_EQ(field<int64_t>({{"n", INT64_MIN}}, "n"), INT64_MIN);
}

TEST(OddRecords, AReleaseWithoutAQuarantineChangesNothing) {
  const auto stored = updatedRecord({}, {.node = "a", .entry = Sighting{}}, {});
  EXPECT_EQ(updatedRecord(stored, {.node = "a", .entry = ReleaseEntry{}}, {}).at("status"),
            stored.at("status"));
}

TEST(OddNumbers, AnAbsurdCountLeavesAStatusReadable) {
  const auto status = readResultStatus({{"secondsUnderLoad", INT64_MAX}, {"runsStarted", INT32_MAX}});
  EXPECT_EQ(statusPatch(status, {}).at("secondsUnderLoad"), 1e12);
  EXPECT_EQ(status.runsStarted, kLargestCount);
  EXPECT_EQ(readResultStatus({{"current", {{"groupSize", -4}}}}).current->groupSize, 1);
  EXPECT_EQ(readResultStatus(nlohmann::json::parse(R"({"runs": [{"groupSize": 0}]})")).runs.at(0).groupSize,
            1);
  EXPECT_EQ(readResult({}, {{"spec", {{"expectedDevices", INT32_MIN}}}}).spec.expectedDevices, 0);
  EXPECT_EQ(readRecord({}, {{"status", {{"offences", 4'294'967'297}}}}).offences, kLargestCount);
}

TEST(OddNumbers, APercentageOfAnEditedTotalDoesNotOverflow) {
  const auto status = readCampaignStatus({{"summary", {{"total", INT32_MAX}, {"failed", INT32_MIN}}}});
  EXPECT_EQ(NodeCap{}.of(status.summary.total), status.summary.total);
  EXPECT_THAT(status.summary.byVerdict, ::testing::Each(0));
}

TEST(OddNumbers, AProfileInAStatusIsCheckedAsASpecIs) {
  const auto errorOf = [](const std::string& profile) {
    return readCampaign({},
                        {{"spec", json::object()}, {"status", {{"expandedProfile", json::parse(profile)}}}})
        .specError;
  };
  EXPECT_EQ(errorOf(R"({"tests": [{"hpl": {}, "groups": {"sizes": [2]}}]})"), "");
  for (const auto& [profile, name] :
       {std::pair{R"({"tests": [{"hpl": {}, "groups": {"sizes": [0]}}]})", "size"},
        {R"({"tests": [{"hpl": {}, "groups": {"maxSize": -1}}]})", "maxSize"},
        {R"({"tests": [{"hpl": {}, "iterations": 2147483647}]})", "iterations"},
        {R"({"tests": [{"training": {"steps": 9223372036854775807}}]})", "steps"},
        {R"({"tests": [{"hpl": {}}], "repeat": {"count": 1e300}})", "count"}})
    EXPECT_THAT(errorOf(profile), ::testing::HasSubstr(name));
  EXPECT_THROW(readNodeCap("101%"), std::invalid_argument);
}

TEST(OddNumbers, ADocumentWithAHugeCountOfDevicesIsRefused) {
  const std::string start = R"({"schema": 1, "verdict": "Passed", "ranges": {"gflops": ["a", 1, "b", 3, 2, )";
  EXPECT_EQ(parseDocument(start + "8]}}").ranges.at("gflops").devices, 8);
  EXPECT_THROW(parseDocument(start + "1e300]}}"), std::invalid_argument);
}

TEST(OddNumbers, TimesOfAnyYearAreWrittenAsTheyWereRead) {
  for (const auto* text :
       {"0001-01-01T00:00:00.000000Z", "1969-12-31T23:59:59.250000Z", "9999-12-31T23:59:59.999000Z"})
    EXPECT_EQ(formatMicroTime(parseTime(text)), text);
  EXPECT_EQ(formatTime(parseTime("9999-12-31T23:00:00-05:00")), "9999-12-31T23:59:59Z");
}

TEST(FigureThatIsNotFinite, IsLeftOutAndCostsNoVerdict) {
  for (const double odd :
       {std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()}) {
    const std::map<std::string, double> figures{{"gflops", odd}, {"seconds", 2}};
    ResultDocument document{.verdict = Verdict::Failed, .reason = "DataCorruption", .measurements = figures};
    document.devices.push_back({.name = "gpu0", .measurements = figures});
    addRanges(document, {"gflops"});

    const auto read = parseDocument(formatDocument(document));
    EXPECT_EQ(read.verdict, Verdict::Failed);
    EXPECT_EQ(read.measurements, (std::map<std::string, double>{{"seconds", 2}}));
    EXPECT_EQ(read.devices.at(0).measurements, read.measurements);
  }
}

}  // namespace
}  // namespace burnin::testing
