#pragma once

#include "core/kinds/test_kind.hpp"

namespace burnin::workloads {

/// What the installation decides for every workload.
struct Settings {
  std::string ns;
  DefaultImages images;
  std::string pullPolicy = "IfNotPresent";
  std::vector<std::string> pullSecrets;
  std::string priorityClass;
  /// For campaigns that yield.
  std::string checkPriorityClass;
};

}  // namespace burnin::workloads
