#pragma once

#include "core/campaign/model/observed.hpp"

namespace burnin {

/// Whether a selector takes the node: it matches, and has, had or is labelled as having the resource.
bool isSelected(const NodeChoice& choice, const Node& node, const NodeRecord* record);

/// How many devices each of a cluster's nodes should have.
class DeviceCounts {
 public:
  explicit DeviceCounts(const NodeChoice& choice) : choice_(choice) {}

  /// Every node of the cluster has to be added before any is asked about.
  void add(const Node& node);

  /// What the campaign states; or else the most of what the node has, what it had when it last passed, and
  /// what is usual among machines with its product, CPUs and memory.
  int expectedOf(const Node& node, const NodeRecord* record) const;

 private:
  int usualFor(const Node& node) const;

  const NodeChoice& choice_;
  /// By product and CPUs, then by memory, then by count, the number of nodes.
  std::map<std::pair<std::string, int>, std::map<int, std::map<int, int>>> machines_;
};

}  // namespace burnin
