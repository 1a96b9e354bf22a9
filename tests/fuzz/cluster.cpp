// Objects from the API server. Any JSON is tried, which includes all that the CRDs let through.

#include "cli/cluster/stored.hpp"
#include "core/api/campaign_json.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/result_json.hpp"
#include "core/api/schedule_json.hpp"
#include "core/api/text.hpp"
#include "core/campaign/decide.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/run/logs.hpp"
#include "core/fleet/record_json.hpp"
#include "core/fleet/tend.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "tests/fuzz/targets.hpp"
#include "workloads/manifests.hpp"

namespace burnin::fuzz {
namespace {

using nlohmann::json;

constexpr const char* kOurNamespace = "gpu-burnin";

template <typename T>
void keep(ByName<T>& objects, const std::string& key, std::type_identity_t<std::optional<T>> decoded) {
  if (decoded) objects.insert_or_assign(key, std::move(*decoded));
}

void decodeInto(Observed& observed, const kube::Element& object) {
  const auto kind = object["kind"].view();
  const auto name = object["metadata"]["name"].text();
  const auto path = object["metadata"]["namespace"].text() + "/" + name;
  if (kind == "BurnInCampaign") keep(observed.campaigns, name, kube::decodeCampaign(object));
  if (kind == "BurnInResult") keep(observed.results, name, kube::decodeResult(object));
  if (kind == "BurnInNode") keep(observed.records, name, kube::decodeRecord(object));
  if (kind == "BurnInSchedule") keep(observed.schedules, name, kube::decodeSchedule(object));
  if (kind == "Node") keep(observed.nodes, name, kube::decodeNode(object));
  if (kind == "Pod") keep(observed.pods, path, kube::decodePod(object, kOurNamespace));
  if (kind == "Job") keep(observed.jobs, name, kube::decodeJob(object));
  if (kind == "MPIJob") keep(observed.mpiJobs, name, kube::decodeJob(object));
  if (kind == "Service") keep(observed.services, name, kube::decodeJob(object));
  if (kind == "ComputeDomain") keep(observed.computeDomains, name, kube::decodeJob(object));
  if (kind == "ConfigMap") keep(observed.ledgers, name, kube::decodeLedger(object));
  if (kind == "DaemonSet") keep(observed.gpuStack, path, kube::decodeGpuStack(object));
  if (kind == "ResourceSlice") keep(observed.slices, name, kube::decodeSlice(object));
  if (kind == "ResourceClaim") keep(observed.claims, path, kube::decodeClaim(object));
}

/// As the cache does, which ignores an object that it cannot read.
void takeIn(Observed& observed, const kube::Element& object) {
  accepts<std::exception>([&] { decodeInto(observed, object); });
}

/// The first writing may fill in defaults. After it, reading and writing must change nothing.
void requireSettles(const json& patch, const auto& rewrite) {
  const auto once = rewrite(json::parse(toLine(patch)));
  require(rewrite(json::parse(toLine(once))) == once, "a status is read as it was written");
}

void requireWritable(const CampaignStatus& status) {
  requireSettles(statusPatch(status),
                 [](const json& stored) { return statusPatch(readCampaignStatus(stored)); });
}

void requireWritable(const ScheduleStatus& status) {
  requireSettles(statusPatch(status),
                 [](const json& stored) { return statusPatch(readScheduleStatus(stored)); });
}

void requireWritable(const ResultStatus& status) {
  requireSettles(statusPatch(status, {}),
                 [](const json& stored) { return statusPatch(readResultStatus(stored), {}); });
}

/// The parts that stay out of the cache are read only now, and a write that cannot read them fails.
void rewriteWhole(const kube::Element& object, const Observed& observed) {
  for (const auto& [name, result] : observed.results) {
    auto status = result.status;
    status.newEvidence = {
        {.test = "sdc", .findings = {{"gpu0", "Slow"}}, .devices = {{"gpu0"}}, .output = "x"}};
    accepts<std::exception>([&] { statusPatch(status, object["status"].copy()); });
    const UpdateRecord entry{.entry = ResultEntry{.stands = true}};
    accepts<std::exception>([&] { updatedRecord({}, entry, object.copy()); });
  }
  json record;
  if (!observed.records.empty() &&
      accepts<std::exception>([&] { record = updatedRecord(object.copy(), {}, {}); }))
    requireSettles(record, [](const json& stored) { return updatedRecord(stored, {}, {}); });
}

void readAsBurninDoes(const kube::Element& object) {
  const auto kind = object["kind"].view();
  if (kind == "BurnInCampaign") cli::storedCampaignOf(object);
  if (kind == "BurnInResult") cli::storedResultOf(object, cli::Depth::Outputs);
  if (kind == "BurnInNode") cli::standingRecordOf(object);
  if (kind == "Node") cli::storedNodeOf(object);
}

/// One object is read or refused, and what is read can be written again.
void fuzzObject(std::string_view text) {
  std::optional<kube::Document> document;
  if (!accepts<std::runtime_error>([&] { document.emplace(std::string{text}); })) return;
  const auto object = document->root();
  Observed observed;
  takeIn(observed, object);
  for (const auto& [name, campaign] : observed.campaigns) requireWritable(campaign.status);
  for (const auto& [name, schedule] : observed.schedules) requireWritable(schedule.status);
  for (const auto& [name, result] : observed.results) requireWritable(result.status);
  rewriteWhole(object, observed);
  accepts<std::exception>([&] { readAsBurninDoes(object); });
}

/// Prepares writes as the operator does. One that throws is only tried again later.
struct Encoder {
  void operator()(const SetCampaignStatus& change) const { readCampaignStatus(statusPatch(change.status)); }
  void operator()(const SetScheduleStatus& change) const { readScheduleStatus(statusPatch(change.status)); }
  void operator()(const FleetChange& change) const { std::visit(*this, change); }
  void operator()(const auto& /*change*/) const {}

