#pragma once

#include "cli/plan/survey.hpp"

/// The two ways to a forecast. Each fills in the rounds, the nodes that do not pass, and the totals.
namespace burnin::cli {

struct Calculation {
  /// Of one lap, with `laps` saying how many are due.
  Forecast lap;
  /// About what a simulation of that lap would take.
  double effort = 0;
};

/// Divides the jobs by the room for them. It takes no time, and draws no groups.
Calculation calculate(const Survey& survey);

/// Runs the operator's own code in memory. Gives up past `mostEffort`.
std::optional<Forecast> simulate(const Survey& survey, double mostEffort);

/// The work of a simulation, in about microseconds. It is counted, not timed, so that a plan is the same on
/// every machine. Each event looks at every node, and each run of a node is written and read.
constexpr double effortOf(double events, double nodes, double nodeRuns) {
  return events * (nodes + 5) * 12 + nodeRuns * 120;
}

}  // namespace burnin::cli
