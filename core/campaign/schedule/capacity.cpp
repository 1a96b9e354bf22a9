#include "core/campaign/schedule/capacity.hpp"

#include "core/campaign/model/node_state.hpp"

namespace burnin {

Capacity::Capacity(const Context& context)
    : caps_(&context.spec.domainCaps), free_(context.cap()), used_(caps_->size()) {}

Capacity::Capacity(const Context& context, const TakenNodes& taken) : Capacity(context) {
  if (caps_->empty()) return;
  for (const auto& [name, node] : context.observed.nodes) {
    if (!taken.contains(name) && claimOn(node, context.campaign.meta.uid) != Claim::Theirs) continue;
    countInDomains(node, 1);
  }
  for (const auto* result : context.index.resultsByCampaign[context.campaign.meta.uid]) {
    const auto* node = findByName(context.observed.nodes, result->spec.node);
    for (size_t i = 0; node != nullptr && i < used_.size(); ++i) {
      shared_ = shared_ || used_[i].contains(node->labels.find((*caps_)[i].key).value_or(""));
    }
  }
}

bool Capacity::has(const Node* node) const {
  for (size_t i = 0; node != nullptr && i < used_.size(); ++i) {
    const auto& [key, maxNodes] = (*caps_)[i];
    const auto used = used_[i].find(node->labels.find(key).value_or(""));
    if (used != used_[i].end() && used->second >= maxNodes) return false;
  }
  return free_ > 0;
}

void Capacity::count(const Node* node, int change) {
  free_ -= change;
  if (node != nullptr) countInDomains(*node, change);
}

void Capacity::countInDomains(const Node& node, int change) {
  for (size_t i = 0; i < used_.size(); ++i)
    used_[i][node.labels.find((*caps_)[i].key).value_or("")] += change;
}

int largestGroup(const Context& context, const CampaignNodes& members) {
  Capacity capacity{context};
  int size = 0;
  for (const auto* member : members) {
    if (!capacity.has(member->node)) continue;
    capacity.occupy(member->node);
    ++size;
  }
  return size;
}

}  // namespace burnin
