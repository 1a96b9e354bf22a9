#include "kube/decode.hpp"

#include <nlohmann/json.hpp>

#include <charconv>
#include <climits>
#include <cmath>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/api/result_json.hpp"
#include "core/campaign/model/platforms.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/fleet/record_json.hpp"
#include "core/spec/campaign_reader.hpp"
#include "core/spec/schedule_reader.hpp"
#include "kube/document.hpp"

namespace burnin::kube {
namespace {

bool isExtendedResource(std::string_view name) { return name.find('/') != std::string_view::npos; }

/// The API server writes a whole number as "8", "1k" or "512Gi", and a fraction as "1500m".
double amountOf(const Element& quantity) {
  constexpr std::string_view kPrefixes = "KMGTPE";
  const auto text = quantity.view();
  double amount = 0;
  const std::string_view suffix{std::from_chars(text.begin(), text.end(), amount).ptr, text.end()};
  if (suffix.empty()) return amount;
  if (suffix == "m") return amount / 1000;
  const auto power = kPrefixes.find(suffix == "k" ? 'K' : suffix.front()) + 1;
  return amount * std::pow(suffix.ends_with('i') ? 1024 : 1000, power);
}

int saturated(double amount) { return amount > 0 ? static_cast<int>(std::min<double>(amount, INT_MAX)) : 0; }

int countOf(const Element& quantity) { return saturated(amountOf(quantity)); }

std::optional<Time> timeOf(const Element& time) {
  return time.view().empty() ? std::nullopt : std::optional{parseTime(time.view())};
}

/// Users write parts of a spec freely. One that cannot be copied is left out, and `problem` says why.
nlohmann::json withUsersSpec(const Element& object, std::string& problem) {
  nlohmann::json parts{{"status", object["status"].copy()}};
  for (const auto* name : {"generation", "finalizers", "labels"})
    parts["metadata"][name] = object["metadata"][name].copy();
  try {
    parts["spec"] = object["spec"].copy();
  } catch (const std::length_error& error) {
    problem = error.what();
  }
  return parts;
}

Cause causeOf(const Element& object) { return {object["reason"].text(), object["message"].text()}; }

Element conditionOf(const Element& object, std::string_view type) {
  Element found;
  object["status"]["conditions"].forEachItem([&](const Element& condition) {
    if (condition["type"].view() == type) found = condition;
  });
  return found;
}

/// A claim that is made from a template has its name in the pod's status.
std::string claimNamed(const Element& object, const Element& entry) {
  auto name = entry["resourceClaimName"].text();
  object["status"]["resourceClaimStatuses"].forEachItem([&](const Element& made) {
    if (made["name"].view() == entry["name"].view()) name = made["resourceClaimName"].text();
  });
  return kDeviceClaim + object["metadata"]["namespace"].text() + "/" + name;
}

std::vector<std::string> devicesOf(const Element& object) {
  constexpr int kMostUnits = 64;
  const auto spec = object["spec"];
  std::vector<std::string> devices;
  for (const auto* list : {"initContainers", "containers"}) {
    spec[list].forEachItem([&](const Element& container) {
      container["resources"]["limits"].forEachField([&](std::string_view name, const Element& quantity) {
        // Of GPUs, one is as many as all.
        const int units = std::min(countOf(quantity), isGpuResource(name) ? 1 : kMostUnits);
        if (isExtendedResource(name))
          devices.insert(devices.end(), static_cast<size_t>(units), std::string{name});
      });
    });
  }
  spec["resourceClaims"].forEachItem(
      [&](const Element& entry) { devices.push_back(claimNamed(object, entry)); });
  return devices;
}

std::optional<Cause> containerTrouble(const Element& status, bool isInit) {
  const auto [reason, message] = causeOf(status["state"]["waiting"]);
  if (reason.find("Image") != std::string::npos || reason == "RegistryUnavailable") {
    return {{reasons::kImagePullFailed, "image " + status["image"].text() + " cannot be pulled: " + message}};
  }
  if (reason.ends_with("Error")) return {{reasons::kContainerNotStarted, reason + ": " + message}};
  const auto end = status["state"]["terminated"];
  if (isInit && end["exitCode"].integer() != 0) {
    return {{reasons::kContainerNotStarted,
             "init container " + status["name"].text() + " failed: " + end["message"].text()}};
  }
  return std::nullopt;
}

std::optional<Cause> troubleOf(const Element& object) {
  const auto status = object["status"];
  if (const auto [reason, message] = causeOf(status); !reason.empty()) {
    return {{reason == "Evicted" ? reasons::kEvicted : reasons::kPodFailed, reason + ": " + message}};
  }
  if (const auto scheduled = conditionOf(object, "PodScheduled"); scheduled["status"].view() == "False") {
    const bool isGated = scheduled["reason"].view() == "SchedulingGated";
    return {{isGated ? reasons::kQueued : reasons::kUnschedulable, scheduled["message"].text()}};
  }
  std::optional<Cause> trouble;
  for (const bool isInit : {true, false}) {
    status[isInit ? "initContainerStatuses" : "containerStatuses"].forEachItem([&](const Element& container) {
      if (!trouble) trouble = containerTrouble(container, isInit);
    });
  }
  return trouble;
}

/// Our container decides, not the phase: an admission webhook may have added one that never ends.
void decodeProgress(const Element& object, Pod& pod) {
  object["status"]["containerStatuses"].forEachItem([&](const Element& container) {
    if (container["name"].view() != names::kContainer) return;
    const auto end = container["state"]["terminated"];
    pod.image = container["imageID"].text();
    pod.started = container["state"]["running"] || end;
    if (!end) return;
    pod.finished = true;
    pod.exit = {static_cast<int>(end["exitCode"].integer()), end["reason"].text(), end["message"].text()};
  });
  pod.trouble = troubleOf(object);
}

}  // namespace

uint64_t parseVersion(std::string_view text) {
  uint64_t version = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), version);
  if (error != std::errc{} || end != text.end()) {
    throw std::runtime_error("resourceVersion '" + std::string{text} + "' is not a number");
  }
  return version;
}

