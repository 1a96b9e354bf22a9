#include "core/formats/pattern_log.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "core/formats/lines.hpp"

namespace burnin {
namespace {

PatternReport reportOf(const PatternRules& rules, std::string_view text) {
  PatternLogReader reader(rules);
  LineSplitter lines([&](std::string_view line) { reader.read(line); });
  lines.feed(text);
  lines.finish();
  return reader.report();
}

std::string refusalOf(const PatternRules& rules) {
  try {
    reportOf(rules, "");
    return "";
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

TEST(PatternLog, EveryMatchOfALineCounts) {
  PatternRules rules;
  for (size_t take = 0; take < kTakeNames.size(); ++take) {
    rules.measurements.push_back(
        {"n" + std::string{kTakeNames.at(take)}, "=(\\S+)", static_cast<Take>(take)});
  }
  const std::map<std::string, double> expected{
      {"nLast", 4}, {"nMin", -2}, {"nMax", 15}, {"nMean", 5}, {"nSum", 20}};
  EXPECT_EQ(reportOf(rules, "a=+3 b=1.5e1 c=n/a\nd=-2 e=1,234 f=4").measurements, expected);
}

TEST(PatternLog, NoLaterFigureHidesANan) {
  for (size_t take = 0; take < kTakeNames.size(); ++take) {
    const PatternRules rules{.measurements = {{"loss", "=(\\S+)", static_cast<Take>(take)}}};
    EXPECT_EQ(reportOf(rules, "=1 =nan =2").missing, std::vector<std::string>{"loss is not a finite number"});
  }
}

TEST(PatternLog, ABadRuleIsNamed) {
  EXPECT_TRUE(refusalOf({.pass = {"ok"}, .fail = {"(bad"}}).starts_with("fail: '(bad' is no regular"));
  EXPECT_TRUE(hasText(refusalOf({.pass = {"((a{999}){999}){999}"}}), "no regular expression"));
  EXPECT_EQ(refusalOf({.pass = {"ok|"}}), "pass: 'ok|' matches empty text");
  EXPECT_TRUE(hasText(refusalOf({.fail = {"bad"}}), "an exit code proves nothing"));
  EXPECT_TRUE(hasText(refusalOf({.measurements = {{"speed", "\\d+"}}}), "needs parentheses"));
  EXPECT_TRUE(hasText(refusalOf({.measurements = {{"GB/s", "(1)"}}}), "letters and digits"));
  EXPECT_TRUE(hasText(refusalOf({.measurements = {{"a", "(1)"}, {"a", "(2)"}}}), "given twice"));
}

// A backtracking engine would overflow its stack on the first, and never finish the second.
TEST(PatternLog, HardPatternsFinishOnTheLongestLine) {
  const std::string line(LineSplitter::kMaxLineBytes, 'a');
  EXPECT_EQ(reportOf({.pass = {"^(a|b)+$", "(a+)+b"}}, line).missing,
            std::vector<std::string>{"no line matches '(a+)+b'"});
}

TEST(PatternLog, AFailureFarIntoALineIsQuoted) {
  const auto report = reportOf({.pass = {"x"}, .fail = {"FAULTY"}}, std::string(9000, 'x') + " FAULTY");
  EXPECT_TRUE(report.failures.at(0).line.ends_with("xx FAULTY"));
}

TEST(PatternLog, LineEndsColoursAndNoiseChangeNothing) {
  const PatternRules rules{.pass = {"^done$"},
                           .fail = {"^GPU (?P<device>\\d+): BAD$"},
                           .measurements = {{"speed", "^speed (\\d+)$", Take::Sum}}};
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto anyOf = [&](const std::vector<std::string>& texts) { return texts[random() % texts.size()]; };
    std::vector<std::string> lines{"speed 40", "GPU 3: BAD", "speed 2", "GPU 3: BAD", "done", "\xff\xfe", ""};
    std::ranges::shuffle(lines, random);
    std::string text;
    for (const auto& line : lines) {
      text += anyOf({"", "\x1b[1;31m"}) + line + anyOf({"", "\x1b[0m"}) + anyOf({"\n", "\r\n", "\r"});
    }
    const auto report = reportOf(rules, text);
    ASSERT_EQ(report.failures.size(), 1U) << seed;
    EXPECT_EQ(report.failures[0].device, "3") << seed;
    EXPECT_EQ(report.measurements.at("speed"), 42) << seed;
    EXPECT_TRUE(report.missing.empty()) << seed;
  }
}

}  // namespace
}  // namespace burnin
