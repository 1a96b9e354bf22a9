#include "core/api/result_document.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>

#include "core/api/digest.hpp"
#include "core/api/inventory_json.hpp"
#include "core/api/json_numbers.hpp"
#include "core/api/statistics.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr int kSchema = 1;
constexpr size_t kMaxDocumentBytes = size_t{1} << 20U;
constexpr int kMaxNesting = 16;
constexpr int kMaxContainers = 20000;
constexpr size_t kMaxMeasurements = 32;
constexpr size_t kMaxWordLength = 63;
constexpr size_t kMaxDevices = 4096;
constexpr size_t kMaxDeviceMeasurements = 64;
constexpr size_t kMaxFindings = 4096;
constexpr size_t kMaxDetails = 32;
constexpr size_t kMaxDetailBytes = 2048;
constexpr size_t kMaxKeyBytes = 64;
constexpr size_t kMaxSteps = 20;
constexpr size_t kHashDigits = 16;
constexpr size_t kMaxTraits = 6;
constexpr size_t kMaxRanges = 16;
constexpr size_t kMaxGpuTags = 32;
constexpr size_t kMaxPartGroups = 128;
constexpr size_t kMaxParts = 256;
constexpr size_t kMaxPartValues = 64;

void require(bool condition, std::string_view problem) {
  if (!condition) throw std::invalid_argument(std::string{problem});
}

// Reasons and measurement names end up in taints, conditions and metric labels.
bool isWord(std::string_view text) {
  return !text.empty() && text.size() <= kMaxWordLength &&
         std::isalpha(static_cast<unsigned char>(text.front())) != 0 &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0; });
}

template <typename T>
T field(const json& object, const char* name) {
  try {
    return object.value(name, T{});
  } catch (const json::exception&) {
    throw std::invalid_argument(fmt::format("'{}' has the wrong type", name));
  }
}

/// JSON has no infinity, and one figure that a tool got wrong must not cost the verdict.
std::map<std::string, double> onlyFinite(std::map<std::string, double> measurements) {
  std::erase_if(measurements, [](const auto& entry) { return !std::isfinite(entry.second); });
  return measurements;
}

std::map<std::string, double> measurementsFrom(const json& owner, size_t limit) {
  auto measurements = field<std::map<std::string, double>>(owner, "measurements");
  require(measurements.size() <= limit, fmt::format("it has more than {} measurements", limit));
  for (const auto& [name, value] : measurements) {
    require(isWord(name), "a measurement's name is not one word of at most 63 letters and digits");
  }
  return measurements;
}

template <typename T>
std::vector<T> listFrom(const json& owner, const char* name, size_t limit, T (*read)(const json&)) {
  const auto objects = field<std::vector<json>>(owner, name);
  require(objects.size() <= limit, fmt::format("it has more than {} {}", limit, name));
  std::vector<T> items;
  try {
    for (const auto& object : objects) items.push_back(read(object));
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(fmt::format("{}[{}]: {}", name, items.size(), error.what()));
  }
  return items;
}

json parseObject(std::string_view text) {
  require(text.size() <= kMaxDocumentBytes, "it is larger than the limit of 1 MiB");
  // This pass keeps nothing: with a callback, the library takes quadratic time over what it keeps.
  int containers = 0;
  const auto checkShape = [&](int depth, json::parse_event_t event, json& /*value*/) {
    require(depth <= kMaxNesting, "it is nested deeper than the limit of 16");
    if (event == json::parse_event_t::object_start || event == json::parse_event_t::array_start) ++containers;
    require(containers <= kMaxContainers, "it has more than 20000 objects and arrays");
    return false;
  };
  require(!json::parse(text, checkShape, false).is_discarded(), "it is not a JSON object");
  auto object = json::parse(text, nullptr, false);
  require(object.is_object(), "it is not a JSON object");
  return object;
}

