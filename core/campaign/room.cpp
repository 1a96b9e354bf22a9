#include "core/campaign/room.hpp"

#include "core/campaign/node_marks.hpp"

namespace burnin {

Room::Room(const Context& context)
    : caps_(&context.spec.domainCaps), free_(context.cap()), used_(caps_->size()) {}

Room::Room(const Context& context, const TakenNodes& taken) : Room(context) {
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

bool Room::has(const Node* node) const {
  for (size_t i = 0; node != nullptr && i < used_.size(); ++i) {
    const auto& [key, maxNodes] = (*caps_)[i];
    const auto used = used_[i].find(node->labels.find(key).value_or(""));
    if (used != used_[i].end() && used->second >= maxNodes) return false;
  }
  return free_ > 0;
}

void Room::count(const Node* node, int change) {
  free_ -= change;
  if (node != nullptr) countInDomains(*node, change);
}

void Room::countInDomains(const Node& node, int change) {
  for (size_t i = 0; i < used_.size(); ++i)
    used_[i][node.labels.find((*caps_)[i].key).value_or("")] += change;
}

int largestGroup(const Context& context, const Members& members) {
  Room room{context};
  int size = 0;
  for (const auto* member : members) {
    if (!room.has(member->node)) continue;
    room.occupy(member->node);
    ++size;
  }
  return size;
}

}  // namespace burnin
