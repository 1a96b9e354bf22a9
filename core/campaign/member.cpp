#include "core/campaign/member.hpp"

#include <algorithm>

#include "core/campaign/reasons.hpp"

namespace burnin {

bool Context::pastDeadline() const {
  return spec.deadline && campaign.status.started && now >= *campaign.status.started + *spec.deadline;
}

const ResultStatus* Context::storedStatus(std::string_view node) const {
  const auto& results = index.resultsByCampaign[campaign.meta.uid];
  const auto nodeOf = [](const Result* result) -> std::string_view { return result->spec.node; };
  const auto found = std::ranges::lower_bound(results, node, {}, nodeOf);
  return found != results.end() && nodeOf(*found) == node ? &(*found)->status : nullptr;
}

std::string_view Member::domain(std::string_view key) const {
  return node != nullptr ? node->labels.find(key).value_or("") : "";
}

ResultStatus& Member::edit() {
  if (!edited_) edited_ = std::make_unique<ResultStatus>(result->status);
  return *edited_;
}

Duration Member::waitFor(const Cause& cause, Time now) {
  // Waiting for other nodes' results is no obstacle of its own.
  if (!status().waiting || (status().waiting->cause.reason == reasons::kAwaitingPeers &&
                            cause.reason != reasons::kAwaitingPeers)) {
    edit().waiting = {cause, now, now};
  } else if (status().waiting->cause.reason != cause.reason) {
    edit().waiting = {cause, now, status().waiting->began};
  } else if (status().waiting->cause != cause) {
    edit().waiting->cause = cause;
  }
  return now - status().waiting->since;
}

void Member::stopWaiting() {
  if (status().waiting) edit().waiting.reset();
}

}  // namespace burnin
