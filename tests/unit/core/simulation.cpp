#include "tests/unit/core/simulation.hpp"

#include <nlohmann/json.hpp>

#include "core/api/campaign_json.hpp"
#include "core/api/names.hpp"
#include "core/api/result_json.hpp"
#include "core/campaign/logs.hpp"
#include "core/campaign/node_marks.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;

constexpr const char* kProduct = "nvidia.com/gpu.product";

ResultDocument plainReport(bool failed) {
  return {.verdict = failed ? Verdict::Failed : Verdict::Passed,
          .reason = failed ? "DataCorruption" : "Passed",
          .measurements = {{"seconds", 1}}};
}

}  // namespace

Meta Simulation::newMeta(const std::string& name) {
  ++version_;
  return {name, "uid" + std::to_string(version_), version_, now};
}

Node& Simulation::addNode(const std::string& name, int gpus, const std::string& product) {
  auto& node = observed.nodes[name] = {.meta = newMeta(name), .devices = {{"nvidia.com/gpu", gpus, gpus}}};
  node.labels.add(kProduct, product);
  return node;
}

void Simulation::addNodes(int count) {
  for (int i = 0; i < count; ++i) addNode("n" + std::to_string(i));
}

void Simulation::occupy(const std::string& node) {
  observed.pods["train/" + node] = {
      .meta = newMeta("train/" + node), .node = node, .devices = {"nvidia.com/gpu"}};
}

Campaign& Simulation::addCampaign(const std::string& name, const std::string& spec) {
  auto parsed = nlohmann::json::parse(spec);
  if (!parsed["nodes"].contains("names")) parsed["nodes"]["selector"] = nlohmann::json::object();
  return observed.campaigns[name] = readCampaign(newMeta(name), {{"spec", parsed}});
}

void Simulation::setSuspended(const std::string& campaign, bool suspend) {
  auto& spec = observed.campaigns.at(campaign).spec;
  auto edited = std::make_shared<CampaignSpec>(*spec);
  edited->suspend = suspend;
  spec = edited;
}

bool Simulation::survives() {
  crashed_ = crashed_ || std::bernoulli_distribution{crashRate}(random);
  return !crashed_;
}

bool Simulation::supersede(Meta& stored, const Meta& seen) {
  if (!survives() || stored.version != seen.version) return false;
  stored.version = ++version_;
  return true;
}

void Simulation::apply(const SetFinalizers& change) {
  auto& campaign = observed.campaigns.at(change.campaign.name);
  if (!supersede(campaign.meta, change.campaign)) return;
  campaign.finalizers = change.finalizers;
  if (campaign.meta.deleted && campaign.finalizers.empty()) observed.campaigns.erase(change.campaign.name);
}

void Simulation::apply(const SetCampaignStatus& change) {
  auto& campaign = observed.campaigns.at(change.campaign.name);
  if (supersede(campaign.meta, change.campaign)) campaign.status = change.status;
}

void Simulation::apply(const CreateResult& change) {
  const auto name = change.spec.campaign + "/" + change.spec.node;
  if (survives()) observed.results.try_emplace(name, Result{newMeta(name), change.spec});
}

void Simulation::apply(const UpdateResults& change) {
  for (const auto& update : change.updates) {
    auto& result = observed.results.at(update.result.name);
    if (!supersede(result.meta, update.result)) continue;
    if (!storesJson) {
      result.status = update.status;
      result.status.newEvidence.clear();
      continue;
    }
    auto& object = statuses_[update.result.name];
    if (!object) object = std::make_shared<nlohmann::json>();
    auto& status = (*object)["status"];
    status.merge_patch(statusPatch(update.status, status));
    result.status = readResult({}, *object).status;
  }
}

void Simulation::apply(const EditNode& change) {
  auto& node = observed.nodes.at(change.node.name);
  if (!supersede(node.meta, change.node)) return;
  if (change.condition) node.condition = change.condition;
  if (change.condition && !survives()) return;
  node.taints = change.taints;
  for (const auto& [key, value] : change.annotations) {
    if (key == names::kReservedByAnnotation) node.reservedBy = value.value_or("");
    if (key == names::kResultAnnotation) node.quarantinedBy = value.value_or("");
  }
  for (const auto& [key, value] : change.labels) {
    Labels labels;
    labels.add(kProduct, *node.labels.find(kProduct));
    if (value) labels.add(key, *value);
    node.labels = labels;
  }
  const auto claimant = std::string{claimantOf(node)};
  const auto held =
      std::ranges::count(observed.nodes, claimant, [](const auto& e) { return claimantOf(e.second); });
  mostReserved[claimant] = std::max(mostReserved[claimant], static_cast<int>(held));
}

