#pragma once

#include "core/fleet/view.hpp"

/// Where one node stands with one schedule.
namespace burnin {

/// Whether the schedule's template chooses the node.
bool isChosen(const ScheduleSpec& spec, const Node& node);

/// Chosen, and under the gate's taint without a failure or a campaign's hold.
bool isAtGate(const ScheduleSpec& spec, const Node& node);

/// Chosen, and under no taint of ours that keeps work away. So a failed node without one is still checked.
bool isInService(const ScheduleSpec& spec, const Node& node, const NodeRecord* record);

/// Whether a campaign could start its tests on the node now, other work aside.
bool isTestable(const ScheduleSpec& spec, const Node& node);

class Calendar {
 public:
  /// `schedule` must have its spec.
  Calendar(const FleetView& view, const Schedule& schedule);

  const Check& checkOf(const Node& node) const;
  /// By the cron, by `every`, by a change, or by a recent repair.
  bool isDue(const Node& node) const;
  bool isOverdue(const Node& node) const;
  /// A GPU can be swapped only across a reboot, and only a pod can see it.
  bool needsInventory(const Node& node) const;
  /// Whether its last attempt came to nothing, and not long ago.
  bool isResting(const Node& node) const;

  /// When its last attempt ended in a doubt that a like node's check can settle.
  std::optional<Time> doubtedAt(const Node& node) const;

  /// The cron's latest time since the schedule was made.
  std::optional<Time> lastTime() const { return last_; }

 private:
  bool isDueOnProbation(const Node& node) const;
  bool hasChanged(const Node& node, Time since) const;

  const FleetView& view_;
  const Schedule& schedule_;
  const ScheduleSpec& spec_;
  std::optional<Time> last_;
  std::optional<Time> beforeLast_;
};

}  // namespace burnin
