#pragma once

#include "core/campaign/member.hpp"

/// One suspect's part in an inquiry: how it opens, what its runs show, and how it ends.
namespace burnin {

/// A fault that strikes half of its runs survives this many passes once in 500 times.
inline constexpr int kPassesAfterFailure = 9;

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

/// Takes in a group's `run` whose speed has been judged. It may open, advance or end the member's inquiry.
void judgeGroupRun(const Context& context, Member& member, const CurrentRun& run, const Failure& failure);

/// The same for a run that neither clears nor accuses.
void noteDoubtfulRun(const Context& context, Member& member, const CurrentRun& run);

/// Ends an inquiry, and its test, as Inconclusive.
void abandonInquiry(const Context& context, Member& member, const std::string& why);

/// `how` says what the two do together.
SharedFault pairFault(const Context& context, const Member& member, const std::string& partner,
                      const std::string& how);

/// Ends an inquiry with a fault that is not the node's own.
void shareFault(const Context& context, Member& member, SharedFault fault);

}  // namespace burnin
