#include "core/campaign/model/campaign_node.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {

std::string_view CampaignNode::domain(std::string_view key) const {
  return node != nullptr ? node->labels.find(key).value_or("") : "";
}

std::string CampaignNode::product() const {
  const auto& atStart = result->spec.product.text();
  return atStart.empty() || hasModelLabel(*node) ? productOf(*node) : atStart;
}

ResultProgress& CampaignNode::edit() {
  if (!edited_) edited_ = std::make_unique<ResultStatus>(result->status);
  return *edited_;
}

ResultStatus& CampaignNode::editVerdict(const VerdictKey& /*key*/) {
  edit();
  return *edited_;
}

Duration CampaignNode::waitFor(const Cause& cause, Time now) {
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

void CampaignNode::stopWaiting() {
  if (status().waiting) edit().waiting.reset();
}

}  // namespace burnin