Meta decodeMeta(const Element& object) {
  const auto metadata = object["metadata"];
  return {.name = metadata["name"].text(),
          .uid = metadata["uid"].text(),
          .version = parseVersion(metadata["resourceVersion"].view()),
          .created = timeOf(metadata["creationTimestamp"]).value_or(Time{}),
          .deleted = timeOf(metadata["deletionTimestamp"])};
}

Campaign decodeCampaign(const Element& object) {
  std::string problem;
  auto campaign = readCampaign(decodeMeta(object), withUsersSpec(object, problem));
  if (problem.empty()) return campaign;
  campaign.spec = nullptr;
  campaign.specError = problem;
  return campaign;
}

Result decodeResult(const Element& object) {
  nlohmann::json parts{{"spec", object["spec"].copy()}};
  // The evidence is most of the object, and is not read back.
  object["status"].forEachField([&](std::string_view name, const Element& value) {
    if (name == "measurements") {
      value.forEachItem([&](const Element& entry) {
        if (!entry["device"]) parts["status"]["measurements"].push_back(entry.copy());
      });
    } else if (name != "findings" && name != "devices" && name != "logExcerpt" && name != "pairs" &&
               name != "outputs") {
      parts["status"][std::string{name}] = value.copy();
    }
  });
  return readResult(decodeMeta(object), parts);
}

Node decodeNode(const Element& object) {
  const auto ready = conditionOf(object, "Ready");
  Node node{.meta = decodeMeta(object),
            .cpus = countOf(object["status"]["capacity"]["cpu"]),
            .memoryMebibytes = saturated(amountOf(object["status"]["capacity"]["memory"]) / (1 << 20)),
            .cordoned = object["spec"]["unschedulable"].isTrue(),
            .ready = !ready || ready["status"].view() == "True",
            .readyChanged = timeOf(ready["lastTransitionTime"]).value_or(Time{}),
            .bootId = object["status"]["nodeInfo"]["bootID"].text()};
  object["metadata"]["annotations"].forEachField(
      [&](std::string_view key, const Element& value) { node.annotate(key, value.view()); });
  Labels::Entries labels;
  object["metadata"]["labels"].forEachField(
      [&](std::string_view key, const Element& value) { labels.emplace_back(key, value.view()); });
  node.labels = Labels{std::move(labels)};
  object["spec"]["taints"].forEachItem([&](const Element& taint) {
    node.taints.push_back(Taint::stored(
        {taint["key"].text(), taint["value"].text(), taint["effect"].text(), taint["timeAdded"].text()}));
  });
  object["status"]["allocatable"].forEachField([&](std::string_view name, const Element& quantity) {
    if (const int pages = saturated(amountOf(quantity) / (1 << 20)); name == kHugePages && pages > 0)
      node.devices.push_back({kHugePages, pages, pages});
    if (!isExtendedResource(name)) return;
    node.devices.push_back(
        {std::string{name}, countOf(object["status"]["capacity"][name]), countOf(quantity)});
  });
  if (const auto ours = conditionOf(object, names::kNodeCondition)) {
    node.condition = {names::kNodeCondition, ours["status"].text(), causeOf(ours),
                      timeOf(ours["lastTransitionTime"]).value_or(Time{})};
  }
  return node;
}

Job decodeJob(const Element& object) {
  Job job{.meta = decodeMeta(object),
          .campaignUid = object["metadata"]["labels"][names::kCampaignUidLabel].text()};
  if (const auto failed = conditionOf(object, "Failed"); failed["status"].view() == "True") {
    job.failure = failed["reason"].text() + ": " + failed["message"].text();
  }
  job.suspended = object["spec"]["suspend"].isTrue() || object["spec"]["runPolicy"]["suspend"].isTrue();
  return job;
}

