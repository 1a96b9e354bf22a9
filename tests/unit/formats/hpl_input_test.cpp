#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/formats/hpl_sizing.hpp"
#include "core/formats/lines.hpp"
#include "tests/unit/formats/log_checks.hpp"

namespace burnin {
namespace {

const HplProblem kProblem{264192, 1024, 4, 2};

std::vector<std::string> cleanLines() {
  std::vector<std::string> lines;
  LineSplitter([&](std::string_view line) { lines.emplace_back(line); }).feed(formatHplDat(kProblem));
  return lines;
}

/// Changes lines by their numbers.
std::string datWith(const std::map<int, std::string>& changes) {
  std::string text;
  for (int number = 1; const auto& line : cleanLines()) {
    text += (changes.contains(number) ? changes.at(number) : line) + "\n";
    ++number;
  }
  return text;
}

std::string complaintAbout(const std::string& text, int ranks = 8) {
  try {
    readHplDat(text, ranks);
    return {};
  } catch (const std::invalid_argument& error) {
    return error.what();
  }
}

TEST(UsersHplDat, KeepsEveryValueInItsLineAndReportsOnStandardOutput) {
  const auto given = datWith(
      {{4, "8 to a file"}, {5, "2"}, {6, "10 20"}, {10, "2"}, {11, "4 1"}, {12, "2 8"}, {13, "12.5"}});
  const auto dat = readHplDat(given, 8);
  EXPECT_EQ(dat.first, (HplProblem{10, 1024, 4, 2}));
  const auto valuesOf = [](const std::string& text) {
    std::vector<std::vector<double>> values;
    LineSplitter([&](std::string_view line) {
      values.emplace_back();
      for (const auto word : wordsOf(line)) {
        if (const auto number = numberIn<double>(word)) values.back().push_back(*number);
      }
    }).feed(text);
    return values;
  };
  auto expected = valuesOf(given);
  expected[3] = {6};
  EXPECT_EQ(valuesOf(dat.text), expected);
}

TEST(UsersHplDat, ReadsTheSameHoweverItWasPasted) {
  const auto clean = readHplDat(formatHplDat(kProblem), 8).text;
  EXPECT_TRUE(rc::check([&] {
    const auto oneOf = [](auto... choices) { return std::string{*rc::gen::element(choices...)}; };
    auto lines = cleanLines();
    lines[0] = oneOf("", "8 GPUs", "HPLinpack benchmark input file");
    lines[1] = oneOf("", "2026 acceptance", "a title");
    const auto end = oneOf("\n", "\r\n", "\r", "\n\n");
    auto text = oneOf("", "\ufeff", "\n  \n");
    for (const auto& line : lines)
      text += oneOf("", "    ", "\t", "\u00a0 ").append(line).append(oneOf("", " ")).append(end);
    RC_ASSERT(readHplDat(text + oneOf("", "##### more for HPCC\n0\n"), 8).text == clean);
  }));
}

TEST(UsersHplDat, NamesWhatIsWrong) {
  EXPECT_EQ(complaintAbout(datWith({}), 16), "its grid of 4x2 does not have the job's 16 ranks");
  EXPECT_EQ(complaintAbout(datWith({{10, "2"}, {11, "4 2"}, {12, "2 2"}})),
            "its grid of 2x2 does not have the job's 8 ranks");
  EXPECT_EQ(complaintAbout(datWith({{5, "2"}, {6, "1000 Ns"}})),
            "line 6, the N, needs 2 whole numbers of at least 1: '1000 Ns'");
  for (const auto* threshold : {"-16.0", "0.001", "1e9"})
    EXPECT_TRUE(hasText(complaintAbout(datWith({{13, threshold}})), "line 13, the residual threshold"));
  EXPECT_TRUE(hasText(complaintAbout(datWith({{7, "21"}})), "at most 20"));
  EXPECT_EQ(complaintAbout(datWith({{31, ""}})), "it ends before its alignment");
  EXPECT_EQ(complaintAbout(""), "it ends before its output device");
  EXPECT_TRUE(hasText(complaintAbout(datWith({{1, std::string(8192, 'a')}})), "8 KiB"));
}

TEST(HplMxpSizing, IsBoundByTheGpusAndByTheHost) {
  const uint64_t h100 = 81559 * kMiB;
  EXPECT_EQ(sizeHplMxp(8, h100, 256000 * kMiB), (HplProblem{368640, 2048, 4, 2}));
  EXPECT_EQ(sizeHplMxp(8, h100, 256000 * kMiB, {.memoryFraction = 0.1}).n, 184320);
  // 70% of 64000 MiB hold 76629 squared doubles.
  EXPECT_EQ(sizeHplMxp(8, h100, 8000 * kMiB).n, 75776);
  EXPECT_EQ(sizeHplMxp(8, h100, kMiB, {.n = 400000}).n, 400000);
  EXPECT_THROW(sizeHplMxp(8, h100, kMiB), std::invalid_argument);
}

}  // namespace
}  // namespace burnin
