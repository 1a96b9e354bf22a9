#pragma once

#include "core/campaign/model/node_state.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {

/// A tended fleet under the chart's own quarantine budget.
class GuardedFleet : public TendedFleet {
 protected:
  GuardedFleet() { observed.quarantineBudget = Observed{}.quarantineBudget; }

  void breakNodes(const Names& nodes, const std::string& reason) {
    for (const auto& node : nodes) badGpus["GPU-" + node + "-0"] = reason;
  }

  void breakEveryNode(const std::string& reason) {
    for (const auto& [node, uuids] : gpus) breakNodes({node}, reason);
  }

  /// Runs the SDC test on those nodes, to its end.
  void test(const std::string& name, const Names& nodes) {
    campaign(name, fmt::format(R"("nodes": {{"names": {}}}, {})", json(nodes).dump(), kSdc));
  }

  /// As `burnin release` does.
  void release(const std::string& name) {
    auto& node = edit(name);
    std::erase_if(node.taints, [](const Taint& taint) { return taint.key == names::kFailedTaint; });
    node.annotate(names::kReleaseAnnotation, "repaired");
  }

  std::set<std::string> labelled(Verdict verdict) const {
    std::set<std::string> found;
    for (const auto& [name, node] : observed.nodes) {
      if (isLabelled(node, verdict)) found.insert(name);
    }
    return found;
  }
};

}  // namespace burnin::testing
