#pragma once

#include "core/campaign/model/actions.hpp"
#include "workloads/settings.hpp"

namespace burnin::workloads {

struct PodRole {
  /// For burnin-worker.
  std::vector<std::string> arguments;
  /// False for an MPIJob's launcher, which runs beside a worker and takes no room.
  bool occupiesNode = true;
};

/// The `metadata` and `spec` of a pod that runs `invocation`'s image on one of the run's nodes.
nlohmann::json podTemplate(const CreateWorkload& workload, const Invocation& invocation, const PodRole& role,
                           const Settings& settings);

/// The labels on all of a run's objects.
nlohmann::json runLabels(const CreateWorkload& workload);

}  // namespace burnin::workloads
