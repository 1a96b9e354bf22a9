#pragma once

#include <cstdint>
#include <optional>

#include "core/formats/hpl_dat.hpp"

namespace burnin {

/// What the user has fixed; the rest is derived.
struct HplChoices {
  std::optional<int> n;
  std::optional<int> nb;
};

/// Both take the number of ranks in the whole job and the memory that each may use, and choose the
/// squarest grid with P >= Q. They throw std::invalid_argument when not even one block fits.
HplProblem sizeHplForGpus(int gpus, uint64_t bytesPerGpu, const HplChoices& choices = {});
HplProblem sizeHplForCpus(int cpus, uint64_t bytesPerCpu, const HplChoices& choices = {});

}  // namespace burnin
