#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/api/inventory.hpp"
#include "core/api/verdict.hpp"

namespace burnin {

/// The kubelet shares 12 KiB of termination messages among a pod's containers, injected ones included,
/// and cuts each to its share. This fits a pod of six.
inline constexpr size_t kSummaryBytes = 2048;
/// Of a device's name, model, UUID and the like.
inline constexpr size_t kMaxIdentityBytes = 256;
inline constexpr size_t kMaxTraitBytes = 80;

enum class Severity { Fail, Warn };

struct Finding {
  std::string device;
  std::string reason;
  std::string message;
  /// A warning is worth a look, and fails nothing.
  Severity severity = Severity::Fail;
  /// The evidence, for programs: `uuid`, `kernel`, `replay` and the like.
  std::map<std::string, std::string> details;

  bool operator==(const Finding&) const = default;
};

/// One GPU, CPU or network port. What is not known is empty.
struct DeviceReport {
  /// As findings name it.
  std::string name;
  std::string model;
  std::string uuid;
  std::string serial;
  std::string pciAddress;
  std::map<std::string, double> measurements;

  bool operator==(const DeviceReport&) const = default;
};

/// Hashes of what a node computed. Healthy nodes with the same key agree at every step that they share.
struct Fingerprints {
  /// A digest of all that decides the results: devices, driver, libraries, work and seed.
  std::string key;
  /// Each covers all the work up to its step.
  std::map<uint64_t, std::string> byStep;

  bool operator==(const Fingerprints&) const = default;
};

/// One measurement across a node's devices.
struct DeviceRange {
  std::string lowestDevice;
  double lowest = 0;
  std::string highestDevice;
  double highest = 0;
  /// Of all the devices that have the measurement.
  double median = 0;
  int devices = 0;

  bool operator==(const DeviceRange&) const = default;
};

/// What a worker reports about one run.
struct ResultDocument {
  Verdict verdict = Verdict::Inconclusive;
  /// One CamelCase word; that of a failure becomes the taint's value.
  std::string reason;
  std::string message;
  std::map<std::string, double> measurements;
  /// What is needed to repeat the run, such as its seed or problem size.
  std::map<std::string, std::string> parameters;
  std::vector<Finding> findings;
  std::vector<DeviceReport> devices;
  std::optional<Fingerprints> fingerprints;
  /// What like nodes should have in common, such as `powerLimit` and `links`: up to 6, of 80 bytes each.
  std::map<std::string, std::string> traits;
  /// Of the devices' measurements that limits apply to, since a summary has no room for all.
  std::map<std::string, DeviceRange> ranges;
  /// A summary may have only its amounts.
  Inventory inventory;
  /// The end of the tool's output.
  std::string log;
  /// Set in a summary that left something out.
  bool abridged = false;
  /// Tags that stand in for the GPUs where a summary has left out the devices.
  std::vector<std::string> gpus;

  bool operator==(const ResultDocument&) const = default;
};

/// The whole document, on one line.
std::string formatDocument(const ResultDocument& document);

/// The document within kSummaryBytes. Verdict, reason, measurements, fingerprints, traits and ranges are
/// never cut, and the first failure's device, place and replay command are the last to go.
std::string formatSummary(ResultDocument document);

/// Reads either form. Throws std::invalid_argument, which says what is wrong.
ResultDocument parseDocument(std::string_view text);

/// Adds the range of each of `measurements` that the document's devices have.
void addRanges(ResultDocument& document, const std::vector<std::string>& measurements);

/// Whether a UUID is a whole GPU's, and not a slice's or a network port's.
bool isGpu(std::string_view uuid);

/// A short digest of a GPU's UUID.
std::string gpuTag(std::string uuid);

/// Of the GPUs that a document or its summary covers.
std::vector<std::string> gpuTagsOf(const ResultDocument& document);

/// The unit of a measurement; empty for a count or an unknown name.
std::string_view unitOf(std::string_view measurement);

}  // namespace burnin
