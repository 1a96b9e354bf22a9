#include "core/fleet/record_json.hpp"

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/api/status_codec.hpp"
#include "core/api/text.hpp"
#include "core/fleet/chronicle.hpp"

namespace burnin {
namespace codec {

template <>
struct Fields<BadDevice> {
  static void list(const auto& field, auto& device) {
    field("uuid", device.uuid);
    field("serial", device.serial);
    field("nodeUID", device.nodeUid);
    field("reason", device.reason);
    field("time", device.time);
    field("corrupts", device.corrupts);
    field("released", device.released);
  }
};

template <>
struct Fields<Quarantine> {
  static void list(const auto& field, auto& quarantine) {
    field("time", quarantine.time);
    field("campaign", quarantine.campaign);
    field("resultUID", quarantine.resultUid);
    Fields<Cause>::list(field, quarantine.cause);
    field("drill", quarantine.drill);
    field("needsReplacement", quarantine.needsReplacement);
    field("blamed", quarantine.blamed);
    field("graverReason", quarantine.graverReason);
    field("schedule", quarantine.schedule);
    field("test", quarantine.test);
  }
};

template <>
struct Fields<PastSpeed> {
  static void list(const auto& field, auto& speed) {
    field("key", speed.key);
    field("software", speed.software);
    field("powerLimit", speed.powerLimit);
    field("value", speed.value);
    field("time", speed.time);
  }
};

template <>
struct Fields<Doubt> {
  static void list(const auto& field, auto& doubt) {
    field("reason", doubt.reason);
    field("test", doubt.test);
    field("count", doubt.count);
    field("since", doubt.since);
  }
};

template <>
struct Fields<Machine> {
  static void list(const auto& field, auto& machine) {
    field("bootID", machine.bootId);
    field("driver", machine.driver);
    field("inspected", machine.inspected);
    field("rebooted", machine.rebooted);
    field("driverChanged", machine.driverChanged);
    field("devicesChanged", machine.devicesChanged);
    field("resource", machine.resource);
    field("deviceCount", machine.deviceCount);
  }
};

template <>
struct Fields<PastInventory> {
  static void list(const auto& field, auto& inventory) {
    field("parts", inventory.parts);
    field("model", inventory.model);
    field("resultUID", inventory.resultUid);
  }
};

template <>
struct Fields<Check> {
  static void list(const auto& field, auto& check) {
    field("schedule", check.schedule);
    field("attempted", check.attempted);
    field("tested", check.tested);
    field("setback", check.setback);
  }
};

template <>
struct Fields<NodeRecord> {
  static void list(const auto& field, auto& record) {
    field("verdict", record.verdict);
    Fields<Cause>::list(field, record.cause);
    field("lastTestTime", record.lastTest);
    field("goneSince", record.goneSince);
    field.always("offences", record.offences);
    field("quarantine", record.quarantine);
    field("doubt", record.doubt);
    field("repairTime", record.repaired);
    field("baselines", record.speeds);
    field("badDevices", record.badDevices);
    field.always("machine", record.machine);
    field("inventory", record.inventory);
    field("checks", record.checks);
    field("passedTests", record.passedTests);
    field("recorded", record.recorded);
    field("recordings", record.recordings);
  }
};

template <>
struct Fields<HistoryEntry> {
  static void list(const auto& field, auto& entry) {
    field("time", entry.time);
    field("event", entry.event);
    Fields<Cause>::list(field, entry.cause);
    field("campaign", entry.campaign);
    field("resultUID", entry.resultUid);
    field("secondsUnderLoad", entry.underLoad);
  }
};

template <>
struct Fields<Figure> {
  static void list(const auto& field, auto& figure) {
    field("name", figure.name);
    field("test", figure.test);
    field("settings", figure.settings);
    field("unit", figure.unit);
    field("first", figure.first);
    field("latest", figure.latest);
    field.always("driftPercent", figure.driftPercent);
  }
};

template <>
struct Fields<DeviceHistory> {
  static void list(const auto& field, auto& device) {
    field("name", device.name);
    field("model", device.model);
    field("uuid", device.uuid);
    field("serial", device.serial);
    field("pciAddress", device.pciAddress);
    field("firstSeen", device.firstSeen);
    field("removed", device.removed);
    field("offences", device.offences);
    field("history", device.history);
    field("figures", device.figures);
  }
};

template <>
struct Fields<WholeRecord> {
  static void list(const auto& field, auto& record) {
    field("history", record.history);
    field("figures", record.figures);
    field("devices", record.devices);
  }
};

}  // namespace codec
namespace {

using nlohmann::json;

// With the longest history, a record stays under 100 kB.
constexpr size_t kEvidenceBytes = 32'000;
constexpr size_t kMostGpus = 32;

/// The findings and the log always fit.
json evidenceOf(const json& status) {
  auto evidence = json::object();
  for (const auto* name : {"findings", "logExcerpt"}) {
    if (status.contains(name)) evidence[name] = status.at(name);
  }
  auto bytes = toLine(evidence).size();
  for (const auto* name : {"differences", "devices", "inventory", "runs", "measurements"}) {
    auto entries = field<std::vector<json>>(status, name);
    std::ranges::stable_partition(entries,
                                  [](const json& entry) { return member(entry, "verdict") == "Failed"; });
    for (auto& entry : entries) {
      bytes += toLine(entry).size();
      if (bytes <= kEvidenceBytes) evidence[name].push_back(std::move(entry));
    }
  }
  return evidence;
}

void noteFaults(ResultFacts& facts, const std::vector<StoredFinding>& findings) {
  facts.corrupted = reasons::isCorruption(facts.cause.reason);
  for (const auto& [finding, test, groupSize] : findings) {
    if (finding.severity == Severity::Warn) continue;
    facts.corrupted = facts.corrupted || reasons::isCorruption(finding.reason);
    auto uuid = finding.details.contains("uuid") ? finding.details.at("uuid") : "";
    const auto named = std::ranges::find(facts.gpus, finding.device, &DeviceReport::name);
    if (named != facts.gpus.end() && !isGpu(uuid)) uuid = named->uuid;
    if (isGpu(uuid) && !reasons::isCorruption(facts.faults[uuid])) facts.faults[uuid] = finding.reason;
  }
}

ResultFacts readFacts(const json& result) {
  const auto& status = member(result, "status");
  ResultFacts facts{.campaign = field<std::string>(member(result, "spec"), "campaign"),
                    .verdict = verdictField(status).value_or(Verdict::Untested),
                    .cause = causeFields(status),
                    .drill = field<bool>(status, "drill"),
                    .underLoad = std::chrono::seconds{storedCountField<int64_t>(status, "secondsUnderLoad")},
                    .bootId = field<std::string>(status, "bootID"),
                    .expectedDevices = field<int>(member(result, "spec"), "expectedDevices")};
  auto evidence = readEvidence(status);
  for (auto& device : evidence.devices) {
    if (isGpu(device.uuid) && facts.gpus.size() < kMostGpus) facts.gpus.push_back(std::move(device));
  }
  for (auto& measurement : evidence.measurements) {
    if (measurement.groupSize == 1 && isSpeed(measurement.name))
      facts.speeds.push_back(std::move(measurement));
  }
  if (facts.verdict != Verdict::Failed) return facts;
  noteFaults(facts, evidence.findings);
  facts.evidence = toLine(evidenceOf(status));
  return facts;
}

}  // namespace

NodeRecord readRecord(Meta meta, const json& object) {
  NodeRecord record{std::move(meta), field<std::string>(member(object, "spec"), "nodeUID")};
  const auto& status = member(object, "status");
  codec::Fields<NodeRecord>::list(codec::Reader{status}, record);
  if (const auto& spec = member(member(status, "quarantine"), "retestSpec"); spec.contains("tests")) {
    auto quarantine = *record.quarantine;
    quarantine.retestSpec = spec.dump();
    record.quarantine = std::make_shared<const Quarantine>(std::move(quarantine));
  }
  return record;
}

json updatedRecord(const json& stored, const UpdateRecord& update, const json& result) {
  WholeRecord record{readRecord({}, stored)};
  codec::Fields<WholeRecord>::list(codec::Reader{member(stored, "status")}, record);
  const auto& evidence = member(member(member(stored, "status"), "quarantine"), "evidence");
  if (!evidence.is_null()) record.evidence = toLine(evidence);
  chronicle(record, update, readFacts(result));

  auto status = json::object();
  codec::Fields<NodeRecord>::list(codec::Writer{status, true}, record.standing);
  codec::Fields<WholeRecord>::list(codec::Writer{status, true}, record);
  if (const auto& quarantine = record.standing.quarantine) {
    if (!quarantine->retestSpec.empty())
      status["quarantine"]["retestSpec"] = json::parse(quarantine->retestSpec);
    if (!record.evidence.empty()) status["quarantine"]["evidence"] = json::parse(record.evidence);
  }
  auto metadata = field<json>(stored, "metadata", {{"name", update.node}});
  metadata.erase("managedFields");
  return {{"apiVersion", names::kApiVersion},
          {"kind", "BurnInNode"},
          {"metadata", metadata},
          {"spec", {{"nodeUID", record.standing.nodeUid}}},
          {"status", status}};
}

}  // namespace burnin
