#pragma once

#include "core/formats/pattern_log.hpp"
#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

struct CustomOptions {
  std::vector<std::string> command;
  PatternRules rules;
  bool usesMpi = false;
  /// On each node, where they are not NVIDIA's.
  std::optional<int> otherDevices;
  /// The command then numbers the GPUs as the health watch does.
  bool seesAllGpus = false;
};

/// Sets BURNIN_NODE to the host's name, unless the pod has set it to the node's.
void nameThisNode();

ResultDocument runCustom(const CustomOptions& options, MpiJob& job);

}  // namespace burnin::worker
