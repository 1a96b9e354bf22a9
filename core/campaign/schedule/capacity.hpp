#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// The nodes that older campaigns reserve in this decision.
using TakenNodes = std::unordered_set<std::string_view>;

/// What a campaign's caps leave free.
class Capacity {
 public:
  /// With no node in use.
  explicit Capacity(const Context& context);
  /// Other campaigns' nodes draw a domain's power too.
  Capacity(const Context& context, const TakenNodes& taken);

  bool has(const Node* node) const;
  /// Past the caps, if need be.
  void occupy(const Node* node) { count(node, 1); }
  void vacate(const Node* node) { count(node, -1); }
  bool isShared() const { return shared_; }

 private:
  void count(const Node* node, int change);
  void countInDomains(const Node& node, int change);

  const std::vector<DomainCap>* caps_;
  int free_;
  /// For each cap. Nodes without its label count as one domain.
  std::vector<std::map<std::string_view, int>> used_;
  bool shared_ = false;
};

/// The most of `members` that the caps let run together.
int largestGroup(const Context& context, const CampaignNodes& members);

}  // namespace burnin
