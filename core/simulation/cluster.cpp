#include "core/simulation/cluster.hpp"

#include <algorithm>

#include "core/api/names.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

// Deadlines pass without any event.
constexpr Duration kIdleStride = 20s;
// So that a decision that never settles cannot stop the clock.
constexpr int kMostDecisionsAtOnce = 50;

}  // namespace

Meta SimulatedCluster::newMeta(const std::string& name) {
  ++version_;
  return {name, "uid" + std::to_string(version_), version_, now};
}

Campaign& SimulatedCluster::addCampaign(const std::string& name, std::shared_ptr<const CampaignSpec> spec) {
  return observed.campaigns[name] = {.meta = newMeta(name), .spec = std::move(spec)};
}

void SimulatedCluster::advanceToNextEvent() {
  for (int i = 0; i < kMostDecisionsAtOnce; ++i) {
    const auto actions = decisions();
    if (actions.empty()) break;
    for (const auto& action : actions) apply(action);
  }
  std::optional<Time> next;
  const auto consider = [&](Time time) {
    if (time > now) next = std::min(next.value_or(time), time);
  };
  for (const auto& [pod, ending] : endings) consider(ending.first);
  for (const auto& [name, result] : observed.results) {
    const auto campaign = observed.campaigns.find(result.spec.campaign.text());
    const auto& status = result.status;
    if (status.lastStart && campaign != observed.campaigns.end())
      consider(*status.lastStart + campaign->second.spec->startInterval);
    if (!status.verdict && !status.outages.empty()) consider(now + kIdleStride);
  }
  for (const auto& [name, campaign] : observed.campaigns) {
    if (campaign.status.started && campaign.spec->deadline)
      consider(*campaign.status.started + *campaign.spec->deadline);
  }
  if (allCompleted()) return;
  now = endings.empty() ? std::min(next.value_or(Time::max()), now + kIdleStride)
                        : next.value_or(now + kIdleStride);
  finishPods();
}

bool SimulatedCluster::allCompleted() const {
  return std::ranges::all_of(observed.campaigns,
                             [](const auto& entry) { return entry.second.status.completed.has_value(); });
}

void SimulatedCluster::store(Result& result, const ResultStatus& status) {
  result.status = status;
  result.status.newEvidence.clear();
}

void SimulatedCluster::apply(const Action& action) {
  std::visit([this](const auto& change) { this->apply(change); }, action.change);
}

void SimulatedCluster::finishPods() {
  for (auto& [name, pod] : observed.pods) {
    if (pod.run.empty() || pod.finished || now < endings.at(name).first) continue;
    const auto node = observed.nodes.find(pod.node);
    if (node != observed.nodes.end() && !node->second.ready) continue;
    pod.finished = true;
    const auto& document = endings.at(name).second;
    pod.exit = {document.verdict == Verdict::Passed ? 0 : 1, "", formatSummary(document)};
  }
}

bool SimulatedCluster::supersede(Meta& stored, const Meta& seen) {
  if (!survives() || stored.version != seen.version) return false;
  stored.version = ++version_;
  return true;
}

void SimulatedCluster::apply(const SetFinalizers& change) {
  auto& campaign = observed.campaigns.at(change.campaign.name);
  if (!supersede(campaign.meta, change.campaign)) return;
  campaign.finalizers = change.finalizers;
  if (campaign.meta.deleted && campaign.finalizers.empty()) observed.campaigns.erase(change.campaign.name);
}

void SimulatedCluster::apply(const SetCampaignStatus& change) {
  auto& campaign = observed.campaigns.at(change.campaign.name);
  if (supersede(campaign.meta, change.campaign)) campaign.status = change.status;
}

void SimulatedCluster::apply(const CreateResult& change) {
  const auto name = change.spec.campaign.text() + "/" + change.spec.node;
  if (survives()) observed.results.try_emplace(name, Result{newMeta(name), change.spec});
}

void SimulatedCluster::apply(const UpdateResults& change) {
  for (const auto& update : change.updates) {
    auto& result = observed.results.at(update.result.name);
    if (supersede(result.meta, update.result)) store(result, update.status);
  }
}

void SimulatedCluster::apply(const EditNode& change) {
  auto& node = observed.nodes.at(change.node.name);
  if (!supersede(node.meta, change.node)) return;
  if (change.condition) node.condition = change.condition;
  if (change.condition && !survives()) return;
  change.applyTo(node);
  nodeEdited(node);
}

void SimulatedCluster::apply(const CreateWorkload& change) {
  if (!survives()) return;
  const auto script = play(change);
  const auto& run = change.run.name;
  const bool isMpiJob = change.run.kind == WorkloadKind::MPIJob;
  if (change.run.kind != WorkloadKind::Pod)
    (isMpiJob ? observed.mpiJobs : observed.jobs)[run] = {newMeta(run), change.campaign.uid};
  const auto addPod = [&](const std::string& role, const std::string& node, bool leads) {
    const auto name = std::string{run}.append("/").append(role);
    observed.pods[name] = {newMeta(name), node, {}, run, change.campaign.uid, leads, true};
    endings[name] = {
        now + script.length,
        leads ? script.report : ResultDocument{.verdict = Verdict::Passed, .measurements = {{"seconds", 1}}}};
  };
  const bool hasLauncher = isMpiJob && change.nodes.size() > 1;
  for (const auto& node : change.nodes) addPod(node, node, !hasLauncher && node == change.nodes.front());
  if (hasLauncher) addPod("launcher", change.nodes.front(), true);
}

void SimulatedCluster::apply(const DeleteWorkload& change) {
  if (!survives()) return;
  observed.jobs.erase(change.object.name);
  observed.mpiJobs.erase(change.object.name);
  observed.pods.erase(change.object.name);
  endings.erase(change.object.name);
}

void SimulatedCluster::apply(const SetLedger& change) {
  const auto stored = observed.ledgers.find(names::kLedger);
  if (stored != observed.ledgers.end()) {
    if (change.ledger && supersede(stored->second.meta, *change.ledger)) stored->second.slots = change.slots;
  } else if (survives()) {
    observed.ledgers[names::kLedger] = {newMeta(names::kLedger), change.slots};
  }
}

}  // namespace burnin
