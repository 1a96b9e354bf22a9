#pragma once

#include "core/campaign/member.hpp"

/// Finds whom a group's failure follows: a node, a pair, a domain, or only a large group.
namespace burnin {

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

  bool isClean() const;
};

/// Whether a node's failure accounts for what its group showed. Being slow or down explains no wrong answer.
bool explains(const ResultStatus& status, Symptom symptom);

Standing standingOf(const Context& context, const Inquiry& inquiry);

/// Takes in a group's `run` whose speed has been judged. It may open, advance or end the member's inquiry.
void judgeGroupRun(const Context& context, Member& member, const CurrentRun& run, const Failure& failure);

/// The same for a run that was over its limit, but within the noise.
void noteDoubtfulRun(const Context& context, Member& member, const CurrentRun& run);

/// Ends the inquiries that are decided, and gives the other suspects their errands.
void advanceInquiries(const Context& context, const Members& members);

/// The size of the group, or the half of it, that is to run again.
int replaySize(const Inquiry& inquiry);

/// Those of a failed group's `suspects` that run again with `member`.
Members replayParty(const Member& member, const Members& suspects);

/// Ends an inquiry, and its test, as Inconclusive.
void abandonInquiry(const Context& context, Member& member, const std::string& why);

/// `how` says what the two do together.
SharedFault pairFault(const Context& context, const Member& member, const std::string& partner,
                      const std::string& how);

/// Ends an inquiry with a fault that is not the node's own.
void shareFault(const Context& context, Member& member, SharedFault fault);

}  // namespace burnin