void Simulation::apply(const CreateWorkload& change) {
  if (!survives()) return;
  const auto& run = change.run.name;
  runs.push_back({change.campaign.name, change.run, change.nodes});
  const bool isMpiJob = change.run.kind == WorkloadKind::MPIJob;
  if (change.run.kind != WorkloadKind::Pod)
    (isMpiJob ? observed.mpiJobs : observed.jobs)[run] = {newMeta(run), change.campaign.uid};
  const bool hasLauncher = isMpiJob && change.nodes.size() > 1;
  const bool fails =
      std::ranges::any_of(change.nodes, [&](const auto& node) { return badNodes.contains(node); });
  const std::chrono::seconds length{std::uniform_int_distribution{1, longestRunSeconds}(random)};
  for (const auto& node : change.nodes) {
    const auto isOnNode = [&](const auto& entry) {
      return entry.second.node == node && !entry.second.finished;
    };
    trespassed = trespassed || claimOn(observed.nodes.at(node), change.campaign.uid) != Claim::Ours ||
                 std::ranges::any_of(observed.pods, isOnNode);
    const auto name = std::string{run}.append("/").append(node);
    const bool leads = !hasLauncher && node == change.nodes.front();
    observed.pods[name] = {newMeta(name), node, {}, run, change.campaign.uid, leads, true};
    endings_[name] = {now + length, report && change.nodes.size() == 1 ? report(node, change)
                                                                       : plainReport(fails && leads)};
  }
  if (!hasLauncher) return;
  const auto name = run + "/launcher";
  observed.pods[name] = {newMeta(name), change.nodes.front(), {}, run, change.campaign.uid, true, true};
  endings_[name] = {now + length, plainReport(fails)};
}

void Simulation::apply(const DeleteWorkload& change) {
  if (!survives()) return;
  observed.jobs.erase(change.object.name);
  observed.mpiJobs.erase(change.object.name);
  observed.pods.erase(change.object.name);
}

void Simulation::finishPods() {
  for (auto& [name, pod] : observed.pods) {
    if (pod.run.empty() || pod.finished || now < endings_.at(name).first) continue;
    pod.finished = true;
    const auto& document = endings_.at(name).second;
    pod.exit = {document.verdict == Verdict::Passed ? 0 : 1, "", formatSummary(document)};
  }
}

void Simulation::readLogs() {
  observed.logs.clear();
  for (const auto& pod : logsWanted(observed)) {
    if (silentKubelets.contains(observed.pods.at(pod.name).node)) continue;
    auto& answer = observed.logs[pod.uid];
    try {
      answer = documentInLog(editLog("sdc: 50%\n" + formatDocument(endings_.at(pod.name).second) + "\n"));
    } catch (const std::invalid_argument&) {
      answer.reset();
    }
  }
}

void Simulation::step() {
  readLogs();
  auto actions = decide(observed, {}, now);
  std::ranges::shuffle(actions, random);
  crashed_ = false;
  for (const auto& action : actions) std::visit([this](const auto& change) { apply(change); }, action.change);
  const bool running =
      std::ranges::any_of(observed.pods, [](const auto& e) { return !e.second.run.empty(); });
  // Long waits are crossed in larger strides.
  now += actions.empty() && !running ? 20s : 1s;
  finishPods();
}

void Simulation::runFor(Duration duration) {
  for (const auto end = now + duration; now < end;) step();
}

bool Simulation::runToEnd() {
  const auto ended = [](const auto& entry) { return entry.second.status.completed.has_value(); };
  for (const auto end = now + 24h; !std::ranges::all_of(observed.campaigns, ended); step()) {
    if (now > end) return false;
  }
  return true;
}

const ResultStatus& Simulation::result(const std::string& node, const std::string& campaign) const {
  return observed.results.at(campaign + "/" + node).status;
}

std::string Simulation::verdict(const std::string& node, const std::string& campaign) const {
  const auto& status = result(node, campaign);
  return status.verdict ? std::string{nameOf(*status.verdict)} + "/" + status.cause.reason : "none";
}

nlohmann::json Simulation::stored(const std::string& node, const std::string& campaign) const {
  return statuses_.at(campaign + "/" + node)->at("status");
}

std::set<std::string> Simulation::tainted(std::string_view key) const {
  std::set<std::string> names;
  for (const auto& [name, node] : observed.nodes) {
    if (node.taint(key) != nullptr) names.insert(name);
  }
  return names;
}

}  // namespace burnin::testing
