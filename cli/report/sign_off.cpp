#include "cli/report/sign_off.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin::cli {

Verdict Attempt::verdict() const {
  return result->status.verdict.value_or(result->status.runs.empty() ? Verdict::Untested
                                                                     : Verdict::Inconclusive);
}

Cause Attempt::cause() const {
  return result->status.verdict ? result->status.cause
                                : Cause{reasons::kInProgress, "it is still being tested"};
}

bool NodeSignOff::wasRepaired() const {
  return verdict == Verdict::Passed &&
         std::ranges::any_of(attempts, [](const Attempt& each) { return each.ended(Verdict::Failed); });
}

std::string Report::title() const {
  if (!sources->title.empty()) return sources->title;
  std::vector<std::string> names;
  for (const auto& campaign : sources->campaigns) {
    if (sources->named.contains(campaign.meta.name)) names.push_back(campaign.meta.name);
  }
  return listed(names, 4);
}

}  // namespace burnin::cli
