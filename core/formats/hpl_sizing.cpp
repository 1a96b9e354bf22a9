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

constexpr int kCpuBlock = 192;
constexpr double kCpuMatrixShare = 0.25;
constexpr double kCpuMatrixMiB = 256;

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

HplProblem size(int ranks, double matrixMiBPerRank, int defaultBlock, const HplChoices& choices) {
  const int block = choices.nb.value_or(defaultBlock);
  if (ranks < 1 || block < 1) throw std::invalid_argument("HPL needs a rank and a block size of at least 1");
  auto columns = static_cast<int>(std::sqrt(ranks));
  while (ranks % columns != 0) --columns;
  return {.n = choices.n ? *choices.n : largestOrder(matrixMiBPerRank * ranks, block),
          .nb = block,
          .p = ranks / columns,
          .q = columns};
}

}  // namespace

HplProblem sizeHplForGpus(int gpus, uint64_t bytesPerGpu, const HplChoices& choices) {
  const auto matrixMiB = gpuMatrixMiB(static_cast<double>(bytesPerGpu) / kMiB);
  return size(gpus, gpus == 1 ? matrixMiB * kLoneGpuFactor : matrixMiB, kGpuBlock, choices);
}

HplProblem sizeHplForCpus(int cpus, uint64_t bytesPerCpu, const HplChoices& choices) {
  const auto shareMiB = static_cast<double>(bytesPerCpu) / kMiB * kCpuMatrixShare;
  return size(cpus, std::min(shareMiB, kCpuMatrixMiB), kCpuBlock, choices);
}

}  // namespace burnin
