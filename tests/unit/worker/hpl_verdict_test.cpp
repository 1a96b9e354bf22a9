#include <gtest/gtest.h>

#include <limits>

#include "tests/fixtures/hpl_output.hpp"
#include "workload-images/worker/group/node_facts.hpp"
#include "workload-images/worker/hpl/verdict.hpp"

namespace burnin::worker {
namespace {

HplOutcome passedOnTwoNodes() {
  return {.requested = {1000, 100, 4, 4},
          .nodes = 2,
          .devicesPerNode = 8,
          .report = {HplStatus::Passed, {{"WC0", {960, 96, 4, 4}, 30, 1600, true}}},
          .log = "the end"};
}

TEST(HplVerdict, SharesTheSpeedAmongNodesAndDevices) {
  const auto document = judgeHpl(passedOnTwoNodes());
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_EQ(document.measurements,
            (std::map<std::string, double>{
                {"gflops", 1600}, {"gflopsPerNode", 800}, {"gflopsPerDevice", 100}, {"seconds", 30}}));
  EXPECT_EQ(document.parameters.at("n"), "960");
}

TEST(HplVerdict, ReportsTheSlowestOfSeveralRuns) {
  auto outcome = passedOnTwoNodes();
  outcome.report.runs.push_back({"WC0", {960, 96, 4, 4}, 40, 1200, true});
  EXPECT_EQ(judgeHpl(outcome).measurements.at("gflops"), 1200);
}

TEST(HplVerdict, DoesNotPassWhenMpirunFailsAfterwards) {
  auto outcome = passedOnTwoNodes();
  outcome.mpirun.signal = 11;
  EXPECT_EQ(judgeHpl(outcome).reason, "ToolFailed");
  EXPECT_EQ(judgeHpl(outcome).log, "the end");
}

TEST(HplVerdict, DoesNotPassWithoutAUsableSpeed) {
  for (const double gflops : {0.0, std::numeric_limits<double>::infinity()}) {
    auto outcome = passedOnTwoNodes();
    outcome.report.runs[0].gflops = gflops;
    EXPECT_EQ(judgeHpl(outcome).reason, "NoResult");
  }
}

TEST(HplVerdict, KeepsAWrongAnswerThroughATimeoutAndACrash) {
  auto outcome = passedOnTwoNodes();
  outcome.report.status = HplStatus::Failed;
  outcome.mpirun.code = 1;
  outcome.endedEarly = Inconclusive("TimedOut", "");
  EXPECT_EQ(judgeHpl(outcome).verdict, Verdict::Failed);
  EXPECT_TRUE(judgeHpl(outcome).measurements.empty());
}

ResultDocument afterLog(const std::string& log, ExitStatus exit, std::optional<Inconclusive> ended = {}) {
  HplLogReader reader;
  LineSplitter([&](std::string_view line) { reader.read(line); }).feed(log);
  return judgeHpl({.report = reader.report(),
                   .mpirun = exit,
                   .endedEarly = std::move(ended),
                   .log = log,
                   .started = reader.recognises()});
}

TEST(HplVerdict, BlamesTheNodeOnlyForWhatNoSettingExplains) {
  for (const auto& [line, reason] : std::vector<std::pair<std::string, std::string>>{
           {"HPL ERROR: CUDART Error: cudaMalloc(&a, bytes) = 2 (out of memory)", "OutOfMemory"},
           {"mpirun noticed that process rank 1 on node a exited on signal 9 (Killed).", "OutOfMemory"},
           {">>> Need at least 8 processes for these tests <<<", "InvalidInput"},
           {"CUDART Error: 35 (CUDA driver version is insufficient for CUDA runtime version)",
            "DriverMismatch"},
           {"UCX  ERROR ibv_reg_mr(length=4096) failed: Cannot allocate memory", "MemoryLockLimited"},
           {"UCX  ERROR no active messages transport to b", "NetworkError"},
           {"NCCL WARN Error while creating shared memory segment /dev/shm/nccl-a", "SharedMemoryTooSmall"},
           {"NCCL WARN Bootstrap : no socket interface found", "LaunchFailed"},
           {"xhpl: error while loading shared libraries: libcuda.so.1", "LaunchFailed"},
           {"ORTE has lost communication with a remote daemon.", "NodeUnreachable"},
           {"CUDART Error: 700 (an illegal memory access was encountered)", "ToolFailed"},
           {"CUDART Error: 214 (uncorrectable ECC error encountered)", "ToolFailed"},
           {"mpirun noticed that process rank 1 on node a exited on signal 11 (Segmentation fault).",
            "ToolFailed"}}) {
    for (const auto& before : {fixtures::kBanner, std::string{}}) {
      const auto document = afterLog(before + line + "\n", {.code = 1});
      EXPECT_EQ(document.reason, reason) << line;
      EXPECT_TRUE(hasText(document.message, line) && hasText(document.message, "Cause: "))
          << document.message;
    }
  }
}

TEST(HplVerdict, ARefusedOptionIsNoCrash) {
  const auto document = afterLog("----------\nmpirun: Error: unknown option \"--fast\"\n", {.code = 1});
  EXPECT_EQ(document.reason, "LaunchFailed");
  EXPECT_TRUE(hasText(document.message, "begins: mpirun: Error: unknown option")) << document.message;
  EXPECT_EQ(afterLog(fixtures::kBanner, {.code = 1}).reason, "ToolFailed");
}

TEST(HplVerdict, AHangAfterRunningOutOfMemoryIsNoHangOfTheNode) {
  const Inconclusive timedOut("TimedOut", "not finished");
  EXPECT_EQ(afterLog(fixtures::kBanner + "cudaMalloc: out of memory\n", {}, timedOut).reason, "OutOfMemory");
  EXPECT_EQ(afterLog(fixtures::kBanner + "UCX  ERROR some warning\n", {}, timedOut).reason, "TimedOut");
}

TEST(NodeFacts, AGroupIsSizedForItsWeakestNode) {
  EXPECT_EQ(leastOf({{8, 500, true, 9}, {4, 900, true, 7, 600}, {8, 700, false, 8, 700}}),
            (NodeFacts{4, 500, false, 7, 600}));
}

TEST(NodeFacts, SurviveTheTripToTheLauncher) {
  const NodeFacts facts{8, 85520809984, true, 2164663517184, 700};
  EXPECT_EQ(factsIn(parseDocument(formatDocument(toDocument(facts)))), facts);
}

}  // namespace
}  // namespace burnin::worker
