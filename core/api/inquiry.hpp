#pragma once

#include <array>
#include <vector>

#include "core/api/meta.hpp"

/// What is stored while the members of a failed group are told apart, and what that can end in.
namespace burnin {

/// Doubtful is a little slow, but within the noise.
enum class Symptom { None, Wrong, Unfinished, Slow, Doubtful };

inline constexpr std::array<std::string_view, 5> kSymptomNames{"None", "Wrong", "Unfinished", "Slow",
                                                               "Doubtful"};

/// What was amiss with a group's run, if anything.
struct Failure {
  Symptom symptom = Symptom::None;
  Cause cause;
};

/// A suspect's run with one partner.
struct Trial {
  std::string partner;
  bool partnerProven = false;
  Symptom symptom = Symptom::None;
};

struct Inquiry {
  /// Pairs look for a bad node, and end with a replay. If that fails too, halves look for the smallest group.
  enum class Stage { Pairs, Halves, HalfPassed };

  int step = 0;
  /// The run that failed first, when it was planned, and the node's latest failure.
  std::string origin;
  Time opened;
  Failure failure;
  /// The smallest group that the node has failed in, by its run, and the node's place in it.
  std::string group;
  int groupSize = 0;
  int seat = 0;
  std::vector<std::string> partners;
  Stage stage = Stage::Pairs;
  std::vector<Trial> trials;
  /// Runs that other nodes have had for its sake, to prove them anew.
  int refreshes = 0;
  /// Whether a group of the node has failed before, so that this is no mere fluke.
  bool recurred = false;
};

inline constexpr std::array<std::string_view, 3> kStageNames{"Pairs", "Halves", "HalfPassed"};

/// A node's part in a fault that is not its own.
struct SharedFault {
  /// The same for all who share it.
  std::string id;
  Cause cause;
  std::string test;
  /// The node's domain, such as rack=r7, if the fault is the domain's or arose on the way out of it.
  std::string domain;
  /// Of an inquiry.
  std::string origin;
  int groupSize = 0;
  std::string partner;
};

/// When a node last passed a test together with one of another domain; without a key, with any other.
struct Crossing {
  std::string test;
  std::string key;
  Time time;
  /// The same of pairs alone.
  std::optional<Time> inPair;
};

}  // namespace burnin
