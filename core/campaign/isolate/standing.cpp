#include "core/campaign/isolate/standing.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin {

bool Standing::isClean() const { return accusers.empty() ? passes > 0 : streak >= kPassesAfterFailure; }

bool explains(const ResultStatus& status, Symptom symptom) {
  if (symptom != Symptom::Wrong) return status.verdict == Verdict::Failed || awaitsDomain(status);
  const auto& reason = status.cause.reason;
  return status.verdict == Verdict::Failed && !reasons::mayBeEnvironmental(reason) &&
         reasons::about(reason).kind != reasons::Class::Hang;
}

bool wasInGroup(const Context& context, const Inquiry& inquiry, const std::string& node) {
  // Only the first few of a large group are listed.
  const auto* theirs = context.storedStatus(node);
  return std::ranges::count(inquiry.partners, node) > 0 ||
         (theirs != nullptr && theirs->inquiry && theirs->inquiry->origin == inquiry.origin);
}

bool isUnexplained(const Context& context, const Trial& trial) {
  if (trial.symptom == Symptom::None || trial.symptom == Symptom::Doubtful) return false;
  const auto* theirs = context.storedStatus(trial.partner);
  return theirs == nullptr || !explains(*theirs, trial.symptom);
}

Standing standingOf(const Context& context, const Inquiry& inquiry) {
  Standing standing;
  for (const auto& trial : inquiry.trials) {
    const auto& [partner, partnerProven, symptom] = trial;
    if (symptom == Symptom::None) {
      ++standing.passes;
      ++standing.streak;
    }
    if (!isUnexplained(context, trial)) continue;
    if (symptom == Symptom::Wrong) {
      const bool mayBeTheGroups = !partnerProven && inquiry.failure.symptom == Symptom::Wrong;
      (mayBeTheGroups ? standing.blindlyWrongWith : standing.wrongWith) = partner;
    }
    if (!partnerProven) {
      ++standing.blind;
      continue;
    }
    standing.streak = 0;
    standing.accusers.push_back(partner);
  }
  return standing;
}

bool isWrongItself(const Context& context, const Inquiry& inquiry) {
  const std::string* first = nullptr;
  for (const auto& trial : inquiry.trials) {
    if (trial.symptom != Symptom::Wrong || !isUnexplained(context, trial)) continue;
    if (inquiry.failure.symptom == Symptom::Wrong && !wasInGroup(context, inquiry, trial.partner))
      return true;
    if (first != nullptr && *first != trial.partner) return true;
    first = &trial.partner;
  }
  return false;
}

}  // namespace burnin
