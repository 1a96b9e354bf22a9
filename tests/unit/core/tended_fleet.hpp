#pragma once

#include <nlohmann/json.hpp>

#include "core/fleet/record_json.hpp"
#include "core/fleet/tend.hpp"
#include "core/spec/campaign_reader.hpp"
#include "core/spec/schedule_reader.hpp"
#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {

/// A fleet with schedules, retests and records. Each node has two GPUs, at first GPU-NODE-0 and GPU-NODE-1.
class TendedFleet : public FleetTest {
 protected:
  using json = nlohmann::json;

  struct Visit {
    std::string node;
    std::string test;
    Time time;
  };

  static constexpr const char* kSdc = R"("tests": [{"name": "sdc", "sdc": {}}])";

  TendedFleet() {
    storesJson = observed.keepsRecords = true;
    now = parseTime("2026-03-02T12:00:00Z");
    report = [this](const std::string& node, const CreateWorkload& workload) {
      return reportOf(node, workload.run.test);
    };
  }

  Node& join(const std::string& name, const std::string& taint = "") {
    auto& node = addNode(name, 2);
    node.bootId = "first";
    if (!taint.empty()) node.taints.push_back({taint, "", "NoSchedule"});
    gpus[name] = {"GPU-" + name + "-0", "GPU-" + name + "-1"};
    return node;
  }

  void joinMany(int count) {
    for (int i = 0; i < count; ++i) join(fmt::format("n{}", i));
  }

  /// For a change from outside, which gives the node a new version.
  Node& edit(const std::string& name) {
    auto& node = observed.nodes.at(name);
    node.meta.version = newMeta(name).version;
    return node;
  }

  /// `members` are those of the spec besides the template.
  void schedule(const std::string& members, const std::string& tests = kSdc) {
    const auto spec =
        fmt::format(R"({{{}, "template": {{"nodes": {{"selector": {{}}}}, {}}}}})", members, tests);
    observed.schedules["keep"] = readSchedule(newMeta("keep"), {{"spec", json::parse(spec)}});
  }

  const ScheduleStatus& scheduleStatus() const { return observed.schedules.at("keep").status; }

  void campaign(const std::string& name, const std::string& members = kSdc) {
    addCampaign(name, "{" + members + "}");
    settle();
  }

  void settle() {
    runFor(std::chrono::minutes{2});
    finish();
    runFor(std::chrono::minutes{1});
  }

  json record(const std::string& node) const { return records.at(node).at("status"); }

  /// Such as "Failed/DataCorruption", the oldest first.
  Names history(const std::string& node) const {
    Names entries;
    for (const auto& entry : record(node).value("history", json::array()))
      entries.push_back(fmt::format("{}/{}", entry.value("event", ""), entry.value("reason", "")));
    return entries;
  }

  std::vector<Time> visitsTo(const std::string& node, const std::string& test = "sdc") const {
    std::vector<Time> times;
    for (const auto& visit : visits) {
      if (visit.node == node && visit.test == test) times.push_back(visit.time);
    }
    return times;
  }

  std::map<std::string, Names> gpus;
  /// By UUID, the reason for which it fails the tests in `failingTests`.
  std::map<std::string, std::string> badGpus;
  std::set<std::string> failingTests{"sdc"};
  std::map<std::string, double> gflops;
  std::vector<Visit> visits;
  std::map<std::string, json> records;
  std::vector<CreateCampaign> created;

 private:
  ResultDocument reportOf(const std::string& node, const std::string& test) {
    visits.push_back({node, test, now});
    auto document = measuring(gflops.contains(node) ? gflops.at(node) : 100);
    for (const auto& uuid : gpus.at(node)) {
      const auto name = fmt::format("gpu{}", document.devices.size());
      document.devices.push_back({name, "H100", uuid, "serial of " + uuid});
      if (!badGpus.contains(uuid) || !failingTests.contains(test)) continue;
      document.verdict = Verdict::Failed;
      document.reason = badGpus.at(uuid);
      // HPL names no GPU.
      if (test != "hpl") document.findings.push_back({name, document.reason, "row 5"});
      document.log = "bit 17 flipped";
    }
    return document;
  }

  Actions decisions() const override { return tendFleet(observed, timeouts, now); }

  void apply(const FleetChange& change) override {
    if (survives()) std::visit([this](const auto& inner) { write(inner); }, change);
  }

  void write(const CreateCampaign& change) {
    json object{{"spec", json::parse(change.spec)}};
    object["metadata"]["labels"][names::kTriggerLabel] = change.trigger;
    if (change.schedule) object["metadata"]["labels"][names::kScheduleLabel] = change.schedule->name;
    if (observed.campaigns.emplace(change.name, readCampaign(newMeta(change.name), object)).second)
      created.push_back(change);
  }

  void write(const DeleteObject& change) {
    const auto& name = change.object.name;
    if (change.kind == DeleteObject::Kind::Record) {
      observed.records.erase(name);
      records.erase(name);
    } else if (auto found = observed.campaigns.find(name); found != observed.campaigns.end()) {
      if (found->second.meta.version != change.object.version) return;
      found->second.meta.deleted = now;
      if (found->second.finalizers.empty()) observed.campaigns.erase(found);
      std::erase_if(observed.results, [&](const auto& entry) { return entry.second.spec.campaign == name; });
    }
  }

  void write(const SetScheduleStatus& change) {
    observed.schedules.at(change.schedule.name).status = change.status;
  }

  void write(const UpdateRecord& change) {
    json result;
    if (const auto* entry = std::get_if<ResultEntry>(&change.entry)) {
      const auto& [meta, spec, status] = observed.results.at(entry->result.name);
      if (meta.version != entry->result.version) return;
      result = {{"spec", {{"campaign", spec.campaign}, {"expectedDevices", spec.expectedDevices}}},
                {"status", stored(spec.node, spec.campaign)}};
    }
    auto& object = records[change.node];
    object = updatedRecord(object, change, result);
    observed.records[change.node] = readRecord(newMeta(change.node), object);
  }
};

}  // namespace burnin::testing
