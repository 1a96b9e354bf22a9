#include <fmt/core.h>
#include <gmock/gmock.h>

#include <random>
#include <thread>

#include "core/api/campaign.hpp"
#include "core/api/interned.hpp"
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

TEST(Labels, HoldWhatAMapWould) {
  std::mt19937 random{1};
  Labels labels;
  std::map<std::string, std::string> expected;
  for (int change = 0; change < 500; ++change) {
    const auto key = std::to_string(random() % 40);
    const auto before = labels;
    const bool had = expected.erase(key) > 0;
    if (had) {
      labels.erase(key);
    } else {
      labels.add(key, expected[key] = std::string(random() % 200, static_cast<char>('a' + change % 26)));
    }
    ASSERT_EQ(before.find(key).has_value(), had);
    ASSERT_NE(labels.find(key).has_value(), had);
    for (const auto& [each, value] : expected) ASSERT_EQ(labels.find(each), value);
  }
}

TEST(Interned, ThreadsMayTakeAndDropOneValueAtOnce) {
  std::atomic<int> wrong = 0;
  std::vector<std::jthread> threads(4);
  for (auto& thread : threads) {
    thread = std::jthread{[&] {
      for (int round = 0; round < 20'000; ++round) {
        Interned<std::string> kept;
        kept = Interned<std::string>{"a text that is too long to be stored in place"};
        if (*Interned{kept} != "a text that is too long to be stored in place") ++wrong;
      }
    }};
  }
  threads.clear();
  EXPECT_EQ(wrong, 0);
}