json toJson(const Finding& finding) {
  json object{{"device", finding.device}, {"reason", finding.reason}, {"message", finding.message}};
  if (finding.severity == Severity::Warn) object["severity"] = "Warn";
  if (!finding.details.empty()) object["details"] = finding.details;
  return object;
}

Finding findingFrom(const json& object) {
  const auto severity = field<std::string>(object, "severity");
  require(severity.empty() || severity == "Fail" || severity == "Warn", "'severity' is not Fail or Warn");
  Finding finding{field<std::string>(object, "device"), field<std::string>(object, "reason"),
                  field<std::string>(object, "message"), severity == "Warn" ? Severity::Warn : Severity::Fail,
                  field<std::map<std::string, std::string>>(object, "details")};
  require(finding.device.size() <= kMaxIdentityBytes, "'device' is longer than 256 bytes");
  require(finding.reason.empty() || isWord(finding.reason),
          "'reason' is not one word of at most 63 letters and digits");
  require(finding.details.size() <= kMaxDetails, "it has more than 32 details");
  for (const auto& [name, value] : finding.details) {
    require(isWord(name), "a detail's name is not one word of at most 63 letters and digits");
    require(value.size() <= kMaxDetailBytes, "a detail is longer than 2048 bytes");
  }
  return finding;
}

constexpr std::array<std::pair<const char*, std::string DeviceReport::*>, 5> kDeviceFields{
    {{"name", &DeviceReport::name},
     {"model", &DeviceReport::model},
     {"uuid", &DeviceReport::uuid},
     {"serial", &DeviceReport::serial},
     {"pciAddress", &DeviceReport::pciAddress}}};

json toJson(const DeviceReport& device) {
  json object{{"measurements", onlyFinite(device.measurements)}};
  for (const auto& [name, member] : kDeviceFields) {
    if (!(device.*member).empty()) object[name] = device.*member;
  }
  return object;
}

DeviceReport deviceFrom(const json& object) {
  DeviceReport device{.measurements = measurementsFrom(object, kMaxDeviceMeasurements)};
  for (const auto& [name, member] : kDeviceFields) {
    device.*member = field<std::string>(object, name);
    require((device.*member).size() <= kMaxIdentityBytes, fmt::format("'{}' is longer than 256 bytes", name));
  }
  require(!device.name.empty(), "it has no 'name'");
  return device;
}

json toJson(const Fingerprints& fingerprints) {
  return {{"key", fingerprints.key}, {"byStep", fingerprints.byStep}};
}

bool isHash(std::string_view text) {
  return text.size() == kHashDigits &&
         std::ranges::all_of(text, [](unsigned char c) { return std::isxdigit(c) != 0; });
}

Fingerprints fingerprintsFrom(const json& object) {
  Fingerprints fingerprints{field<std::string>(object, "key")};
  require(!fingerprints.key.empty() && fingerprints.key.size() <= kMaxKeyBytes,
          "the fingerprints' 'key' does not have 1 to 64 bytes");
  const auto steps = field<std::vector<json>>(object, "byStep");
  require(steps.size() <= kMaxSteps, "it has more than 20 fingerprints");
  for (const auto& pair : steps) {
    require(pair.is_array() && pair.size() == 2 && pair[0].is_number_unsigned() && pair[1].is_string() &&
                isHash(pair[1].get<std::string>()),
            "a fingerprint is not a step and 16 hex digits");
    require(fingerprints.byStep.emplace(pair[0].get<uint64_t>(), pair[1].get<std::string>()).second,
            "a step has two fingerprints");
  }
  return fingerprints;
}

std::map<std::string, std::string> traitsFrom(const json& owner) {
  auto traits = field<std::map<std::string, std::string>>(owner, "traits");
  require(traits.size() <= kMaxTraits, "it has more than 6 traits");
  for (const auto& [name, value] : traits) {
    require(isWord(name), "a trait's name is not one word of at most 63 letters and digits");
    require(value.size() <= kMaxTraitBytes, "a trait is longer than 80 bytes");
  }
  return traits;
}

