#include "core/api/result_document.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <cctype>
#include <stdexcept>

#include "core/api/text.hpp"

namespace burnin {
namespace {

using nlohmann::json;

constexpr int kSchema = 1;
constexpr size_t kMaxDocumentBytes = size_t{1} << 20U;
constexpr int kMaxNesting = 16;
constexpr size_t kMaxMeasurements = 32;
constexpr size_t kMaxWordLength = 63;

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

json parseObject(std::string_view text) {
  require(text.size() <= kMaxDocumentBytes, "it is larger than the limit of 1 MiB");
  const auto limitNesting = [](int depth, json::parse_event_t /*event*/, json& /*value*/) {
    require(depth <= kMaxNesting, "it is nested deeper than the limit of 16");
    return true;
  };
  auto object = json::parse(text, limitNesting, false);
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
  return {field<std::string>(object, "device"), field<std::string>(object, "reason"),
          field<std::string>(object, "message"),
          field<std::string>(object, "severity") == "Warn" ? Severity::Warn : Severity::Fail,
          field<std::map<std::string, std::string>>(object, "details")};
}

constexpr std::array<std::pair<const char*, std::string DeviceReport::*>, 5> kDeviceFields{
    {{"name", &DeviceReport::name},
     {"model", &DeviceReport::model},
     {"uuid", &DeviceReport::uuid},
     {"serial", &DeviceReport::serial},
     {"pciAddress", &DeviceReport::pciAddress}}};

json toJson(const DeviceReport& device) {
  json object{{"measurements", device.measurements}};
  for (const auto& [name, member] : kDeviceFields) {
    if (!(device.*member).empty()) object[name] = device.*member;
  }
  return object;
}

DeviceReport deviceFrom(const json& object) {
  DeviceReport device{.measurements = field<std::map<std::string, double>>(object, "measurements")};
  for (const auto& [name, member] : kDeviceFields) device.*member = field<std::string>(object, name);
  return device;
}

json toJson(const Fingerprints& fingerprints) {
  return {{"key", fingerprints.key}, {"byStep", fingerprints.byStep}};
}

Fingerprints fingerprintsFrom(const json& object) {
  return {field<std::string>(object, "key"), field<std::map<uint64_t, std::string>>(object, "byStep")};
}

}  // namespace

std::string formatDocument(const ResultDocument& document) {
  json object{{"schema", kSchema},
              {"verdict", nameOf(document.verdict)},
              {"reason", document.reason},
              {"measurements", document.measurements}};
  if (!document.message.empty()) object["message"] = document.message;
  if (!document.parameters.empty()) object["parameters"] = document.parameters;
  for (const auto& finding : document.findings) object["findings"].push_back(toJson(finding));
  for (const auto& device : document.devices) object["devices"].push_back(toJson(device));
  if (document.fingerprints) object["fingerprints"] = toJson(*document.fingerprints);
  if (!document.log.empty()) object["log"] = document.log;
  return toLine(object);
}

std::string formatSummary(ResultDocument document) {
  for (;;) {
    auto line = formatDocument(document);
    if (line.size() <= kSummaryBytes) return line;
    if (!document.devices.empty()) {
      document.devices.clear();
    } else if (!document.log.empty()) {
      document.log = tail(document.log, document.log.size() * 3 / 4);
    } else if (document.findings.size() > 1) {
      document.findings.resize(document.findings.size() / 2);
    } else if (!document.message.empty()) {
      document.message = head(document.message, document.message.size() / 2);
    } else {
      return formatDocument(
          {.verdict = document.verdict, .reason = document.reason, .measurements = document.measurements});
    }
  }
}

ResultDocument parseDocument(std::string_view text) {
  const auto object = parseObject(text);
  require(field<json>(object, "schema") == kSchema, "'schema' is not 1");
  const auto verdict = verdictNamed(field<std::string>(object, "verdict"));
  require(verdict && verdict != Verdict::Untested, "'verdict' is not Passed, Failed or Inconclusive");

  ResultDocument document{.verdict = *verdict,
                          .reason = field<std::string>(object, "reason"),
                          .message = field<std::string>(object, "message"),
                          .measurements = field<std::map<std::string, double>>(object, "measurements"),
                          .parameters = field<std::map<std::string, std::string>>(object, "parameters"),
                          .log = field<std::string>(object, "log")};
  for (const auto& finding : field<std::vector<json>>(object, "findings")) {
    document.findings.push_back(findingFrom(finding));
  }
  for (const auto& device : field<std::vector<json>>(object, "devices")) {
    document.devices.push_back(deviceFrom(device));
  }
  if (object.contains("fingerprints")) document.fingerprints = fingerprintsFrom(object["fingerprints"]);
  require(isWord(document.reason) || (verdict == Verdict::Passed && document.reason.empty()),
          "'reason' is not one word of at most 63 letters and digits");
  require(document.measurements.size() <= kMaxMeasurements, "it has more than 32 measurements");
  for (const auto& [name, value] : document.measurements) {
    require(isWord(name), "a measurement's name is not one word of at most 63 letters and digits");
  }
  return document;
}

std::string_view unitOf(std::string_view measurement) {
  if (measurement.starts_with("gflops")) return "GFLOPS";
  if (measurement.starts_with("gops")) return "GOPS";
  if (measurement.starts_with("bandwidth")) return "GB/s";
  if (measurement.ends_with("Percent")) return "%";
  if (measurement.ends_with("Watts")) return "W";
  if (measurement.ends_with("Celsius")) return "°C";
  if (measurement.ends_with("Mhz")) return "MHz";
  if (measurement == "seconds") return "s";
  return {};
}

}  // namespace burnin