std::optional<GpuSlice> decodeSlice(const Element& object) {
  const auto spec = object["spec"];
  if (spec["driver"].view() != kGpuDriver || spec["nodeName"].view().empty()) return std::nullopt;
  GpuSlice slice{decodeMeta(object), spec["nodeName"].text(), spec["pool"]["generation"].integer()};
  spec["devices"].forEachItem([&](const Element& device) {
    const auto attribute = [&](const char* name) { return device["attributes"][name]["string"].view(); };
    // One that draws on counters is only made when it is claimed.
    if (attribute("type") == "mig" && !device["consumesCounters"]) ++slice.migDevices;
    if (attribute("type") != "gpu") return;
    bool isTainted = false;
    device["taints"].forEachItem(
        [&](const Element& taint) { isTainted = isTainted || taint["effect"].view() != "None"; });
    ++slice.gpus;
    slice.usable += isTainted ? 0 : 1;
    // As GPU Feature Discovery spells it.
    slice.product = attribute("productName");
    std::ranges::replace(slice.product, ' ', '-');
  });
  return slice;
}

DeviceClaim decodeClaim(const Element& object) {
  const auto allocation = object["status"]["allocation"];
  DeviceClaim claim{decodeMeta(object), !allocation};
  allocation["devices"]["results"].forEachItem([&](const Element& result) {
    if (result["driver"].view().starts_with("gpu.") && !result["adminAccess"].isTrue()) claim.usesGpus = true;
  });
  return claim;
}

Ledger decodeLedger(const Element& object) {
  Ledger ledger{decodeMeta(object)};
  object["data"].forEachField([&](std::string_view node, const Element& value) {
    // "CAMPAIGN-UID NODE-VERSION". An entry that somebody has garbled is dropped at the next write.
    const auto text = value.view();
    const auto uid = text.substr(0, text.find(' '));
    Slot slot{std::string{uid}};
    if (uid.size() < text.size())
      std::from_chars(text.begin() + uid.size() + 1, text.end(), slot.nodeVersion);
    if (slot.nodeVersion > 0) ledger.slots.emplace(node, std::move(slot));
  });
  return ledger;
}

NodeRecord decodeRecord(const Element& object) {
  nlohmann::json parts{{"spec", object["spec"].copy()}};
  object["status"].forEachField([&](std::string_view name, const Element& value) {
    if (name == "quarantine") {
      value.forEachField([&](std::string_view part, const Element& content) {
        if (part != "evidence") parts["status"]["quarantine"][std::string{part}] = content.copy();
      });
    } else if (name != "history" && name != "devices" && name != "figures") {
      parts["status"][std::string{name}] = value.copy();
    }
  });
  return readRecord(decodeMeta(object), parts);
}

Schedule decodeSchedule(const Element& object) {
  std::string problem;
  auto schedule = readSchedule(decodeMeta(object), withUsersSpec(object, problem));
  if (!problem.empty()) schedule.specError.message = "the spec cannot be read: " + problem;
  return schedule;
}

std::optional<DaemonSet> decodeGpuStack(const Element& object) {
  DaemonSet set{decodeMeta(object)};
  if (neighbourNamed(set.meta.name) == nullptr) return std::nullopt;
  set.meta.name = object["metadata"]["namespace"].text() + "/" + set.meta.name;
  object["spec"]["template"]["spec"]["tolerations"].forEachItem([&](const Element& toleration) {
    const bool takesAnyValue = toleration["operator"].view() == "Exists";
    set.tolerations.push_back({toleration["key"].text(),
                               takesAnyValue ? std::nullopt : std::optional{toleration["value"].text()},
                               toleration["effect"].text()});
  });
  return set;
}

std::optional<Pod> decodePod(const Element& object, std::string_view ourNamespace) {
  const auto metadata = object["metadata"];
  const auto labels = metadata["labels"];
  const auto phase = object["status"]["phase"].view();
  Pod pod{.node = object["spec"]["nodeName"].text(), .finished = phase == "Succeeded" || phase == "Failed"};
  if (metadata["namespace"].view() == ourNamespace) pod.run = labels[names::kRunLabel].text();

  if (pod.run.empty()) {
    pod.devices = devicesOf(object);
    if (pod.finished || pod.node.empty() || pod.devices.empty()) return std::nullopt;
    pod.meta = decodeMeta(object);
    pod.meta.name = metadata["namespace"].text() + "/" + pod.meta.name;
    return pod;
  }
  const auto index = metadata["annotations"]["batch.kubernetes.io/job-completion-index"];
  pod.meta = decodeMeta(object);
  pod.campaignUid = labels[names::kCampaignUidLabel].text();
  pod.leads = labels[names::kRoleLabel].view() != names::kNodeRole && (!index || index.view() == "0");
  decodeProgress(object, pod);
  return pod;
}

}  // namespace burnin::kube
