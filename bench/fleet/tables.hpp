#pragma once

#include <array>

#include "bench/fleet/score.hpp"

namespace burnin::fleet {

/// Ours, that of blaming whole groups, and that of bisection.
using Scores = std::array<Score, 3>;

std::string share(const Count& count);

void printWorldHeader();
void printWorld(const std::string& name, const Score& score);
void printComparison(const std::string& name, const Scores& scores);
void printFaults(const World& world);

}  // namespace burnin::fleet
