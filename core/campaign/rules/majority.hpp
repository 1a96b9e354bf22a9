#pragma once

#include <span>

#include "core/api/result.hpp"

namespace burnin {

struct Ruling {
  Agreement agreement = Agreement::NoPeers;

  /// The rest is for a dispute: the first step at which the node is not with a majority.
  uint64_t step = 0;
  uint64_t own = 0;
  /// The most common hash, how many have it, and the position of one of them.
  uint64_t common = 0;
  size_t holders = 0;
  size_t holder = 0;
  /// All that reached the step without an earlier dispute.
  size_t voters = 0;
};

/// A ruling for each of `voters`, who did the same work. One that `outstanding` more voters could change is
/// Pending, so the order in which nodes report decides nothing.
std::vector<Ruling> findMajority(std::span<const HashesByStep* const> voters, size_t outstanding);

}  // namespace burnin
