#pragma once

#include <array>
#include <vector>

#include "core/api/meta.hpp"

namespace burnin {

enum class WorkloadKind { Pod, Job, MPIJob };

inline constexpr std::array<std::string_view, 3> kWorkloadKindNames{"Pod", "Job", "MPIJob"};

constexpr std::string_view nameOf(WorkloadKind kind) {
  return kWorkloadKindNames.at(static_cast<size_t>(kind));
}

/// Why a node is in a run.
enum class Purpose {
  /// One of its step's iterations.
  Turn,
  /// It makes up the number for others.
  StandIn,
  /// It was slow, or did not finish, on its own.
  Repeat,
  /// It was in a group that failed, and now has one partner.
  Trial,
  /// It is that partner.
  Partner,
  /// Such a group runs again, whole or in halves.
  Replay,
  /// Its device plugin withholds devices, and `health` looks for a fault.
  Inspection,
};

inline constexpr std::array<std::string_view, 7> kPurposeNames{"Turn",    "StandIn", "Repeat",    "Trial",
                                                               "Partner", "Replay",  "Inspection"};

/// Written to every member's result before the workload is created, so a restart finds it.
struct CurrentRun {
  /// Also the name of the workload.
  std::string name;
  int step = 0;
  std::string test;
  WorkloadKind kind = WorkloadKind::Pod;
  Time created;
  /// When all its containers were first seen running, by the operator's clock: a new node's may be off.
  std::optional<Time> started;
  int groupSize = 1;
  int lap = 0;
  Purpose purpose = Purpose::Turn;
  /// The node's place in the group, from 0.
  int seat = 0;
  /// Up to 8 of the group's other nodes.
  std::vector<std::string> partners;
  /// In a trial, whether the partner's record is good enough that a failure counts against this node.
  bool partnerProven = false;
  /// The failure domains' keys in which the group's nodes differ.
  std::vector<std::string> spans;
};

}  // namespace burnin
