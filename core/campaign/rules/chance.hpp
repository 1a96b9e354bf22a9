#pragma once

/// When a node has more bad runs than bad luck explains. Slow runs and crashes go by this one rule.
namespace burnin {

struct RunCounts {
  int good = 0;
  int bad = 0;

  int total() const { return good + bad; }
  RunCounts operator+(RunCounts other) const { return {good + other.good, bad + other.bad}; }
  RunCounts operator-(RunCounts other) const { return {good - other.good, bad - other.bad}; }
};

/// An upper confidence bound on the share of a healthy node's runs that are bad. Few runs prove little: with
/// none it is 5%, and with 240 good ones 1%.
double badRateBound(RunCounts peers);

/// Whether a healthy node would have that many bad runs less than once in 100,000 times.
bool isBeyondChance(RunCounts own, RunCounts peers);

}  // namespace burnin
