#include "core/campaign/model/context.hpp"

#include <algorithm>

namespace burnin {

bool Context::pastDeadline() const {
  const auto& started = campaign.status.started;
  return started && (spec.stop || (spec.deadline && now >= *started + *spec.deadline));
}

const ResultStatus* Context::storedStatus(std::string_view node) const {
  const auto& results = index.resultsByCampaign[campaign.meta.uid];
  const auto nodeOf = [](const Result* result) -> std::string_view { return result->spec.node; };
  const auto found = std::ranges::lower_bound(results, node, {}, nodeOf);
  return found != results.end() && nodeOf(*found) == node ? &(*found)->status : nullptr;
}

}  // namespace burnin
