#pragma once

#include "core/campaign/model/context.hpp"

/// What the trials of one suspect show.
namespace burnin {

/// A fault that strikes half of its runs survives this many passes once in 500 times.
inline constexpr int kPassesAfterFailure = 9;

/// While no culprit is known, so that such a fault slips through once in 64 times.
inline constexpr int kPassesUnexplained = 6;

/// What a suspect's trials show so far.
struct Standing {
  int passes = 0;
  /// Passes since the last failure that counts.
  int streak = 0;
  /// The partner in each failure that counts: it was proven, and has not failed since.
  std::vector<std::string> accusers;
  /// Failures that could as well be the partner's.
  int blind = 0;
  /// The partner of a wrong answer that nothing else will account for.
  std::string wrongWith;
  /// The same of one that may be the group's own fault, in a partner that was not proven.
  std::string blindlyWrongWith;

  bool isClean() const;
};

/// Whether a node's failure accounts for what its group showed. Being slow or down explains no wrong answer.
bool explains(const ResultStatus& status, Symptom symptom);

/// Whether `node` was in the failed group too.
bool wasInGroup(const Context& context, const Inquiry& inquiry, const std::string& node);

/// Whether the trial failed, and its partner has not been found to be the cause.
bool isUnexplained(const Context& context, const Trial& trial);

Standing standingOf(const Context& context, const Inquiry& inquiry);

/// Whether wrong answers have followed the suspect from one partner to another. Neither chance nor the
/// network excuses that.
bool isWrongItself(const Context& context, const Inquiry& inquiry);

}  // namespace burnin
