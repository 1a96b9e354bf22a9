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
  /// Where GPUs are claimed, and where the nodes share an NVLink domain.
  std::string claimTemplate;
  std::string computeDomain;
};

Manifests manifestsFor(const CreateWorkload& workload, const Settings& settings);

/// The manifest of a pod that takes one of the run's nodes, for a dry run.
std::string samplePodOf(const CreateWorkload& workload, const Settings& settings);

/// Empty if the API server's refusal of a pod is not for its privileges.
std::string fixForPodSecurity(std::string_view refusal, const std::string& ns);

}  // namespace burnin::workloads
