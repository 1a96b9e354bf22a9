#include "core/api/stored_evidence.hpp"

#include "core/api/status_codec.hpp"

namespace burnin {
namespace codec {

template <>
struct Fields<StoredFinding> {
  static void list(const auto& field, auto& stored) {
    constexpr std::array<std::string_view, 2> kSeverities{"Fail", "Warn"};
    field("device", stored.finding.device);
    field("reason", stored.finding.reason);
    field("message", stored.finding.message);
    field("severity", stored.finding.severity, kSeverities);
    field("details", stored.finding.details);
    field("test", stored.test);
    field.atLeast(1, "groupSize", stored.groupSize);
  }
};

template <>
struct Fields<DeviceReport> {
  static void list(const auto& field, auto& device) {
    field("name", device.name);
    field("model", device.model);
    field("uuid", device.uuid);
    field("serial", device.serial);
    field("pciAddress", device.pciAddress);
  }
};

template <>
struct Fields<StoredMeasurement> {
  static void list(const auto& field, auto& measurement) {
    field("name", measurement.name);
    field("value", measurement.value);
    field("test", measurement.test);
    field.atLeast(1, "groupSize", measurement.groupSize);
    field("device", measurement.device);
  }
};

template <>
struct Fields<StoredPairs> {
  static void list(const auto& field, auto& pairs) {
    field("test", pairs.test);
    field("measurement", pairs.measurement);
    field("values", pairs.byPartner);
  }
};

template <>
struct Fields<StoredOutput> {
  static void list(const auto& field, auto& output) {
    field("test", output.test);
    field.atLeast(1, "groupSize", output.groupSize);
    field("text", output.text);
  }
};

}  // namespace codec

StoredEvidence readEvidence(const nlohmann::json& status) {
  StoredEvidence evidence;
  const codec::Reader read{status};
  read("findings", evidence.findings);
  codec::Reader{member(status, "omitted")}("findings", evidence.omittedFindings);
  read("devices", evidence.devices);
  read("measurements", evidence.measurements);
  read("pairs", evidence.pairs);
  read("logExcerpt", evidence.log);
  read("outputs", evidence.outputs);
  return evidence;
}

}  // namespace burnin
