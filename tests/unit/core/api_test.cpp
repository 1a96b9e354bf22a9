#include <gmock/gmock.h>

#include "core/api/campaign.hpp"
#include "core/api/result_document.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

TEST(Duration, ReadsAndWritesKubernetesSpelling) {
  EXPECT_EQ(parseDuration("1h30m"), 90min);
  EXPECT_EQ(parseDuration("1.5s"), 1500ms);
  EXPECT_EQ(formatDuration(1h + 2s + 5ms), "1h2s5ms");
  EXPECT_EQ(parseDuration(formatDuration(0s)), 0s);
}

TEST(Duration, RefusesAnythingElse) {
  for (const auto* text : {"", "10", "s", "-5s", "3d", "5 s", "1..5s", "1e3s", "9999999h"}) {
    EXPECT_THROW(parseDuration(text), std::invalid_argument) << text;
  }
}

TEST(Time, HonoursOffsetsAndDropsFractions) {
  EXPECT_EQ(formatTime(parseTime("2026-01-01T01:30:00.123456+02:00")), "2025-12-31T23:30:00Z");
  EXPECT_EQ(formatMicroTime(parseTime("2026-01-01T00:00:00Z") + 7ms), "2026-01-01T00:00:00.007000Z");
  EXPECT_THROW(parseTime("2026-01-01"), std::invalid_argument);
}

TEST(Labels, MatchWholeKeysAndValuesOnly) {
  using enum LabelRequirement::Operator;
  Labels labels;
  labels.add("example.com/hall", "b2");
  labels.add("empty", "");

  EXPECT_TRUE(matches({{"example.com/hall", In, {"a", "b2"}}, {"empty", In, {""}}}, labels));
  EXPECT_TRUE(matches({{"hall", DoesNotExist}, {"rack", NotIn, {"1"}}, {"empty", Exists}}, labels));
  EXPECT_FALSE(matches({{"example.com/hall", In, {"b"}}}, labels));
  EXPECT_FALSE(matches({{"empty", Exists}, {"example.com/hall", NotIn, {"b2"}}}, labels));
}

TEST(NodeCap, APercentageRoundsDownButNotToZero) {
  EXPECT_EQ((NodeCap{50, true}.of(5)), 2);
  EXPECT_EQ((NodeCap{1, true}.of(5)), 1);
}

TEST(Text, IsCutBetweenCharacters) {
  EXPECT_EQ(head("aüb", 2), "a");
  EXPECT_EQ(tail("aüb", 2), "b");
}

TEST(ResultDocument, TheLeastThatItHoldsIsEnough) {
  EXPECT_EQ(
      parseDocument(R"({"schema": 1, "verdict": "Failed", "reason": "X", "measurements": {"a": 41.5}})"),
      (ResultDocument{.verdict = Verdict::Failed, .reason = "X", .measurements = {{"a", 41.5}}}));
}

TEST(ResultDocument, ASummaryFitsAndKeepsTheVerdictAndTheEndOfTheLog) {
  const ResultDocument whole{.verdict = Verdict::Failed,
                             .reason = "DataCorruption",
                             .measurements = {{"seconds", 2}},
                             .findings = {{"cpu0", "DataCorruption", "bit 3"}},
                             .log = std::string(100000, '\x01') + "\xff last words"};
  const auto text = formatSummary(whole);
  const auto summary = parseDocument(text);

  EXPECT_LE(text.size(), kSummaryBytes);
  EXPECT_EQ(summary.verdict, whole.verdict);
  EXPECT_EQ(summary.measurements, whole.measurements);
  EXPECT_EQ(summary.findings, whole.findings);
  EXPECT_TRUE(summary.log.ends_with("last words"));
}

TEST(ResultDocument, WhatIsWrongIsNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Segmentation fault", "not a JSON object"},
      {R"({"schema": 2, "verdict": "Passed"})", "'schema'"},
      {R"({"schema": 1, "verdict": "Untested", "reason": "X"})", "'verdict'"},
      {R"({"schema": 1, "verdict": "Failed"})", "'reason'"},
      {R"({"schema": 1, "verdict": "Passed", "measurements": {"a": "fast"}})", "'measurements'"},
      {R"({"schema": 1, "verdict": "Passed", "measurements": {"a\"}": 1}})", "measurement's name"},
      {R"({"schema": 1, "verdict": "Passed", "findings": [3]})", "wrong type"},
      {std::string(4000, '['), "nested"},
      {std::string(2000000, ' '), "1 MiB"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parseDocument(entry.first); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace burnin
