#pragma once

#include <cstdint>
#include <optional>

#include "core/formats/hpl_dat.hpp"

namespace burnin {

struct HplGrid {
  int p = 0;
  int q = 0;
};

/// What the user has fixed; the rest is derived.
struct HplChoices {
  std::optional<int> n;
  std::optional<int> nb;
  std::optional<HplGrid> grid;
  /// The matrix's part of each rank's memory, above 0 and at most 1. No headroom is added to it.
  std::optional<double> memoryFraction;
};

/// Both take the number of ranks in the whole job and the memory that each may use, and choose the
/// squarest grid with P >= Q. They throw std::invalid_argument when not even one block fits, or the
/// choices cannot be met.
HplProblem sizeHplForGpus(int gpus, uint64_t bytesPerGpu, const HplChoices& choices = {});
HplProblem sizeHplForCpus(int cpus, uint64_t bytesPerCpu, const HplChoices& choices = {});

/// Lowers N until GPUs with that FP64 peak should solve it in `seconds`, but not below one block.
HplProblem shrinkToTime(HplProblem problem, double peakGflops, double seconds);

/// Throws std::invalid_argument unless the grid has a place for each rank.
void requireRanks(const HplGrid& grid, int ranks);

/// HPL-MxP keeps a two-byte copy of the matrix on the GPUs, to which the memory fraction applies, and the
/// matrix itself in the hosts' memory. Throws as the others do.
HplProblem sizeHplMxp(int gpus, uint64_t bytesPerGpu, uint64_t hostBytesPerGpu,
                      const HplChoices& choices = {});

/// An estimate of the memory that HPL-NVIDIA uses on its fullest GPU.
double hplMiBPerGpu(const HplProblem& problem);

}  // namespace burnin
