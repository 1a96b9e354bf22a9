#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "bench/fleet/judges.hpp"
#include "core/api/reasons.hpp"
#include "core/fleet/chronicle.hpp"
#include "core/fleet/tend.hpp"
#include "core/simulation/cluster.hpp"
#include "core/spec/campaign_reader.hpp"
#include "core/spec/schedule_reader.hpp"

namespace burnin::fleet {
namespace {

using namespace std::chrono_literals;
using Kind = RunResult::Kind;
using nlohmann::json;

constexpr Duration kRunLength = 100s;
constexpr auto kLongestCampaign = 200h;
constexpr Duration kPeriod = 12h;

std::string nodeName(size_t index) { return fmt::format("n{:04}", index); }
int indexOf(const std::string& node) { return std::stoi(node.substr(1)); }

ResultDocument reportOf(const RunResult& result) {
  if (result.kind == Kind::Finished)
    return {.verdict = Verdict::Passed, .measurements = {{"gflopsPerNode", 1e5 * result.speed}}};
  if (result.kind == Kind::Wrong) return {.verdict = Verdict::Failed, .reason = "WrongResult"};
  if (result.kind == Kind::Evicted) return {.reason = "Evicted"};
  return {.reason = result.kind == Kind::HarnessFailed ? "NodeUnreachable" : "ToolFailed"};
}

class Fleet final : public SimulatedCluster {
 public:
  Fleet(World world, bool trace) : world_(std::move(world)), trace_(trace) {
    for (size_t i = 0; i < world_.machines.size(); ++i) {
      auto& node =
          observed.nodes[nodeName(i)] = {.meta = newMeta(nodeName(i)), .devices = {{"nvidia.com/gpu", 8, 8}}};
      node.labels.add("nvidia.com/gpu.product", fmt::format("model{}", world_.machines[i].model));
      node.labels.add("rack", fmt::format("r{}", world_.machines[i].rack));
    }
    const auto groups = !world_.groupSizes.empty()
                            ? fmt::format(R"("sizes": [{}])", fmt::join(world_.groupSizes, ","))
                            : R"("pattern": "Ladder")";
    const auto& settings = world_.settings;
    const auto spec = fmt::format(
        R"({{"nodes": {{"selector": {{}}}}, "failureDomains": [{}], "concurrency": {{"maxNodes": "{}%"}},
             "tests": [{{"name": "hpl", "hpl": {{}}, "iterations": {}, "groups": {{{}}}}}]}})",
        settings.labelsRacks ? R"("rack")" : "", settings.capPercent, settings.iterations, groups);
    if (!settings.batchSize) {
      addCampaign("burn", std::make_shared<CampaignSpec>(readCampaignSpec(json::parse(spec))));
      return;
    }
    observed.keepsRecords = true;
    const json schedule{{"every", formatDuration(kPeriod)},
                        {"maxNodes", *settings.batchSize},
                        {"historyLimit", 0},
                        {"template", json::parse(spec)}};
    observed.schedules["keep"] = readSchedule(newMeta("keep"), {{"spec", schedule}});
  }

  Judgement judge() {
    if (world_.settings.batchSize) {
      for (const auto end = now + 2 * kPeriod; now < end;) {
        advanceToNextEvent();
        if (allCompleted()) now += 5min;
      }
      return judgement_;
    }
    for (const auto end = now + kLongestCampaign; !allCompleted() && now < end;) advanceToNextEvent();
    judgement_.ended = allCompleted();
    std::erase_if(judgement_.searches,
                  [&](const auto& entry) { return !judgement_.blamed.contains(entry.first); });
    const auto& findings = observed.campaigns.at("burn").status.findings;
    judgement_.findings = findings.size();
    for (const auto& finding : findings) say("finding {}: {}", finding.cause.reason, finding.cause.message);
    return judgement_;
  }

 private:
  template <typename... Values>
  void say(fmt::format_string<Values...> format, Values&&... values) const {
    if (trace_)
      fmt::print("{} {}\n", formatTime(now).substr(11, 8),
                 fmt::format(format, std::forward<Values>(values)...));
  }

  Script play(const CreateWorkload& workload) override {
    std::vector<int> nodes;
    nodes.reserve(workload.nodes.size());
    for (const auto& name : workload.nodes) nodes.push_back(indexOf(name));
    const auto result = world_.run(nodes);
    judgement_.nodeRuns += nodes.size();
    if (result.kind == Kind::NodeDown) dying_.insert(nodeName(static_cast<size_t>(result.culprit)));
    const auto report = reportOf(result);
    say("{} {}: {} {:.4f}", kPurposeNames.at(static_cast<size_t>(workload.run.purpose)),
        fmt::join(workload.nodes, " "), report.reason, result.speed);
    return {kRunLength + std::uniform_int_distribution{0, 2}(world_.random) * 1s, report};
  }

  void store(Result& result, const ResultStatus& status) override {
    const auto& name = result.spec.node;
    if (status.current && status.current->started && dying_.erase(name) > 0) {
      auto& node = observed.nodes.at(name);
      node.ready = false;
      node.readyChanged = now;
    }
    if (status.inquiry && !result.status.inquiry) suspected_[name] = now;
    if (status.verdict && status.verdict != Verdict::Passed && status.verdict != result.status.verdict) {
      say("{} {} {}: {}", name, nameOf(*status.verdict), status.cause.reason, status.cause.message);
      if (status.inquiry && !status.inquiry->trials.empty()) {
        const auto& trials = status.inquiry->trials;
        judgement_.searches[indexOf(name)] = {
            static_cast<int>(trials.size()), !trials.front().partnerProven,
            (now - suspected_.at(name)) / std::chrono::duration<double>{kRunLength + 1s}};
      }
    }
    note(indexOf(name), status);
    SimulatedCluster::store(result, status);
  }

  void note(int node, const ResultStatus& status) {
    if (status.verdict == Verdict::Failed) judgement_.blamed.insert(node);
    if (status.verdict == Verdict::Inconclusive) judgement_.undecided.insert(node);
    if (status.verdict == Verdict::Passed || status.verdict == Verdict::Failed)
      judgement_.undecided.erase(node);
    if (!status.sharedFaults.empty()) judgement_.inFinding.insert(node);
    if (isWarnedOfSpeed(status)) judgement_.warned.insert(node);
  }

  Actions decisions() const override {
    return observed.keepsRecords ? tendFleet(observed, timeouts, now) : SimulatedCluster::decisions();
  }

  void apply(const FleetChange& change) override {
    std::visit([this](const auto& inner) { write(inner); }, change);
  }

  void write(const CreateCampaign& change) {
    auto campaign = readCampaign(newMeta(change.name), {{"spec", json::parse(change.spec)}});
    campaign.schedule = change.schedule.value().name;
    campaign.trigger = change.trigger;
    observed.campaigns.emplace(change.name, std::move(campaign));
  }

  void write(const DeleteObject& change) {
    const auto& name = change.object.name;
    if (!observed.campaigns.at(name).finalizers.empty()) return;
    observed.campaigns.erase(name);
    std::erase_if(observed.results, [&](const auto& entry) { return entry.second.spec.campaign == name; });
  }

  void write(const SetScheduleStatus& change) {
    observed.schedules.at(change.schedule.name).status = change.status;
  }

  void write(const UpdateRecord& change) {
    ResultFacts facts;
    if (const auto* entry = std::get_if<ResultEntry>(&change.entry)) {
      const auto& [meta, spec, status] = observed.results.at(entry->result.name);
      if (meta.version != entry->result.version) return;
      facts = {spec.campaign, status.verdict.value(), status.cause};
    }
    WholeRecord record{observed.records[change.node]};
    chronicle(record, change, facts);
    record.standing.meta = newMeta(change.node);
    observed.records[change.node] = std::move(record.standing);
  }

  World world_;
  bool trace_;
  Judgement judgement_;
  std::set<std::string> dying_;
  std::map<std::string, Time> suspected_;
};

}  // namespace

bool isWarnedOfSpeed(const ResultStatus& status) {
  return std::ranges::any_of(status.warnings, [](const Cause& warning) {
    return reasons::about(warning.reason).kind == reasons::Class::Slow;
  });
}

Judgement runCampaign(World world, bool trace) { return Fleet{std::move(world), trace}.judge(); }

}  // namespace burnin::fleet
