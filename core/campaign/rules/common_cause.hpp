#pragma once

namespace burnin {

/// Two can fail alike by chance.
inline constexpr int kFewestAlike = 3;

/// Whether so many of `nodes` have failed alike that the fault is something they share.
constexpr bool areMostAlike(int alike, int nodes) { return alike >= kFewestAlike && 2 * alike > nodes; }

/// How many nodes of a fleet have to fail alike for a shared cause, where no label says what they share.
constexpr int fewestWithoutLabel(int fleet) { return fleet > 40 ? (fleet + 9) / 10 : 4; }

}  // namespace burnin
