#include "core/api/evidence_json.hpp"

#include <set>

#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

using nlohmann::json;
using List = std::vector<json>;

// The rest of 100 kB is for the metadata, the spec, and what later writes say of the node's progress.
constexpr size_t kStatusBytes = 88'000;
constexpr size_t kRunsBytes = 28'000;
constexpr size_t kFindingsBytes = 24'000;
constexpr size_t kMaxFindings = 32;
constexpr size_t kFindingMessageBytes = 1000;
constexpr size_t kMaxIdentities = 64;
constexpr size_t kMaxNodeMeasurements = 256;
constexpr size_t kMaxDevicesInStep = 32;
constexpr size_t kPairsBytes = 24'000;
constexpr size_t kOutputsBytes = 20'000;

/// As an item of a list, and as the API server writes it: it spells each of <, > and & in six bytes.
size_t bytesOf(const json& value) {
  const auto text = toLine(value);
  const auto escaped = std::ranges::count_if(text, [](char c) { return c == '<' || c == '>' || c == '&'; });
  return text.size() + 5 * static_cast<size_t>(escaped) + 1;
}

class Room {
 public:
  explicit Room(size_t bytes) : left_(bytes) {}

  bool take(const json& value) {
    const auto bytes = bytesOf(value);
    if (bytes > left_) return false;
    left_ -= bytes;
    return true;
  }

  size_t left() const { return left_; }

 private:
  size_t left_;
};

/// Every run keeps its verdict and reason. The first that did not pass explains the node's, so it keeps more.
void abridgeRuns(json& runs) {
  auto bytes = bytesOf(runs);
  const auto passed = [](const json& run) { return run.at("verdict") == "Passed"; };
  const auto telling = std::find_if_not(runs.begin(), runs.end(), passed);
  for (const bool ofPassed : {true, false}) {
    for (auto run = runs.begin(); run != runs.end() && bytes > kRunsBytes; ++run) {
      if (passed(*run) != ofPassed) continue;
      bytes -= bytesOf(*run);
      // A review that is under way needs the samples.
      if (!run->contains("review")) run->erase("samples");
      const auto erased =
          run->erase("partners") + run->erase("parameters") + (run == telling ? 0 : run->erase("message"));
      if (erased > 0) (*run)["abridged"] = true;
      bytes += bytesOf(*run);
    }
  }
}

Severity severityOf(const json& finding) {
  return member(finding, "severity") == "Warn" ? Severity::Warn : Severity::Fail;
}

json toJson(const Finding& finding, const NewEvidence& source) {
  json object{{"device", finding.device},
              {"reason", finding.reason},
              {"message", head(finding.message, kFindingMessageBytes)},
              {"severity", finding.severity == Severity::Warn ? "Warn" : "Fail"},
              {"test", source.test},
              {"groupSize", source.groupSize}};
  if (!finding.details.empty()) object["details"] = finding.details;
  return object;
}

bool isOfStep(const json& entry, const NewEvidence& source) {
  return member(entry, "test") == source.test && member(entry, "groupSize") == source.groupSize;
}

/// A finding replaces an earlier one of its step, device and reason, such as its short form in a summary.
/// Failures come first, and each device's first finding before any device's second.
List mergeFindings(const json& stored, const std::vector<NewEvidence>& news) {
  auto findings = field<List>(stored, "findings");
  for (const auto& source : news) {
    std::set<std::pair<std::string, std::string>> told;
    for (const auto& finding : source.findings) told.emplace(finding.device, finding.reason);
    std::erase_if(findings, [&](const json& old) {
      const auto reason = field<std::string>(old, "reason");
      return isOfStep(old, source) &&
             (told.contains({field<std::string>(old, "device"), reason}) ||
              (source.clearsLimits && member(old, "details").contains("measurement")));
    });
    for (const auto& finding : source.findings) findings.push_back(toJson(finding, source));
  }
  std::map<std::pair<Severity, std::string>, int> seen;
  std::multimap<std::pair<Severity, int>, json> ranked;
  for (auto& finding : findings) {
    const auto severity = severityOf(finding);
    const int turn = seen[{severity, field<std::string>(finding, "device")}]++;
    ranked.emplace(std::pair{severity, turn}, std::move(finding));
  }
  findings.clear();
  for (auto& [rank, finding] : ranked) findings.push_back(std::move(finding));
  return findings;
}

/// Stops at the first that does not fit, so that a warning never stays in place of a failure.
List findingsThatFit(List findings, Room room) {
  List kept;
  for (auto& finding : findings) {
    if (kept.size() == kMaxFindings) break;
    if (!room.take(finding) && !(kept.empty() && finding.erase("details") > 0 && room.take(finding))) break;
    kept.push_back(std::move(finding));
  }
  return kept;
}

