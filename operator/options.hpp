#pragma once

#include <variant>

#include "core/campaign/model/observed.hpp"
#include "core/campaign/model/timeouts.hpp"
#include "operator/export/webhook/settings.hpp"
#include "workloads/settings.hpp"

namespace burnin {

inline constexpr int kUsageError = 2;

struct Options {
  std::string kubeconfig;
  std::string context;
  std::string metricsAddress = "127.0.0.1:9410";
  std::string logLevel = defaults::kChartLogLevel;
  /// The Deployment to stop before letting go of everything; empty in normal operation.
  std::string uninstall;
  Duration leaseDuration = std::chrono::seconds{15};
  Duration watchTimeout = std::chrono::minutes{1};
  /// With a node's other series, this keeps it under 30.
  size_t measurementSeries = defaults::kChartMetricsMeasurementsPerNode;
  webhook::Settings webhook;
  Timeouts timeouts;
  NodeCap quarantineBudget = Observed{}.quarantineBudget;
  workloads::Settings workloads;
};

/// The options, or the exit code once help or a mistake has been printed.
std::variant<Options, int> parseOptions(int argc, char** argv);

}  // namespace burnin
