#include "core/formats/hpl_log.hpp"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include "core/formats/lines.hpp"
#include "tests/fixtures/hpl_output.hpp"

namespace burnin {
namespace {

using namespace fixtures;
using testing::HasSubstr;

HplReport read(std::string_view log) {
  HplLogReader reader;
  LineSplitter lines([&](std::string_view line) { reader.read(line); });
  lines.feed(log);
  lines.finish();
  return reader.report();
}

std::string decorated(std::string_view log, const std::string& before, const std::string& after) {
  std::string result;
  LineSplitter([&](std::string_view line) {
    result.append(before).append(line).append(after + "\n");
  }).feed(log);
  return result;
}

TEST(HplLog, GivesTheFiguresOfAPassedRun) {
  const auto report = read(kPassedLog);
  EXPECT_EQ(report.status, HplStatus::Passed);
  ASSERT_EQ(report.runs.size(), 1);
  EXPECT_EQ(report.runs[0].variant, "WC0");
  EXPECT_EQ(report.runs[0].problem, (HplProblem{264192, 1024, 4, 2}));
  EXPECT_EQ(report.runs[0].seconds, 35.12);
  EXPECT_EQ(report.runs[0].gflops, 350000);
}

TEST(HplLog, FailsOnAnyWrongAnswer) {
  for (const auto& log :
       {kFailedLog, kRow + residual("-nan", "FAILED"), kRow + residual("nan", "PASSED") + closing(1, 0, 0),
        kRow + residual("inf", "PASSED") + closing(1, 0, 0), residual("99", "FAILED"),
        kRow + closing(0, 1, 0), kFailedLog + kPassedLog}) {
    EXPECT_EQ(read(log).status, HplStatus::Failed) << log;
  }
  EXPECT_THAT(read(kFailedLog).problem, HasSubstr("7.5e+06"));
}

TEST(HplLog, SaysWhatAnIncompleteLogLacks) {
  const auto checked = kRow + residual("0.1", "PASSED");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "no result"},
      {closing(0, 0, 0), "no result"},
      {checked, "stops before its end"},
      {kPassedLog + kBanner, "stops before its end"},
      {kRow + "1 tests completed without checking,\nEnd of Tests.\n", "did not check"},
      {checked + closing(1, 0, 1), "skipped"},
      {checked + closing(2, 0, 0), "counts 2 passed runs but printed 1"},
      {">>> Need at least 4 processes for these tests <<<\n", "Need at least 4 processes"},
      {"HPL ERROR: out of memory\nHPL ERROR: later\n", "out of memory"}};
  for (const auto& [log, problem] : cases) {
    EXPECT_EQ(read(log).status, HplStatus::Incomplete) << log;
    EXPECT_THAT(read(log).problem, HasSubstr(problem));
  }
}

TEST(HplLog, NeverPassesALogCutAtAnyByte) {
  for (size_t length = 0; length + 1 < kPassedLog.size(); ++length) {
    EXPECT_EQ(read(kPassedLog.substr(0, length)).status, HplStatus::Incomplete) << length;
  }
}

TEST(HplLog, IgnoresPrefixesColoursAndCarriageReturns) {
  for (const auto* before : {"", "   ", "[1,0]<stdout>:", "0: ", "2026-01-02T03:04:05Z ", "\x1b[1;31m"}) {
    for (const auto* after : {"", "\r", "\x1b[0m"}) {
      EXPECT_EQ(read(decorated(kPassedLog, before, after)).status, HplStatus::Passed) << before;
      EXPECT_EQ(read(decorated(kFailedLog, before, after)).status, HplStatus::Failed) << before;
    }
  }
}

TEST(HplLog, IsNotSwayedByOtherTextBetweenItsLines) {
  EXPECT_TRUE(rc::check([](const std::string& noise) {
    RC_ASSERT(read(noise).status == HplStatus::Incomplete);
    RC_ASSERT(read(decorated(kPassedLog, noise + "\n", "")).status == HplStatus::Passed);
    RC_ASSERT(read(decorated(kFailedLog, noise + "\n", "")).status == HplStatus::Failed);
  }));
}

}  // namespace
}  // namespace burnin
