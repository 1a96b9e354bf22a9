#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/api/defaults.hpp"
#include "core/formats/training_names.hpp"

namespace burnin::worker {

/// As in a campaign's `training`.
struct TrainingOptions {
  std::string model = defaults::kTrainingModel;
  std::string size;
  std::string precision;
  std::string mode = defaults::kTrainingMode;
  std::optional<int> batchSize;
  int seed = defaults::kTrainingSeed;
  /// With none, it trains for `duration`.
  std::optional<uint64_t> steps;
  Duration duration = training::kDuration;
  uint64_t warmupSteps = defaults::kTrainingWarmupSteps;
  int fingerprintInterval = defaults::kTrainingFingerprintInterval;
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