/// Orders devices: those with a failure, those with a warning, and then the others.
class Suspicion {
 public:
  explicit Suspicion(const List& findings) {
    for (const auto& finding : findings)
      worst_.emplace(field<std::string>(finding, "device"), severityOf(finding));
  }

  int rankOf(const std::string& device) const {
    const auto found = worst_.find(device);
    if (found == worst_.end()) return 2;
    return found->second == Severity::Fail ? 0 : 1;
  }

 private:
  std::map<std::string, Severity> worst_;
};

/// What one device measured in one step.
struct Figures {
  std::pair<std::string, int> step;
  std::string device;
  std::map<std::string, double> values;
  bool kept = false;
};

std::vector<Figures> mergeFigures(const json& stored, const std::vector<NewEvidence>& news) {
  std::vector<Figures> all;
  for (const auto& entry : member(stored, "measurements")) {
    if (!entry.contains("device")) continue;
    const std::pair step{field<std::string>(entry, "test"), field<int>(entry, "groupSize")};
    const auto device = field<std::string>(entry, "device");
    if (all.empty() || all.back().step != step || all.back().device != device) all.push_back({step, device});
    all.back().values[field<std::string>(entry, "name")] = field<double>(entry, "value");
  }
  for (const auto& source : news) {
    if (source.devices.empty()) continue;
    const std::pair step{source.test, source.groupSize};
    std::erase_if(all, [&](const Figures& figures) { return figures.step == step; });
    for (const auto& device : source.devices) {
      if (!device.measurements.empty()) all.push_back({step, device.name, device.measurements});
    }
  }
  return all;
}

/// The faulty first, and then the slowest: by a device's worst speed as a share of the step's best.
void rankWithinStep(std::vector<Figures*>& devices, const Suspicion& suspicion) {
  std::map<std::string_view, double> best;
  for (const auto* device : devices) {
    for (const auto& [name, value] : device->values) best[name] = std::max(best[name], value);
  }
  std::map<const Figures*, std::pair<int, double>> ranks;
  for (const auto* device : devices) {
    double share = 1;
    for (const auto& [name, value] : device->values) {
      if (isSpeed(name) && best[name] > 0) share = std::min(share, value / best[name]);
    }
    ranks[device] = {suspicion.rankOf(device->device), share};
  }
  std::ranges::stable_sort(devices, {}, [&](const Figures* device) { return ranks.at(device); });
}

/// The steps take turns, so that a long test does not push out the others.
std::vector<Figures*> mostTellingFirst(std::vector<Figures>& all, const Suspicion& suspicion) {
  std::map<std::pair<std::string, int>, std::vector<Figures*>> byStep;
  for (auto& figures : all) byStep[figures.step].push_back(&figures);
  std::multimap<std::pair<int, size_t>, Figures*> ranked;
  for (auto& [step, devices] : byStep) {
    rankWithinStep(devices, suspicion);
    for (size_t turn = 0; turn < std::min(devices.size(), kMaxDevicesInStep); ++turn) {
      ranked.emplace(std::pair{suspicion.rankOf(devices[turn]->device), turn}, devices[turn]);
    }
  }
  std::vector<Figures*> order;
  for (const auto& [rank, figures] : ranked) order.push_back(figures);
  return order;
}

json toJson(const Measurement& measurement) {
  json object{{"name", measurement.name},
              {"value", measurement.value},
              {"test", measurement.test},
              {"groupSize", measurement.groupSize}};
  if (const auto unit = unitOf(measurement.name); !unit.empty()) object["unit"] = unit;
  return object;
}

List entriesOf(const Figures& figures) {
  List entries;
  for (const auto& [name, value] : figures.values) {
    entries.push_back(toJson(Measurement{name, value, figures.step.first, figures.step.second}));
    entries.back()["device"] = figures.device;
  }
  return entries;
}

/// Later tests fill in what earlier ones did not know, unless the name has passed to another device.
void identify(json& identity, const DeviceReport& device) {
  if (!device.uuid.empty() && field(identity, "uuid", device.uuid) != device.uuid) identity = json::object();
  identity["name"] = device.name;
  for (const auto& [name, value] : {std::pair{"model", &device.model},
                                    {"uuid", &device.uuid},
                                    {"serial", &device.serial},
                                    {"pciAddress", &device.pciAddress}}) {
    if (!value->empty()) identity[name] = *value;
  }
}

List mergeIdentities(const json& stored, const std::vector<NewEvidence>& news, const Suspicion& suspicion) {
  auto identities = field<List>(stored, "devices");
  std::map<std::string, size_t> positions;
  for (size_t i = 0; i < identities.size(); ++i) positions[field<std::string>(identities[i], "name")] = i;
  for (const auto& source : news) {
    for (const auto& device : source.devices) {
      const auto position = positions.try_emplace(device.name, identities.size()).first->second;
      if (position == identities.size()) identities.emplace_back();
      identify(identities[position], device);
    }
  }
  std::erase_if(identities, [](const json& identity) { return identity.size() == 1; });
  // Hundreds of CPUs must not push out a GPU.
  std::ranges::stable_sort(identities, {}, [&](const json& identity) {
    return std::pair{suspicion.rankOf(field<std::string>(identity, "name")), !identity.contains("uuid")};
  });
  return identities;
}

