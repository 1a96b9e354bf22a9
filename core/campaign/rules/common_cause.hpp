#pragma once

namespace burnin {

/// Whether so many of `nodes` have failed alike that the fault is something they share: most, and at least 3.
constexpr bool areMostAlike(int alike, int nodes) { return alike >= 3 && 2 * alike > nodes; }

}  // namespace burnin
