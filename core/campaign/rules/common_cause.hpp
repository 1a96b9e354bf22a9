#pragma once

namespace burnin {

/// Two can fail alike by chance.
inline constexpr int kFewestAlike = 3;

/// Whether so many of `nodes` have failed alike that the fault is something they share.
constexpr bool areMostAlike(int alike, int nodes) { return alike >= kFewestAlike && 2 * alike > nodes; }

}  // namespace burnin
