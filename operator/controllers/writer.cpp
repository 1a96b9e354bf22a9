#include "operator/controllers/writer.hpp"

#include <fmt/format.h>

#include "core/api/campaign_json.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"
#include "core/api/result_json.hpp"
#include "core/api/schedule_json.hpp"
#include "core/api/text.hpp"
#include "core/fleet/record_json.hpp"
#include "kube/clock.hpp"
#include "kube/log.hpp"
#include "kube/paths.hpp"
#include "workloads/manifests.hpp"

namespace burnin::controllers {
namespace {

using kube::ApiError;
using kube::Resource;
using nlohmann::json;
namespace paths = kube::paths;

constexpr size_t kEventNoteBytes = 1000;

std::string pathOf(const std::string& collection, const Meta& object) {
  return collection + "/" + object.name;
}

json toJson(const KeyChanges& changes) {
  auto object = json::object();
  for (const auto& [key, value] : changes) object[key] = value ? json(*value) : json();
  return object;
}

json toJson(const std::vector<Taint>& taints, bool prefixesOurs) {
  auto list = json::array();
  for (auto taint : taints) {
    taint.isPrefixed = taint.isPrefixed || (prefixesOurs && taint.isOurs());
    list.push_back({{"key", taint.storedKey()}, {"effect", taint.effect}});
    if (!taint.value.empty()) list.back()["value"] = taint.value;
    if (!taint.timeAdded.empty()) list.back()["timeAdded"] = taint.timeAdded;
  }
  return list;
}

}  // namespace

Writer::Writer(kube::Cluster& cluster, kube::Cache& cache, const workloads::Settings& settings,
               std::string instance, std::stop_token stop)
    : client_(cluster),
      cache_(&cache),
      settings_(&settings),
      instance_(std::move(instance)),
      stop_(std::move(stop)) {}

void Writer::perform(const Action& action) {
  std::visit([this](const auto& change) { write(change); }, action.change);
  for (const auto& event : action.events) emit(event);
}

uint64_t Writer::patch(Resource resource, const std::string& path, uint64_t version, json body,
                       const char* type) {
  body["metadata"]["resourceVersion"] = std::to_string(version);
  return cache_->written(resource, client_.send({"PATCH", path, toLine(body), type}, stop_));
}

void Writer::sendUnless(int harmlessStatus, const kube::Request& request) {
  try {
    client_.send(request, stop_);
  } catch (const ApiError& error) {
    if (error.status != harmlessStatus) throw;
  }
}

json Writer::fetch(Resource resource, const std::string& path, const Meta& seen) {
  try {
    const auto reply = client_.send({.path = path}, stop_);
    if (cache_->written(resource, reply) == seen.version) return json::parse(reply);
  } catch (const ApiError& error) {
    if (error.status != ApiError::kNotFound) throw;
  }
  throw ApiError(ApiError::kConflict, seen.name + " has changed since the decision");
}

void Writer::confirm(const Precondition& precondition) {
  const bool isNode = precondition.kind == Precondition::Kind::Node;
  const auto collection = isNode ? paths::kNodes : paths::workloads(WorkloadKind::Pod, settings_->ns);
  fetch(isNode ? Resource::Nodes : Resource::Pods, pathOf(collection, precondition.object),
        precondition.object);
}

void Writer::write(const SetFinalizers& change) {
  patch(Resource::Campaigns, pathOf(paths::kCampaigns, change.campaign), change.campaign.version,
        {{"metadata", {{"finalizers", change.finalizers}}}});
}

void Writer::write(const SetCampaignStatus& change) {
  patch(Resource::Campaigns, pathOf(paths::kCampaigns, change.campaign) + "/status", change.campaign.version,
        {{"status", statusPatch(change.status)}});
}

void Writer::confirmAbsent(const std::string& node) {
  try {
    cache_->written(Resource::Nodes, client_.send({.path = pathOf(paths::kNodes, {.name = node})}, stop_));
  } catch (const ApiError& error) {
    if (error.status == ApiError::kNotFound) return;
    throw;
  }
  throw ApiError(ApiError::kConflict, node + " has joined since the decision");
}

void Writer::write(const CreateResult& change) {
  // The watch of nodes may lag behind that of campaigns.
  if (change.spec.nodeUid.empty()) confirmAbsent(change.spec.node);
  cache_->written(Resource::Results,
                  client_.send({"POST", paths::kResults, resultManifest(change.spec).dump()}, stop_));
}

void Writer::write(const UpdateResults& change) {
  for (const auto& [result, status, precondition] : change.updates) {
    if (precondition) confirm(*precondition);
    const auto path = pathOf(paths::kResults, result) + "/status";
    // The cache holds no evidence. The patch's version makes sure that this is what it adds to.
    const auto stored =
        status.newEvidence.empty() ? json() : json::parse(client_.send({.path = path}, stop_));
    patch(Resource::Results, path, result.version,
          {{"status", statusPatch(status, member(stored, "status"))}});
  }
}

void Writer::write(const EditNode& change) {
  const auto path = pathOf(paths::kNodes, change.node);
  auto version = change.node.version;
  if (change.condition) {
    auto condition = burnin::toJson(*change.condition);
    condition["lastHeartbeatTime"] = formatTime(kube::now());
    // Only a strategic patch leaves the kubelet's conditions in place.
    version = patch(Resource::Nodes, path + "/status", version,
                    {{"status", {{"conditions", json::array({condition})}}}},
                    "application/strategic-merge-patch+json");
  }
  patch(Resource::Nodes, path, version,
        {{"metadata", {{"labels", toJson(change.labels)}, {"annotations", toJson(change.annotations)}}},
         {"spec", {{"taints", toJson(change.taints, settings_->prefixesTaints)}}}});
}

std::optional<std::string> Writer::createIfAbsent(const std::string& collection,
                                                  const std::string& manifest) {
  try {
    if (!manifest.empty()) return client_.send({"POST", collection, manifest}, stop_);
  } catch (const ApiError& error) {
    if (!error.alreadyExists) throw;
  }
  return std::nullopt;
}

void Writer::createCompanion(Resource resource, const std::string& collection, const std::string& manifest) {
  if (const auto made = createIfAbsent(collection, manifest)) cache_->written(resource, *made);
}

void Writer::write(const TryPods& change) {
  const auto& ns = settings_->ns;
  std::string answer;
  for (const auto& sample : change.samples) {
    try {
      client_.send({"POST", paths::workloads(WorkloadKind::Pod, ns) + "?dryRun=All",
                    workloads::samplePodOf(sample, *settings_)},
                   stop_);
    } catch (const ApiError& error) {
      // Any other refusal may pass, and shows when the run is due.
      const auto fix = workloads::fixForPodSecurity(error.what(), ns);
      if (fix.empty()) continue;
      answer = fmt::format(
          "namespace {} forbids what the pods of test {} need, such as locked memory for RDMA; {}", ns,
          sample.run.test, fix);
      break;
    }
  }
  cache_->podsTried(change.campaign.uid, std::move(answer));
}

void Writer::write(const DeleteCompanion& change) {
  const auto& ns = settings_->ns;
  const bool isService = change.kind == DeleteCompanion::Kind::Service;
  if (isService) sendUnless(ApiError::kNotFound, {"DELETE", pathOf(paths::secrets(ns), change.object)});
  sendUnless(ApiError::kNotFound,
             {"DELETE", pathOf(isService ? paths::services(ns) : paths::computeDomains(ns), change.object)});
  cache_->deleting(isService ? Resource::Services : Resource::ComputeDomains, change.object);
}

void Writer::write(const CreateWorkload& change) {
  const auto& ns = settings_->ns;
  const auto manifests = workloads::manifestsFor(change, *settings_);
  const auto collection = paths::workloads(change.run.kind, ns);
  // A job's controller would meet a refusal of its pods where we cannot read it.
  for (const auto& pod : manifests.samplePods) {
    client_.send({"POST", paths::workloads(WorkloadKind::Pod, ns) + "?dryRun=All", pod}, stop_);
  }
  // The workload comes last, so that while it exists nothing is missing.
  if (!manifests.service.empty() || !manifests.computeDomain.empty())
    client_.send({"POST", collection + "?dryRun=All", manifests.workload}, stop_);
  createIfAbsent(paths::claimTemplates(ns), manifests.claimTemplate);
  createCompanion(Resource::ComputeDomains, paths::computeDomains(ns), manifests.computeDomain);
  // Secrets are not watched, so each lives within the life of its Service.
  createCompanion(Resource::Services, paths::services(ns), manifests.service);
  createIfAbsent(paths::secrets(ns), manifests.secret);
  cache_->written(kube::resourceOf(change.run.kind),
                  client_.send({"POST", collection, manifests.workload}, stop_));
  log::debug("run started", {{"campaign", change.campaign.name}, {"run", change.run.name}});
}

void Writer::write(const DeleteWorkload& change) {
  const auto& ns = settings_->ns;
  json options{{"preconditions", {{"uid", change.object.uid}}}, {"propagationPolicy", "Background"}};
  if (change.force) options["gracePeriodSeconds"] = 0;
  sendUnless(ApiError::kNotFound,
             {"DELETE", pathOf(paths::workloads(change.kind, ns), change.object), options.dump()});
  cache_->deleting(kube::resourceOf(change.kind), change.object);
}

void Writer::write(const SetLedger& change) {
  json manifest{
      {"metadata", {{"name", names::kLedger}, {"labels", {{names::kManagedByLabel, names::kManager}}}}}};
  for (const auto& [node, slot] : change.slots)
    manifest["data"][node] = slot.campaignUid + " " + std::to_string(slot.nodeVersion);
  kube::Request request{"POST", paths::configMaps(settings_->ns)};
  if (change.ledger) {
    manifest["metadata"]["resourceVersion"] = std::to_string(change.ledger->version);
    request = {"PUT", pathOf(request.path, *change.ledger)};
  }
  request.body = manifest.dump();
  cache_->written(Resource::Ledgers, client_.send(request, stop_));
}

void Writer::write(const FleetChange& change) {
  std::visit([this](const auto& inner) { write(inner); }, change);
}

void Writer::write(const CreateCampaign& change) {
  json metadata{{"name", change.name}, {"labels", {{names::kTriggerLabel, change.trigger}}}};
  if (const auto& owner = change.schedule) {
    metadata["labels"][names::kScheduleLabel] = owner->name;
    metadata["ownerReferences"].push_back({{"apiVersion", names::kApiVersion},
                                           {"kind", "BurnInSchedule"},
                                           {"name", owner->name},
                                           {"uid", owner->uid}});
  }
  const json manifest{{"apiVersion", names::kApiVersion},
                      {"kind", "BurnInCampaign"},
                      {"metadata", metadata},
                      {"spec", json::parse(change.spec)}};
  cache_->written(Resource::Campaigns, client_.send({"POST", paths::kCampaigns, toLine(manifest)}, stop_));
}

void Writer::write(const DeleteObject& change) {
  const auto* collection = change.kind == DeleteObject::Kind::Campaign ? paths::kCampaigns : paths::kRecords;
  const json options{
      {"preconditions",
       {{"uid", change.object.uid}, {"resourceVersion", std::to_string(change.object.version)}}}};
  sendUnless(ApiError::kNotFound, {"DELETE", pathOf(collection, change.object), options.dump()});
}

void Writer::write(const SetScheduleStatus& change) {
  patch(Resource::Schedules, pathOf(paths::kSchedules, change.schedule) + "/status", change.schedule.version,
        {{"status", statusPatch(change.status)}});
}

void Writer::write(const UpdateRecord& change) {
  kube::Request request{"POST", paths::kRecords};
  json stored;
  json result;
  if (change.record) {
    request = {"PUT", pathOf(paths::kRecords, *change.record)};
    stored = fetch(Resource::Records, request.path, *change.record);
  }
  if (const auto* entry = std::get_if<ResultEntry>(&change.entry)) {
    result = fetch(Resource::Results, pathOf(paths::kResults, entry->result) + "/status", entry->result);
  }
  request.body = toLine(updatedRecord(stored, change, result));
  cache_->written(Resource::Records, client_.send(request, stop_));
}

void Writer::emit(const Event& event) {
  const bool onNode = event.subject == Event::Subject::Node;
  const auto& [reason, message] = event.cause;
  log::info("event",
            {{onNode ? "node" : "campaign", event.regarding.name}, {"reason", reason}, {"note", message}});
  const auto now = kube::now();
  // kubectl lists these in the order of their names.
  const auto name = "gpu-burnin-" + std::to_string(now.time_since_epoch().count()) + "-";
  const json manifest{{"metadata", {{"generateName", name}}},
                      {"eventTime", formatMicroTime(now)},
                      {"reportingController", "gpuburnin.io/operator"},
                      {"reportingInstance", instance_},
                      {"action", "BurnIn"},
                      {"type", event.warning ? "Warning" : "Normal"},
                      {"reason", reason},
                      {"note", head(message, kEventNoteBytes)},
                      {"regarding",
                       {{"apiVersion", onNode ? "v1" : names::kApiVersion},
                        {"kind", onNode ? "Node" : "BurnInCampaign"},
                        {"name", event.regarding.name},
                        {"uid", event.regarding.uid}}}};
  try {
    client_.send({"POST", paths::kEvents, toLine(manifest)}, stop_);
  } catch (const std::exception& error) {
    log::warn("event not stored", {{"error", error.what()}});
  }
}

}  // namespace burnin::controllers