std::vector<std::string> gpuTagsFrom(const json& owner) {
  auto tags = field<std::vector<std::string>>(owner, "gpus");
  require(tags.size() <= kMaxGpuTags, "it has more than 32 gpus");
  for (const auto& tag : tags) require(tag.size() <= kHashDigits, "a GPU's tag is longer than 16 bytes");
  return tags;
}

/// A list, to save room in the summary.
using PackedRange = std::tuple<std::string, double, std::string, double, double, json>;

std::map<std::string, DeviceRange> rangesFrom(const json& owner) {
  std::map<std::string, DeviceRange> ranges;
  for (const auto& [name, packed] : field<std::map<std::string, PackedRange>>(owner, "ranges")) {
    const auto& [lowestDevice, lowest, highestDevice, highest, median, devices] = packed;
    ranges[name] = {lowestDevice, lowest, highestDevice,
                    highest,      median, wholeNumberOf<int>(devices, "a range's count of devices")};
    require(
        std::max(ranges[name].lowestDevice.size(), ranges[name].highestDevice.size()) <= kMaxIdentityBytes,
        "a range's device is longer than 256 bytes");
  }
  require(ranges.size() <= kMaxRanges, "it has more than 16 ranges");
  return ranges;
}

Parts partsFrom(const json& object) {
  Parts parts{field<std::string>(object, "kind"), field<std::vector<std::string>>(object, "names"),
              field<std::map<std::string, std::string>>(object, "values")};
  require(isWord(parts.kind), "'kind' is not one word of at most 63 letters and digits");
  require(parts.names.size() <= kMaxParts, "it has more than 256 names");
  for (const auto& name : parts.names) require(name.size() <= kMaxKeyBytes, "a name is longer than 64 bytes");
  require(parts.values.size() <= kMaxPartValues, "it has more than 64 values");
  for (const auto& [name, value] : parts.values) {
    require(isWord(name), "a value's name is not one word of at most 63 letters and digits");
    // A byte that is not UTF-8 takes three once it is replaced.
    require(value.size() <= 3 * kMaxInventoryValueBytes, "a value is longer than 240 bytes");
  }
  return parts;
}

/// A GUID is what a technician finds on the card and in the switch.
std::string labelOf(const DeviceReport& device) {
  const bool hasGuid = std::ranges::count(device.uuid, ':') == 3;
  return hasGuid ? fmt::format("{} (GUID {})", device.name, device.uuid) : device.name;
}

}  // namespace

json inventoryJson(const Inventory& inventory) {
  auto list = json::array();
  for (const auto& [kind, names, values] : inventory) {
    auto& object = list.emplace_back(json{{"kind", kind}});
    if (!names.empty()) object["names"] = names;
    if (!values.empty()) object["values"] = values;
  }
  return list;
}

Inventory readInventory(const json& list) {
  return list.is_null() ? Inventory{}
                        : listFrom({{"inventory", list}}, "inventory", kMaxPartGroups, partsFrom);
}

std::string formatDocument(const ResultDocument& document) {
  json object{{"schema", kSchema},
              {"verdict", nameOf(document.verdict)},
              {"reason", document.reason},
              {"measurements", onlyFinite(document.measurements)}};
  if (!document.message.empty()) object["message"] = document.message;
  if (!document.parameters.empty()) object["parameters"] = document.parameters;
  for (const auto& finding : document.findings) object["findings"].push_back(toJson(finding));
  for (const auto& device : document.devices) object["devices"].push_back(toJson(device));
  if (document.fingerprints) object["fingerprints"] = toJson(*document.fingerprints);
  if (!document.traits.empty()) object["traits"] = document.traits;
  for (const auto& [name, range] : document.ranges) {
    object["ranges"][name] = PackedRange{range.lowestDevice, range.lowest, range.highestDevice,
                                         range.highest,      range.median, range.devices};
  }
  if (!document.inventory.empty()) object["inventory"] = inventoryJson(document.inventory);
  if (!document.log.empty()) object["log"] = document.log;
  if (document.abridged) object["abridged"] = true;
  if (!document.gpus.empty()) object["gpus"] = document.gpus;
  return toLine(object);
}

