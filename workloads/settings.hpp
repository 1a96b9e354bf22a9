#pragma once

#include "core/api/defaults.hpp"
#include "core/api/test_kind.hpp"

namespace burnin::workloads {

/// As the chart names them when no value is set.
inline Images chartImages() {
  Images images;
  for (const auto& image : defaults::kImages) images[image.key] = image.name;
  return images;
}

/// What the installation decides for every workload.
struct Settings {
  std::string ns;
  Images images = chartImages();
  std::string pullPolicy = defaults::kChartImagePullPolicy;
  std::vector<std::string> pullSecrets;
  std::string priorityClass;
  /// For campaigns that yield.
  std::string checkPriorityClass;
  std::string serviceAccount;
  /// Whether our taints go under cluster-autoscaler's prefix.
  bool prefixesTaints = false;
};

}  // namespace burnin::workloads
