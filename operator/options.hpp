#pragma once

#include <variant>

#include "core/campaign/decide.hpp"
#include "operator/export/webhook/settings.hpp"
#include "operator/workloads/settings.hpp"

namespace burnin {

inline constexpr int kUsageError = 2;

struct Options {
  std::string kubeconfig;
  std::string context;
  std::string metricsAddress = "127.0.0.1:9410";
  std::string logLevel = "info";
  /// The Deployment to stop before letting go of everything; empty in normal operation.
  std::string uninstall;
  Duration leaseDuration = std::chrono::seconds{15};
  Duration watchTimeout = std::chrono::minutes{1};
  /// With a node's other series, this keeps it under 30.
  size_t measurementSeries = 20;
  webhook::Settings webhook;
  Patience patience;
  NodeCap quarantineBudget = Observed{}.quarantineBudget;
  workloads::Settings workloads{.images = {.worker = "gpu-burnin/worker:" BURNIN_VERSION,
                                           .hpl = "nvcr.io/nvidia/hpc-benchmarks:25.04",
                                           .hplCpu = "gpu-burnin/hpl-cpu:" BURNIN_VERSION,
                                           .workerCuda = "gpu-burnin/worker-cuda:" BURNIN_VERSION,
                                           .dcgm = "nvcr.io/nvidia/cloud-native/dcgm:4.4.2-1-ubuntu22.04",
                                           .training = "gpu-burnin/training:" BURNIN_VERSION,
                                           .trainingCpu = "gpu-burnin/training-cpu:" BURNIN_VERSION}};
};

/// The options, or the exit code once help or a mistake has been printed.
std::variant<Options, int> parseOptions(int argc, char** argv);

}  // namespace burnin
