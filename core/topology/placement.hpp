#pragma once

#include <set>
#include <vector>

#include "core/topology/topology.hpp"

namespace burnin {

/// Pack wants the best-connected GPUs, and Spread the worst.
enum class PlacementPolicy { Pack, Spread };

/// Every search among this many GPUs ends. One among more does if many of them have the same links.
inline constexpr int kAlwaysSearchableGpus = 24;

/// The sum of the link costs of all pairs of `gpus`.
int linkCostOf(const Topology& topology, const std::vector<int>& gpus);

/// The `count` GPUs of `available` with the lowest or highest link cost, in order; ties go to the lowest
/// indices. Throws std::invalid_argument if there are no such GPUs, or too many sets to compare.
std::vector<int> pickGpus(const Topology& topology, int count, PlacementPolicy policy,
                          const std::set<int>& available);

}  // namespace burnin
