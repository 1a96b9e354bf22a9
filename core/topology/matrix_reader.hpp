#pragma once

#include <string_view>

#include "core/topology/topology.hpp"

namespace burnin {

inline constexpr size_t kMaxMatrixDevices = 256;
inline constexpr size_t kMaxMatrixCopies = 128;

/// Finds the output of `nvidia-smi topo -m` in `text`, however its lines are spaced, coloured or prefixed.
/// Throws std::invalid_argument, with the line, unless there is one whole and consistent matrix, or
/// several copies of one.
Topology readMatrix(std::string_view text);

}  // namespace burnin
