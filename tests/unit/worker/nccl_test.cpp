// Collectives and rails across nodes, with mpirun's output played.

#include "workload-images/worker/nccl/nccl.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstdlib>

namespace burnin::worker {
namespace {

constexpr auto kOverRdma = "gpu-1:70:91 [0] NCCL INFO Using network IBext_v8\n";

/// Bandwidth peaks before the largest size, as it does on a congested fabric.
std::string table(double bandwidth, int wrong = 0) {
  return fmt::format(R"(# nThread 1 nGpus 1 minBytes 4096 maxBytes 16384 step: 4(factor) validation: 1
#  Rank  0 Group  0 Pid 70 on gpu-1 device  0 [0x18] NVIDIA H100
#  Rank  1 Group  0 Pid 71 on gpu-2 device  0 [0x18] NVIDIA H100
#   size  count   type  redop  root  time   algbw   busbw #wrong  time  algbw  busbw #wrong
    4096   1024  float    sum    -1  20.1  999.00  999.00      0  20.0 999.00 999.00      0
   16384   4096  float    sum    -1  21.5    1.00    1.00      0  21.4  {0:.2f} {0:.2f}   {1}
# Out of bounds values : {1} {2}
# Avg bus bandwidth    : 512.25
)",
                     bandwidth, wrong, wrong > 0 ? "FAILED" : "OK");
}

class Nccl : public testing::Test {
 protected:
  Nccl() {
    for (const std::string name : {"all_reduce", "all_gather", "alltoall"}) {
      for (const auto* build : {"_perf", "_perf_mpi"}) {
        writeFile(folder_.path() / (name + build), "");
        std::filesystem::permissions(folder_.path() / (name + build), std::filesystem::perms::owner_all);
      }
    }
    setenv("PATH", folder_.path().c_str(), 1);
  }

  ~Nccl() override { setenv("PATH", path_.c_str(), 1); }

  ResultDocument run(int nodes, int gpus) {
    started_.clear();
    const auto play = [&](const Program& program, const LineHandler& onLine) {
      started_.push_back(program);
      LineSplitter lines(onLine);
      lines.feed(output_(program));
      auto ending = ending_;
      ending.exit.endedInLine = lines.isInLine();
      lines.finish();
      return ending;
    };
    auto document =
        documentOf([&] { return runNccl(options_, {nodes, gpus, false, play, mustNameNetwork_}); });
    return parseDocument(formatSummary(document));
  }

  void print(const std::string& text) {
    output_ = [text](const Program& /*program*/) { return text; };
  }

  NcclOptions options_;
  bool mustNameNetwork_ = false;
  std::function<std::string(const Program&)> output_;
  ProgramRun ending_;
  std::vector<Program> started_;

 private:
  ScratchFolder folder_;
  std::string path_ = std::getenv("PATH");
};

TEST_F(Nccl, TheSlowestRailIsMeasuredAndNamed) {
  output_ = [](const Program& program) { return table(program.rail == 2 ? 12 : program.rail ? 48 : 360); };
  const auto document = run(2, 4);
  const std::map<std::string, double> expected{{"bandwidthAllReduce", 360}, {"bandwidthAllGather", 360},
                                               {"bandwidthAllToAll", 360},  {"bandwidthRail0", 48},
                                               {"bandwidthRail1", 48},      {"bandwidthRail2", 12},
                                               {"bandwidthRail3", 48},      {"bandwidthSlowestRail", 12}};
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_EQ(document.measurements, expected);
  EXPECT_TRUE(hasText(document.message, "the slowest rail is 2, with 12.0 GB/s")) << document.message;
  EXPECT_TRUE(started_.front().arguments.front().ends_with("/all_reduce_perf_mpi"));
}

TEST_F(Nccl, TheMostRailsStillFitASummary) {
  output_ = [](const Program& program) { return table(program.rail == 63 ? 12 : 48); };
  EXPECT_EQ(run(2, 64).measurements.at("bandwidthSlowestRail"), 12);
}

TEST_F(Nccl, RailsNeedSeveralNodesAndGpusAndCanBeLeftOut) {
  print(table(48));
  EXPECT_EQ(run(1, 8).measurements.size(), 3U);
  EXPECT_EQ(run(2, 1).measurements.size(), 3U);
  EXPECT_EQ(run(1, 1).reason, "NothingTested");
  options_ = {.collectives = {Collective::AllToAll}, .rails = false};
  EXPECT_EQ(run(2, 8).measurements, (std::map<std::string, double>{{"bandwidthAllToAll", 48}}));
}

TEST_F(Nccl, AWrongValueOnOneRailFailsEvenOverTcp) {
  output_ = [](const Program& program) { return table(48, program.rail == 1 ? 7 : 0); };
  const auto document = run(2, 4);
  EXPECT_EQ(document.verdict, Verdict::Failed);
  EXPECT_TRUE(document.message.starts_with("AllReduce on rail 1: wrong values")) << document.message;

  ending_.endedEarly = Inconclusive("TcpFallback", "");
  print("gpu-1:70:91 [0] NCCL INFO Using network Socket\n" + table(48, 7));
  EXPECT_EQ(run(2, 4).reason, "WrongResult");
}

TEST_F(Nccl, ANetworkThatIsToBeProvedMustBeNamed) {
  mustNameNetwork_ = true;
  print(table(48));
  EXPECT_EQ(run(2, 2).reason, "NoEvidence");
  EXPECT_EQ(started_.front().traffic, Traffic::Nccl);
  print(kOverRdma + table(48));
  EXPECT_EQ(run(2, 2).verdict, Verdict::Passed);
}

TEST_F(Nccl, AHangThatASettingExplainsIsNotHeldAgainstTheNodes) {
  ending_.endedEarly = Inconclusive("TimedOut", "");
  print("gpu-1: Test CUDA failure common.cu:90 'out of memory'\n");
  EXPECT_EQ(run(2, 2).reason, "OutOfMemory");
  print(kOverRdma);
  EXPECT_EQ(run(2, 2).reason, "TimedOut");
}

TEST_F(Nccl, NoCutOfTheOutputPasses) {
  const auto whole = table(48);
  for (size_t length = 0; length < whole.size(); ++length) {
    print(whole.substr(0, length));
    EXPECT_EQ(run(1, 2).verdict, Verdict::Inconclusive) << length;
  }
}

TEST_F(Nccl, ARowThatTheLogSplitsKeepsItsSize) {
  auto text = table(48);
  print(text.insert(text.find("  21.5"), "gpu-1:70:91 [0] NCCL INFO Connected all rings\n"));
  const auto document = run(1, 2);
  EXPECT_EQ(document.measurements.at("bandwidthAllReduce"), 48);
  EXPECT_EQ(document.parameters.at("bytes"), "16384");
}

}  // namespace
}  // namespace burnin::worker