List firstThatFit(List entries, size_t most, Room& room) {
  size_t count = 0;
  while (count < std::min(entries.size(), most) && room.take(entries[count])) ++count;
  entries.resize(count);
  return entries;
}

/// Each partner's latest figure. Once the room is used, no new partner is added.
json mergePairs(const json& stored, const std::vector<NewEvidence>& news) {
  auto pairs = member(stored, "pairs");
  for (const auto& source : news) {
    if (!source.ofPair) continue;
    auto entry = std::find_if(pairs.begin(), pairs.end(),
                              [&](const json& known) { return known.at("test") == source.test; });
    if (bytesOf(pairs) > kPairsBytes &&
        (entry == pairs.end() || !entry->at("values").contains(source.partner)))
      continue;
    if (entry == pairs.end()) {
      const auto& name = source.ofPair->name;
      pairs.push_back({{"test", source.test}, {"measurement", name}, {"unit", unitOf(name)}});
      entry = std::prev(pairs.end());
    }
    (*entry)["values"][source.partner] = source.ofPair->value;
  }
  return pairs;
}

/// Each test's last, alone and in a group, the newest first.
List mergeOutputs(const json& stored, const std::vector<NewEvidence>& news) {
  auto outputs = field<List>(stored, "outputs");
  for (const auto& source : news) {
    if (source.output.empty()) continue;
    std::erase_if(outputs, [&](const json& old) {
      return member(old, "test") == source.test && (member(old, "groupSize") == 1) == (source.groupSize == 1);
    });
    outputs.insert(outputs.begin(),
                   json{{"test", source.test}, {"groupSize", source.groupSize}, {"text", source.output}});
  }
  return outputs;
}

/// The longest give way, so that every test keeps its end.
List outputsThatFit(List outputs, size_t bytes) {
  const auto textOf = [](const json& output) -> const auto& {
    return output.at("text").get_ref<const std::string&>();
  };
  while (!outputs.empty() && bytesOf(outputs) > bytes) {
    const auto longest =
        std::ranges::max_element(outputs, {}, [&](const json& each) { return textOf(each).size(); });
    (*longest)["text"] = tail(textOf(*longest), textOf(*longest).size() * 3 / 4);
    if (textOf(*longest).empty()) outputs.erase(longest);
  }
  return outputs;
}

void put(json& patch, const json& stored, const char* name, List kept, size_t offered) {
  const auto omitted = storedCountField<size_t>(member(stored, "omitted"), name) + offered - kept.size();
  if (omitted > 0) patch["omitted"][name] = omitted;
  patch[name] = kept.empty() ? json() : json(std::move(kept));
}

}  // namespace

void addEvidence(json& patch, const ResultStatus& status, const json& stored) {
  abridgeRuns(patch["runs"]);
  patch["pairs"] = mergePairs(stored, status.newEvidence);
  Room room{kStatusBytes};
  room.take(patch);
  if (!patch.contains("logExcerpt")) room.take(member(stored, "logExcerpt"));

  const auto findings = mergeFindings(stored, status.newEvidence);
  auto keptFindings = findingsThatFit(findings, Room{std::min(room.left(), kFindingsBytes)});
  for (const auto& finding : keptFindings) room.take(finding);
  put(patch, stored, "findings", std::move(keptFindings), findings.size());

  const Suspicion suspicion{findings};
  const auto identities = mergeIdentities(stored, status.newEvidence, suspicion);
  put(patch, stored, "devices", firstThatFit(identities, kMaxIdentities, room), identities.size());

  List measurements;
  for (const auto& measurement : status.measurements.unpack()) measurements.push_back(toJson(measurement));
  auto offered = measurements.size();
  measurements = firstThatFit(std::move(measurements), kMaxNodeMeasurements, room);
  auto outputs =
      outputsThatFit(mergeOutputs(stored, status.newEvidence), std::min(room.left() / 2, kOutputsBytes));
  room.take(outputs);
  patch["outputs"] = outputs.empty() ? json() : json(std::move(outputs));
  auto byDevice = mergeFigures(stored, status.newEvidence);
  for (auto* figures : mostTellingFirst(byDevice, suspicion)) {
    figures->kept = room.take(entriesOf(*figures));
    if (!figures->kept) break;
  }
  for (const auto& figures : byDevice) {
    offered += figures.values.size();
    if (figures.kept) std::ranges::move(entriesOf(figures), std::back_inserter(measurements));
  }
  put(patch, stored, "measurements", std::move(measurements), offered);
}

}  // namespace burnin
