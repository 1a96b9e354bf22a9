#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/api/measurements.hpp"
#include "core/api/result_document.hpp"

namespace burnin {

struct StoredFinding {
  Finding finding;
  std::string test;
  int groupSize = 1;
};

struct StoredMeasurement : Measurement {
  /// Empty for the whole node or group.
  std::string device;
};

struct StoredPairs {
  std::string test;
  std::string measurement;
  std::map<std::string, double> byPartner;
};

/// The end of what a test last printed.
struct StoredOutput {
  std::string test;
  int groupSize = 1;
  std::string text;
};

/// The part of a result's status that no verdict is made from, and that the operator's cache leaves out.
struct StoredEvidence {
  std::vector<StoredFinding> findings;
  int omittedFindings = 0;
  /// Identities alone.
  std::vector<DeviceReport> devices;
  std::vector<StoredMeasurement> measurements;
  std::vector<StoredPairs> pairs;
  std::string log;
  /// The newest first.
  std::vector<StoredOutput> outputs;
};

StoredEvidence readEvidence(const nlohmann::json& status);

}  // namespace burnin