TEST(Interned, EqualValuesAreStoredOnce) {
  using Names = std::vector<std::string>;
  const Interned<Names> one{Names{"a", "b"}};
  const Interned<Names> same{Names{"a", "b"}};
  const Interned<Names> other{Names{"a"}};

  EXPECT_EQ(&*one, &*same);
  EXPECT_EQ(*other, Names{"a"});
  EXPECT_TRUE(Interned{Names{}}.empty());
  EXPECT_EQ(*Interned<Names>{}, Names{});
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

/// As SDC reports eight GPUs, with a warning ahead of the failures.
ResultDocument largeFailure(int measurements) {
  ResultDocument document{.verdict = Verdict::Failed,
                          .reason = "DataCorruption",
                          .message = std::string(400, 'm'),
                          .parameters = {{"seed", "18446744073709551615"}},
                          .findings = {{"gpu0", "SlowDevice", "slow", Severity::Warn}},
                          .fingerprints = Fingerprints{"0123456789abcdef"}};
  for (int i = 0; i < measurements; ++i) document.measurements[fmt::format("gflopsKnown{}", i)] = 1e5 / 7;
  for (unsigned i = 0; i < 20; ++i) document.fingerprints->byStep[1U << i] = fmt::format("{:016x}", i);
  for (int i = 0; i < 8; ++i) {
    const auto name = fmt::format("gpu{}", i);
    document.devices.push_back(
        {name, "H100", std::string(40, 'u'), "165", "0000:18:00.0", document.measurements});
    if (i < 3) continue;
    document.findings.push_back(
        {name,
         "DataCorruption",
         std::string(400, 'f'),
         Severity::Fail,
         {{"uuid", std::string(40, 'u')}, {"place", "row 5, column 9"}, {"replay", std::string(120, 'r')}}});
  }
  return document;
}

TEST(ResultDocument, TheWholeReadsBackAsItWas) {
  const auto whole = largeFailure(24);
  EXPECT_EQ(parseDocument(formatDocument(whole)), whole);
}

TEST(ResultDocument, ASummaryThatLacksNothingIsNotMarked) {
  const ResultDocument whole{.verdict = Verdict::Passed, .devices = {{"cpu0"}}, .log = "fine"};
  EXPECT_EQ(parseDocument(formatSummary(whole)), whole);
}

TEST(ResultDocument, ACrowdedSummaryKeepsTheFingerprintsAndHowToReplayTheFirstFailure) {
  for (const int measurements : {0, 12, 24, 28, 32}) {
    const auto whole = largeFailure(measurements);
    const auto text = formatSummary(whole);
    const auto summary = parseDocument(text);

    EXPECT_LE(text.size(), kSummaryBytes);
    EXPECT_TRUE(summary.abridged);
    EXPECT_EQ(summary.measurements, whole.measurements);
    EXPECT_EQ(summary.fingerprints, whole.fingerprints);
    EXPECT_EQ(summary.findings.at(0).device, "gpu3");
    for (const auto* name : {"place", "replay"}) {
      EXPECT_EQ(summary.findings.at(0).details.at(name), whole.findings.at(1).details.at(name));
    }
  }
}

std::string passWith(const std::string& fields) {
  return R"({"schema": 1, "verdict": "Passed", )" + fields + "}";
}

/// `pattern` for each number below `count`, with commas between.
std::string many(int count, const std::string& pattern) {
  std::string list;
  for (int i = 0; i < count; ++i) list += (i == 0 ? "" : ",") + fmt::format(fmt::runtime(pattern), i);
  return list;
}

TEST(ResultDocument, WhatIsWrongIsNamed) {
  const auto steps = [](const std::string& list) {
    return passWith(R"("fingerprints": {"key": "k", "byStep": [)" + list + "]}");
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"Segmentation fault", "not a JSON object"},
      {R"({"schema": 2, "verdict": "Passed"})", "'schema'"},
      {R"({"schema": 1, "verdict": "Untested", "reason": "X"})", "'verdict'"},
      {R"({"schema": 1, "verdict": "Failed"})", "'reason'"},
      {R"({"schema": 1, "verdict": "Passed", "measurements": {"a": "fast"}})", "'measurements'"},
      {R"({"schema": 1, "verdict": "Passed", "measurements": {"a\"}": 1}})", "measurement's name"},
      {R"({"schema": 1, "verdict": "Passed", "findings": [3]})", "wrong type"},
      {passWith(R"("findings": [{}, {"severity": "warn"}])"), "findings[1]: 'severity'"},
      {passWith(R"("findings": [{"reason": "two words"}])"), "findings[0]: 'reason'"},
      {passWith(R"("findings": [{"details": {"a b": "c"}}])"), "detail's name"},
      {passWith(R"("findings": [{"details": {"seed": 1}}])"), "'details'"},
      {passWith(R"("findings": [{"details": {"a": ")" + std::string(2049, 'x') + R"("}}])"), "2048 bytes"},
      {passWith(R"("findings": [{"details": {)" + many(33, R"("a{}": "")") + "}}]"), "32 details"},
      {passWith(R"("findings": [)" + many(4097, "{{}}") + "]"), "4096 findings"},
      {passWith(R"("devices": [)" + many(4097, R"({{"name": "cpu{}"}})") + "]"), "4096 devices"},
      {passWith(R"("devices": [{"model": "H100"}])"), "devices[0]: it has no 'name'"},
      {passWith(R"("devices": [{"name": "a", "uuid": ")" + std::string(257, 'x') + R"("}])"), "'uuid'"},
      {passWith(R"("devices": [{"name": "a", "measurements": {"a-b": 1}}])"), "measurement's name"},
      {passWith(R"("devices": [{"name": "a", "measurements": {)" + many(65, R"("a{}": 1)") + "}}]"),
       "64 measurements"},
      {passWith(R"("fingerprints": {"byStep": []})"), "'key'"},
      {passWith(R"("fingerprints": 3)"), "wrong type"},
      {steps("[1]"), "16 hex digits"},
      {steps(R"([-1, "0123456789abcdef"])"), "16 hex digits"},
      {steps(R"([1, "0123456789abcdeg"])"), "16 hex digits"},
      {steps(many(2, R"([1, "{:016}"])")), "two fingerprints"},
      {steps(many(21, R"([{}, "0123456789abcdef"])")), "20 fingerprints"},
      {passWith(R"("abridged": "yes")"), "'abridged'"},
      {"[" + many(20000, "{{}}") + "]", "20000 objects"},
      {std::string(4000, '['), "nested"},
      {std::string(2000000, ' '), "1 MiB"}};
  for (const auto& entry : cases) {
    EXPECT_THAT([&] { parseDocument(entry.first); },
                ThrowsMessage<std::invalid_argument>(HasSubstr(entry.second)));
  }
}

}  // namespace
}  // namespace burnin