ResultDocument parseDocument(std::string_view text) {
  const auto object = parseObject(text);
  require(field<json>(object, "schema") == kSchema, "'schema' is not 1");
  const auto verdict = verdictNamed(field<std::string>(object, "verdict"));
  require(verdict && verdict != Verdict::Untested, "'verdict' is not Passed, Failed or Inconclusive");

  ResultDocument document{.verdict = *verdict,
                          .reason = field<std::string>(object, "reason"),
                          .message = field<std::string>(object, "message"),
                          .measurements = measurementsFrom(object, kMaxMeasurements),
                          .parameters = field<std::map<std::string, std::string>>(object, "parameters"),
                          .findings = listFrom(object, "findings", kMaxFindings, findingFrom),
                          .devices = listFrom(object, "devices", kMaxDevices, deviceFrom),
                          .traits = traitsFrom(object),
                          .ranges = rangesFrom(object),
                          .inventory = readInventory(field<json>(object, "inventory")),
                          .log = field<std::string>(object, "log"),
                          .abridged = field<bool>(object, "abridged"),
                          .gpus = gpuTagsFrom(object)};
  if (object.contains("fingerprints")) document.fingerprints = fingerprintsFrom(object["fingerprints"]);
  require(isWord(document.reason) || (verdict == Verdict::Passed && document.reason.empty()),
          "'reason' is not one word of at most 63 letters and digits");
  return document;
}

void addRanges(ResultDocument& document, const std::vector<std::string>& measurements) {
  for (const auto& name : measurements) {
    std::vector<std::pair<double, std::string>> figures;
    std::vector<double> values;
    for (const auto& device : document.devices) {
      const auto found = device.measurements.find(name);
      if (found == device.measurements.end() || !std::isfinite(found->second)) continue;
      figures.emplace_back(found->second, labelOf(device));
      values.push_back(found->second);
    }
    if (figures.empty()) continue;
    const auto [lowest, highest] = std::ranges::minmax(figures);
    document.ranges[name] = {lowest.second,
                             significant(lowest.first),
                             highest.second,
                             significant(highest.first),
                             significant(medianOf(values)),
                             static_cast<int>(figures.size())};
  }
}

bool isGpu(std::string_view uuid) { return uuid.starts_with("GPU-"); }

std::string gpuTag(std::string uuid) {
  std::ranges::transform(uuid, uuid.begin(), [](unsigned char c) { return std::tolower(c); });
  return shortDigest(uuid);
}

std::vector<std::string> gpuTagsOf(const ResultDocument& document) {
  if (document.devices.empty()) return document.gpus;
  std::vector<std::string> tags;
  for (const auto& device : document.devices) {
    if (isGpu(device.uuid) && tags.size() < kMaxGpuTags) tags.push_back(gpuTag(device.uuid));
  }
  return tags;
}

std::string_view unitOf(std::string_view measurement) {
  if (measurement.starts_with("gflops")) return "GFLOPS";
  if (measurement.starts_with("gops")) return "GOPS";
  if (measurement.starts_with("bandwidth")) return "GB/s";
  if (measurement.ends_with("Percent")) return "%";
  if (measurement.ends_with("Watts")) return "W";
  if (measurement.ends_with("Celsius")) return "°C";
  if (measurement.ends_with("Mhz")) return "MHz";
  if (measurement.ends_with("Us")) return "µs";
  if (measurement.ends_with("Ns")) return "ns";
  if (measurement == "seconds") return "s";
  if (measurement == "stepTimeMs" || measurement == "computeTimeMs") return "ms";
  if (measurement == "samplesPerSecond") return "samples/s";
  return {};
}

}  // namespace burnin
