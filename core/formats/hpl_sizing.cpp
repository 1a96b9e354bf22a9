#include "core/formats/hpl_sizing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <stdexcept>

namespace burnin {
namespace {

constexpr double kMiB = 1024.0 * 1024.0;

constexpr int kGpuBlock = 1024;
constexpr double kGpuMatrixShare = 0.817;
// Beside the matrix, HPL-NVIDIA's logs show nearly 8 GiB of context and panels even in small runs.
constexpr double kGpuOverheadMiB = 8192;
// NVIDIA's own size for one GPU is that much smaller than its size for eight.
constexpr double kLoneGpuFactor = 0.975;
// Fitted to HPL-NVIDIA 25.04's memory reports: what it takes at any size, and its panels for each dimension.
constexpr double kGpuFixedMiB = 6760;
constexpr double kGpuPanels = 2;

constexpr int kCpuBlock = 192;
constexpr double kCpuMatrixShare = 0.25;
constexpr double kCpuMatrixMiB = 256;

constexpr int kMxpBlock = 2048;
// Just below the N of 380000 in public scripts for eight 80 GB GPUs.
constexpr double kMxpGpuShare = 0.4;
constexpr double kMxpHostShare = 0.7;
constexpr double kMxpBytes = 2;

/// The largest share of the matrix that a class of GPU is known to hold.
struct ProvenLoad {
  double leastMemoryMiB;
  double mostMemoryMiB;
  double matrixMiB;
};

constexpr std::array kProvenLoads{
    ProvenLoad{79000, 82000, 66564},     // A100 and H100 80 GB: N 264192 on eight
    ProvenLoad{180000, 186000, 135424},  // B200: N 376832 on eight
};

double gpuMatrixMiB(double memoryMiB) {
  auto matrixMiB = std::clamp(memoryMiB - kGpuOverheadMiB, memoryMiB / 4, memoryMiB * kGpuMatrixShare);
  for (const auto& load : kProvenLoads) {
    if (memoryMiB >= load.leastMemoryMiB && memoryMiB <= load.mostMemoryMiB) {
      matrixMiB = std::min(matrixMiB, load.matrixMiB);
    }
  }
  return matrixMiB;
}

int largestOrder(double matrixMiB, int block) {
  const auto order = std::sqrt(matrixMiB * kMiB / sizeof(double));
  const auto blocks = static_cast<int>(std::min<double>(order, std::numeric_limits<int>::max())) / block;
  if (blocks == 0) {
    throw std::invalid_argument(
        fmt::format("the {:.0f} MiB for the matrix hold no block of size {}", matrixMiB, block));
  }
  return blocks * block;
}

HplGrid gridFor(int ranks, const std::optional<HplGrid>& chosen) {
  if (!chosen) {
    auto columns = static_cast<int>(std::sqrt(ranks));
    while (ranks % columns != 0) --columns;
    return {ranks / columns, columns};
  }
  requireRanks(*chosen, ranks);
  return *chosen;
}

HplProblem problemFor(int ranks, double memoryMiB, double matrixMiB, int defaultBlock,
                      const HplChoices& choices) {
  const int block = choices.nb.value_or(defaultBlock);
  if (ranks < 1 || block < 1) throw std::invalid_argument("HPL needs a rank and a block size of at least 1");
  if (const auto fraction = choices.memoryFraction) {
    if (!(*fraction > 0 && *fraction <= 1)) {
      throw std::invalid_argument("the memory fraction must be above 0 and at most 1");
    }
    matrixMiB = memoryMiB * *fraction;
  }
  const auto [p, q] = gridFor(ranks, choices.grid);
  return {.n = choices.n ? *choices.n : largestOrder(matrixMiB * ranks, block), .nb = block, .p = p, .q = q};
}

double blocksAndPanelsMiB(const HplProblem& problem) {
  const double blocks = std::ceil(static_cast<double>(problem.n) / problem.nb);
  const double rows = std::ceil(blocks / problem.p);
  const double columns = std::ceil(blocks / problem.q);
  return (rows * columns + kGpuPanels * (rows + columns)) * problem.nb * problem.nb * sizeof(double) / kMiB;
}

/// An even share is not enough: a long, thin grid or a large NB loads some GPUs more, and has larger panels.
HplProblem shrinkToFit(HplProblem problem, double memoryMiB) {
  // Nothing is known of cards too small for the fixed part, so they are not refused for it.
  const double roomMiB = memoryMiB - std::min(kGpuFixedMiB, memoryMiB / 2);
  int fitting = 0;
  for (int most = problem.n / problem.nb; fitting < most;) {
    const int blocks = most - (most - fitting) / 2;
    problem.n = blocks * problem.nb;
    if (blocksAndPanelsMiB(problem) <= roomMiB) {
      fitting = blocks;
    } else {
      most = blocks - 1;
    }
  }
  if (fitting == 0) {
    throw std::invalid_argument(
        fmt::format("a GPU of {:.0f} MiB holds no block of size {} with its panels", memoryMiB, problem.nb));
  }
  problem.n = fitting * problem.nb;
  return problem;
}

}  // namespace

HplProblem sizeHplForGpus(int gpus, uint64_t bytesPerGpu, const HplChoices& choices) {
  const auto memoryMiB = static_cast<double>(bytesPerGpu) / kMiB;
  const auto matrixMiB = gpuMatrixMiB(memoryMiB) * (gpus == 1 ? kLoneGpuFactor : 1);
  const auto problem = problemFor(gpus, memoryMiB, matrixMiB, kGpuBlock, choices);
  return choices.n || choices.memoryFraction ? problem : shrinkToFit(problem, memoryMiB);
}

HplProblem shrinkToTime(HplProblem problem, double peakGflops, double seconds) {
  // Published runs on H100s reach 61 to 69% of the peak, and those on other models more.
  constexpr double kShareOfPeak = 0.6;
  const double operations = kShareOfPeak * peakGflops * 1e9 * problem.p * problem.q * seconds;
  // A solve takes two thirds of N cubed.
  const double order = std::cbrt(1.5 * operations);
  if (order < problem.n) problem.n = std::max(1, static_cast<int>(order) / problem.nb) * problem.nb;
  return problem;
}

void requireRanks(const HplGrid& grid, int ranks) {
  if (grid.p >= 1 && int64_t{grid.p} * grid.q == ranks) return;
  throw std::invalid_argument(
      fmt::format("a grid of {}x{} does not have the job's {} ranks", grid.p, grid.q, ranks));
}

HplProblem sizeHplForCpus(int cpus, uint64_t bytesPerCpu, const HplChoices& choices) {
  const auto memoryMiB = static_cast<double>(bytesPerCpu) / kMiB;
  const auto matrixMiB = std::min(memoryMiB * kCpuMatrixShare, kCpuMatrixMiB);
  return problemFor(cpus, memoryMiB, matrixMiB, kCpuBlock, choices);
}

HplProblem sizeHplMxp(int gpus, uint64_t bytesPerGpu, uint64_t hostBytesPerGpu, const HplChoices& choices) {
  // As much memory as a GPU would need if its copy were in doubles.
  const auto memoryMiB = static_cast<double>(bytesPerGpu) / kMiB * sizeof(double) / kMxpBytes;
  auto problem = problemFor(gpus, memoryMiB, memoryMiB * kMxpGpuShare, kMxpBlock, choices);
  if (choices.n) return problem;
  const auto hostMiB = static_cast<double>(hostBytesPerGpu) / kMiB * kMxpHostShare;
  problem.n = std::min(problem.n, largestOrder(hostMiB * gpus, problem.nb));
  return problem;
}

double hplMiBPerGpu(const HplProblem& problem) { return kGpuFixedMiB + blocksAndPanelsMiB(problem); }

}  // namespace burnin
