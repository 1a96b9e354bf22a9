#pragma once

#include "core/campaign/assessment.hpp"
#include "core/campaign/member.hpp"

namespace burnin {

/// Ends the member's run, stores its outcome, and moves the member on.
void recordRun(const Context& context, Member& member, Outcome outcome);

/// Stores all of a run's `document` that its verdict does not rest on.
void keepEvidence(ResultStatus& status, FinishedRun& record, const ResultDocument& document);

}  // namespace burnin
