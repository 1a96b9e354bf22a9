#include "core/formats/hpl_sizing.hpp"
#include "tests/unit/formats/log_checks.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include "core/formats/fp64_speed.hpp"
#include "core/formats/lines.hpp"

namespace burnin {
namespace {

TEST(HplSizing, GivesNvidiasSizeForEightH100s) {
  EXPECT_EQ(sizeHplForGpus(8, 81559 * kMiB), (HplProblem{264192, 1024, 4, 2}));
}

TEST(HplSizing, StaysJustBelowEverySizeKnownToFit) {
  struct Known {
    int gpus;
    uint64_t memoryMiB;
    int n;
  };
  std::vector<Known> sizes{{8, 40960, 190464}, {8, 143771, 366735}, {8, 183359, 376832}};
  for (const uint64_t memoryMiB : {81559, 81920}) {
    for (const auto& [gpus, n] : std::map<int, int>{{1, 92160},
                                                    {2, 136192},
                                                    {4, 190464},
                                                    {8, 264192},
                                                    {16, 376832},
                                                    {32, 528384},
                                                    {64, 753664},
                                                    {128, 1056768},
                                                    {256, 1507328}}) {
      sizes.push_back({gpus, memoryMiB, n});
    }
  }
  for (const auto& [gpus, memoryMiB, known] : sizes) {
    const auto n = sizeHplForGpus(gpus, memoryMiB * kMiB).n;
    EXPECT_LE(n, known) << gpus << " x " << memoryMiB;
    EXPECT_GE(n, known * 0.95) << gpus << " x " << memoryMiB;
  }
}

TEST(HplSizing, AlwaysFitsAndUsesTheSquarestGrid) {
  EXPECT_TRUE(rc::check([] {
    const auto gpus = *rc::gen::inRange(1, 4097);
    const auto memoryMiB = *rc::gen::inRange<uint64_t>(12000, 300000);
    const auto [n, nb, p, q] = sizeHplForGpus(gpus, memoryMiB * kMiB, {.nb = *rc::gen::inRange(1, 2049)});
    RC_ASSERT(n > 0 && n % nb == 0);
    RC_ASSERT(8.0 * n * n / gpus <= static_cast<double>((memoryMiB - 8192) * kMiB));
    RC_ASSERT(p * q == gpus && p >= q);
    for (int closer = q + 1; closer * closer <= gpus; ++closer) RC_ASSERT(gpus % closer != 0);
  }));
}

TEST(HplSizing, EstimatesALittleMoreThanRealRunsUsed) {
  // The fullest GPU in HPL-NVIDIA 25.04's memory reports.
  const std::vector<std::pair<HplProblem, double>> usedGiB{{{46784, 1088, 2, 2}, 11.637},
                                                           {{249984, 384, 4, 4}, 35.785},
                                                           {{249856, 512, 4, 4}, 35.804},
                                                           {{255744, 384, 4, 4}, 37.413},
                                                           {{199936, 256, 2, 4}, 43.374}};
  for (const auto& [problem, used] : usedGiB) {
    EXPECT_GE(hplMiBPerGpu(problem) / 1024, used) << problem.n;
    EXPECT_LE(hplMiBPerGpu(problem) / 1024, used + 1.5) << problem.n;
  }
}

TEST(HplSizing, LeavesRoomForTheFullestGpuOfAnyGrid) {
  EXPECT_EQ(sizeHplForGpus(8, 40960 * kMiB).n, 182272);
  EXPECT_LT(sizeHplForGpus(64, 81559 * kMiB, {.grid = HplGrid{64, 1}}).n, sizeHplForGpus(64, 81559 * kMiB).n);
  EXPECT_TRUE(rc::check([] {
    const auto memoryMiB = *rc::gen::inRange<uint64_t>(15000, 300000);
    const auto problem = sizeHplForGpus(*rc::gen::inRange(1, 4097), memoryMiB * kMiB);
    RC_ASSERT(hplMiBPerGpu(problem) <= static_cast<double>(memoryMiB));
  }));
}

TEST(HplSizing, KnowsWhichGpusAreSlowInFp64) {
  const std::vector<std::pair<GpuModel, double>> published{
      {{"NVIDIA H100 80GB HBM3", 90, 16896, 1980}, 67000},
      {{"NVIDIA A100-SXM4-80GB", 80, 6912, 1410}, 19500},
      {{"Tesla V100-SXM2-32GB", 70, 5120, 1530}, 7800},
      {{"NVIDIA H800", 90, 16896, 1980}, 1000},
      {{"NVIDIA L40S", 89, 18176, 2520}, 1400},
      {{"NVIDIA B300 SXM6 AC", 103, 18944, 2032}, 1250}};
  for (const auto& [gpu, gflops] : published)
    EXPECT_NEAR(fp64GflopsOf(gpu), gflops, 0.06 * gflops) << gpu.name;
}

TEST(HplSizing, ShrinksOnlyAProblemThatWouldTakeTooLong) {
  const auto onH100s = sizeHplForGpus(8, 81559 * kMiB);
  EXPECT_EQ(shrinkToTime(onH100s, 67000, 1200), onH100s);
  const auto onB300s = shrinkToTime({485376, 1024, 4, 2}, 1250, 1200);
  const double secondsAtPeak = 2.0 / 3 * std::pow(onB300s.n, 3) / (8 * 1250e9);
  EXPECT_NEAR(secondsAtPeak, 0.6 * 1200, 15);
  EXPECT_EQ(onB300s.n % 1024, 0);
  EXPECT_EQ(shrinkToTime(onH100s, 1, 0.001).n, 1024);
}

TEST(HplSizing, KeepsCpuRunsModest) {
  EXPECT_EQ(sizeHplForCpus(2, 100000 * kMiB), (HplProblem{8064, 192, 2, 1}));
  EXPECT_EQ(sizeHplForCpus(2, 256 * kMiB).n, 4032);
}

TEST(HplSizing, TakesTheUsersSizesAsGiven) {
  EXPECT_EQ(sizeHplForCpus(6, kMiB, {.n = 2000, .nb = 96}), (HplProblem{2000, 96, 3, 2}));
  EXPECT_EQ(sizeHplForGpus(8, 65536 * kMiB, {.grid = HplGrid{2, 4}, .memoryFraction = 0.25}),
            (HplProblem{131072, 1024, 2, 4}));
}

TEST(HplSizing, RefusesWhatCannotRun) {
  EXPECT_THROW(sizeHplForGpus(1, 0), std::invalid_argument);
  EXPECT_THROW(sizeHplForGpus(0, 81559 * kMiB), std::invalid_argument);
  EXPECT_THROW(sizeHplForGpus(1, 81559 * kMiB, {.nb = 100000}), std::invalid_argument);
  EXPECT_THROW(sizeHplForGpus(8, 81559 * kMiB, {.grid = HplGrid{3, 2}}), std::invalid_argument);
  EXPECT_THROW(sizeHplForGpus(8, 81559 * kMiB, {.memoryFraction = 1.01}), std::invalid_argument);
}

TEST(HplDat, PutsEachValueOnTheLineWhereHplReadsIt) {
  std::vector<std::string> values{"line 0"};
  LineSplitter([&](std::string_view line) {
    values.emplace_back(wordsOf(line).at(0));
  }).feed(formatHplDat({264192, 1024, 4, 2}));
  ASSERT_EQ(values.size(), 32);
  EXPECT_EQ(std::vector(&values[4], &values[14]),
            (std::vector<std::string>{"6", "1", "264192", "1", "1024", "1", "1", "4", "2", "16.0"}));
}

}  // namespace
}  // namespace burnin
