#pragma once

#include "core/campaign/model/actions.hpp"
#include "workloads/settings.hpp"

namespace burnin::workloads {

/// The objects of one run, as JSON.
struct Manifests {
  /// The Pod, Job or MPIJob.
  std::string workload;
  /// For a Job or an MPIJob: one of each kind of pod that its controller will create.
  std::vector<std::string> samplePods;
  /// For a Job: what the MPI Operator would have made.
  std::string service;
  std::string secret;
};

Manifests manifestsFor(const CreateWorkload& workload, const Settings& settings);

}  // namespace burnin::workloads
