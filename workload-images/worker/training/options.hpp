#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/api/duration.hpp"

namespace burnin::worker {

/// As in a campaign's `training`.
struct TrainingOptions {
  std::string model = "Llama";
  std::string size;
  std::string precision;
  std::string mode = "Concurrent";
  std::optional<int> batchSize;
  int seed = 0;
  /// With none, it trains for `duration`.
  std::optional<uint64_t> steps;
  Duration duration = std::chrono::minutes{5};
  uint64_t warmupSteps = 10;
  int fingerprintInterval = 100;
  std::optional<int> cpuRanks;
  bool pinsCpuRanks = true;
  /// The file is NAME.json in `referenceFolder`.
  std::string reference;
  std::string referenceFolder = "/burnin-config";
  /// A drill, and in a group the node that it strikes.
  std::string fault;
  std::string faultNode;

  bool isDistributed() const { return mode == "Distributed"; }
};

}  // namespace burnin::worker
