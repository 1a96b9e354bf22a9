#include "core/formats/hpl_log.hpp"

#include "core/formats/hpl_summary.hpp"
#include "tests/fixtures/hpl_output.hpp"
#include "tests/unit/formats/log_checks.hpp"

namespace burnin {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;

HplReport read(std::string_view log) { return reportOf<HplLogReader>(log); }

const std::string kParameters = "N      :  265000\nNB     :    1024\nP      :       4\nQ      :       2\n";
const std::string kProgress = " Prog= 6.82%\tN_left= 45696\tTime= 0.10\n";

std::string mxpLoop(const std::string& verdict) {
  return " ****** test loop 1 of 1 starts ******\n"
         "LU seconds: AVG = 2.0, MAX = 2.1 (1->gpu-b), MIN = 1.9 (0->gpu-a)\n"
         " ****** HPL MxP Result    ******\n"
         "  ||Ax-b||_oo / (EPS * (||A||_oo * ||x||_oo + ||b||_oo) * N) = 1.5E-03 ...... " +
         verdict +
         "\n    N = 90000, NB = 2048, NPROW = 2, NPCOL = 1, SLOPPY-TYPE = FP8\n"
         "       GFLOPS = 2.5000e+05, per GPU = 125000.00\n"
         "    LU GFLOPS = 4.0000e+05, per GPU = 200000.00\n"
         " ****** HPL MxP Result    ******\n"
         " ****** test loop 1 of 1 done   ******\n";
}

std::string mxpLog(const std::string& loops) {
  return "HPL-MxP-NVIDIA 25.9.0\n ****** test 1 of 1 starts ******\n" + loops +
         " ****** test 1 of 1 done   ******\n";
}

std::string checkedRun(double seconds, double gflops, const std::string& verdict = "PASSED") {
  return "WC0 264192 1024 4 2 " + std::to_string(seconds) + " " + std::to_string(gflops) + "\n" +
         residual("0.1", verdict);
}

std::string job(double seconds, double gflops) {
  return kBanner + kParameters + checkedRun(seconds, gflops) + closing(1, 0, 0);
}

HplSummary summaryOf(const std::vector<std::string>& logs, double slowFactor = 1.05) {
  std::vector<HplReport> reports(logs.size());
  std::vector<const HplReport*> pointers(logs.size());
  for (size_t i = 0; i < logs.size(); ++i) pointers[i] = &(reports[i] = read(logs[i]));
  return summariseHpl(pointers, slowFactor);
}

/// Total, slow, failed, unknown and incomplete.
std::vector<uint64_t> countsOf(const HplConfiguration& row) {
  return {row.total, row.slow, row.failed, row.unknown, row.incomplete};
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
      {kBanner + kPassedLog, "no result"},
      {kBanner + checked + kPassedLog, "stops before its end"},
      {kPassedLog + "HPL-NVIDIA 25.4.0\n", "stops before its end"},
      {kPassedLog + "HPL ERROR from process # 0\n", "printed an error"},
      {job(0, 0), "no usable speed"},
      {mxpLog(""), "no result"},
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
  expectNoCutPasses<HplLogReader>(kPassedLog, "End of Tests.");
  expectNoCutPasses<HplLogReader>(mxpLog(repeated(mxpLoop("PASSED"), 2)), "done");
}

TEST(HplLog, NeverPassesARealLogThatIsCut) {
  expectNoCutOfSamplePasses<HplLogReader>("hpl/nvidia-1.0-low-clock-warnings.log", "End of Tests.");
  expectNoCutOfSamplePasses<HplLogReader>("hpl/mxp-25.9-passed.log", "done");
}

TEST(HplLog, ReadsMxpWhoseVerdictComesFirst) {
  const auto report = read(mxpLog(mxpLoop("FAILED") + mxpLoop("PASSED")));
  EXPECT_EQ(report.status, HplStatus::Failed);
  ASSERT_EQ(report.runs.size(), 2);
  EXPECT_FALSE(report.runs[0].passed);
  EXPECT_TRUE(report.runs[1].passed);
  EXPECT_EQ(report.runs[1].problem, (HplProblem{90000, 2048, 2, 1}));
  EXPECT_EQ(report.runs[1].gflops, 250000);
  EXPECT_EQ(report.runs[1].precision, "FP8");
  EXPECT_THAT(report.hosts, ElementsAre("gpu-a", "gpu-b"));
}

TEST(HplLog, DoesNotTakeAPrintedHplDatForAJob) {
  const std::string dat = "HPLinpack benchmark input file\n";
  EXPECT_EQ(read(dat + kPassedLog + dat + kPassedLog + dat).status, HplStatus::Passed);
}

TEST(HplLog, NamesTheErrorThatLedToTheOthers) {
  const std::string ucx = "[1.5] [a:1:0] ib_md.c:1 UCX  ERROR ibv_reg_mr(length=1) failed\n";
  const std::string crash = "mpirun noticed that process rank 1 exited on signal 11\n";
  const std::string limit = "*** JOB 1 ON a CANCELLED AT 10:00 DUE TO TIME LIMIT ***\n";
  const std::vector<std::array<std::string, 3>> cases{
      {kProgress, "cut-off", ""},
      {crash, "signal", "exited on signal"},
      {ucx + crash, "ucx", "ibv_reg_mr"},
      {ucx + kProgress, "cut-off", ""},
      {ucx + limit, "time-limit", "DUE TO TIME LIMIT"},
      {crash + "slurmstepd: Detected 1 oom-kill event\n", "out-of-memory", "oom-kill"},
      {"HPL ERROR: CUDART Error: 214 (uncorrectable ECC error)\n", "gpu-fault", "uncorrectable ECC error"},
      {"a:1:1 NCCL WARN NET/IB : port is down\nNCCL error x.cpp:1 'internal'\n" + limit, "nccl",
       "port is down"},
      {">>> Need at least 8 processes <<<\n", "illegal-input", "Need at least 8 processes"},
      {ucx + kPassedLog, "ucx", "ibv_reg_mr"}};
  for (const auto& [errors, name, text] : cases) {
    const auto cause = read(kBanner + errors).cause.value();
    EXPECT_EQ(cause.name, name) << errors;
    EXPECT_EQ(cause.text, text) << errors;
    EXPECT_FALSE(cause.hint.empty());
  }
}

TEST(HplLog, GivesTheSameFiguresHoweverItWasSaved) {
  EXPECT_TRUE(rc::check([] {
    const auto seconds = *rc::gen::inRange(1, 9999);
    const auto report = read(savedAnyhow(job(seconds, 7) + mxpLog(mxpLoop("PASSED"))));
    RC_ASSERT(report.status == HplStatus::Passed);
    RC_ASSERT(report.runs.size() == 2U);
    RC_ASSERT(report.runs[0].seconds == seconds);
    RC_ASSERT(report.runs[0].requested.n == 265000);
    RC_ASSERT(report.runs[1].gflops == 250000);
  }));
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

TEST(HplSummary, GivesTheRangeAsAShareOfTheBest) {
  const auto summary = summaryOf(
      {job(50, 108000), job(49.5, 109000), job(49.2, 109700), job(49.8, 108400), job(49.4, 109300)});
  ASSERT_EQ(summary.configurations.size(), 1);
  EXPECT_THAT(countsOf(summary.configurations[0]), ElementsAre(5, 0, 0, 0, 0));
  EXPECT_NEAR(*summary.configurations[0].rangePercent(), 1.55, 0.005);
}

TEST(HplSummary, CallsARunSlowOnlyOverTheFactor) {
  const std::vector logs{job(60, 1000), job(63, 952), job(63.01, 952)};
  const auto summary = summaryOf(logs);
  EXPECT_EQ(summary.slowness[1].runs, 0);
  EXPECT_EQ(summary.slowness[2].runs, 1);
  EXPECT_EQ(summaryOf(logs, 1.01).configurations[0].slow, 2);
}

TEST(HplSummary, ComparesSpeedsWhereTimesAreTooCoarse) {
  EXPECT_EQ(summaryOf({job(0, 100), job(0.01, 99)}).configurations[0].slow, 0);
  EXPECT_EQ(summaryOf({job(0, 100), job(0, 90)}).configurations[0].slow, 1);
}

TEST(HplSummary, CountsEveryJobOnceInAnyOrder) {
  const auto start = kBanner + kParameters;
  const std::vector<std::pair<std::string, size_t>> kinds{
      {job(200, 500), 1},
      {start + checkedRun(1, 99999, "FAILED") + closing(0, 1, 0), 2},
      {start + kRow + "End of Tests.\n", 3},
      {start, 4},
      {start + "[WARNING] Change Input N 265000 to 264192\n" + kProgress, 4},
      {start + checkedRun(1, 99999), 4}};
  EXPECT_TRUE(rc::check([&] {
    std::vector<std::string> logs;
    std::vector<uint64_t> counts{1, 0, 0, 0, 0};
    for (auto left = *rc::gen::inRange(0, 8); left > 0; --left) {
      const auto [log, column] = *rc::gen::elementOf(kinds);
      logs.push_back(log);
      ++counts[0];
      ++counts[column];
    }
    logs.insert(logs.begin() + *rc::gen::inRange<ptrdiff_t>(0, std::ssize(logs) + 1), job(100, 1000));
    std::string joined;
    for (const auto& log : logs) joined += log;
    for (const auto& summary : {summaryOf(logs), summaryOf({joined})}) {
      RC_ASSERT(summary.configurations.size() == 1U);
      RC_ASSERT(countsOf(summary.configurations[0]) == counts);
      RC_ASSERT(*summary.configurations[0].bestGflops == 1000);
    }
  }));
}

TEST(HplSummary, KeepsConfigurationsApart) {
  const auto slow = job(200, 500);
  const auto summary =
      summaryOf({job(100, 1000), replaced(slow, "WC0", "WR0"), replaced(slow, "4 2 ", "2 4 ")});
  ASSERT_EQ(summary.configurations.size(), 3);
  for (const auto& row : summary.configurations) EXPECT_THAT(countsOf(row), ElementsAre(1, 0, 0, 0, 0));
}

TEST(HplSummary, MissesNoSlowOrFailedRunPastTheListedOnes) {
  const auto many = HplReport::kMaxRuns + 5;
  const auto log = kBanner + repeated(checkedRun(100, 1000), many) + checkedRun(200, 500) +
                   checkedRun(100, 1000, "FAILED") + closing(many + 1, 1, 0);
  EXPECT_EQ(read(log).runs.size(), HplReport::kMaxRuns);
  EXPECT_THAT(countsOf(summaryOf({log}).configurations.at(0)), ElementsAre(many + 2, 1, 1, 0, 0));
}

}  // namespace
}  // namespace burnin