  void operator()(const UpdateResults& change) const {
    for (const auto& update : change.updates)
      accepts<std::exception>([&] { statusPatch(update.status, stored(update.result)["status"]); });
  }

  void operator()(const CreateWorkload& change) const {
    accepts<std::exception>([&] { workloads::manifestsFor(change, {.ns = kOurNamespace}); });
  }

  void operator()(const UpdateRecord& change) const {
    const auto* entry = std::get_if<ResultEntry>(&change.entry);
    accepts<std::exception>([&] {
      updatedRecord(change.record ? stored(*change.record) : json(), change,
                    entry != nullptr ? stored(entry->result) : json());
    });
  }

  json stored(const Meta& meta) const {
    kube::Element found;
    objects.forEachItem([&](const kube::Element& object) {
      if (object["metadata"]["uid"].view() == meta.uid) found = object;
    });
    return found.copy();
  }

  kube::Element objects;
};

/// A list of objects. Whatever gets into the cache, deciding must not throw, since nothing would catch it.
void fuzzCluster(std::string_view text) {
  std::optional<kube::Document> document;
  if (!accepts<std::runtime_error>([&] { document.emplace(std::string{text}); })) return;
  Observed observed{.mpiJobsServed = true, .computeDomainsServed = true, .keepsRecords = true};
  document->root().forEachItem([&](const kube::Element& object) { takeIn(observed, object); });
  countSlices(observed.nodes, observed.slices);
  logsWanted(observed);
  // While the seeds' runs are under way, and past their timeouts.
  for (const auto now : {parseTime("2026-12-31T13:30:00Z"), parseTime("2027-01-09T00:00:00Z")}) {
    for (const auto decision : {tendFleet, decideTaints, decideLogs}) {
      for (const auto& action : decision(observed, {}, now))
        std::visit(Encoder{document->root()}, action.change);
    }
  }
}

}  // namespace

Targets clusterTargets() { return {{"cluster", fuzzCluster}, {"object", fuzzObject}}; }

}  // namespace burnin::fuzz
