#include "tests/unit/core/simulation.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "core/api/campaign_json.hpp"
#include "core/api/names.hpp"
#include "core/api/result_json.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/campaign/run/logs.hpp"
#include "core/spec/campaign_reader.hpp"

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

void Simulation::store(Result& result, const ResultStatus& status) {
  if (!storesJson) return SimulatedCluster::store(result, status);
  auto& object = statuses_[result.meta.name];
  if (!object) object = std::make_shared<nlohmann::json>();
  auto& stored = (*object)["status"];
  stored.merge_patch(statusPatch(status, stored));
  result.status = readResultStatus(stored);
}

void Simulation::nodeEdited(const Node& node) {
  const auto claimant = std::string{claimantOf(node)};
  const auto held =
      std::ranges::count(observed.nodes, claimant, [](const auto& e) { return claimantOf(e.second); });
  mostReserved[claimant] = std::max(mostReserved[claimant], static_cast<int>(held));
}

Script Simulation::play(const CreateWorkload& workload) {
  const auto& nodes = workload.nodes;
  runs.push_back({workload.campaign.name, workload.run, nodes, workload.attachments});
  for (const auto& node : nodes) {
    const auto isOnNode = [&](const auto& entry) {
      return entry.second.node == node && !entry.second.finished;
    };
    trespassed = trespassed || claimOn(observed.nodes.at(node), workload.campaign.uid) != Claim::Ours ||
                 std::ranges::any_of(observed.pods, isOnNode);
  }
  const std::chrono::seconds length{std::uniform_int_distribution{1, longestRunSeconds}(random)};
  if (report && nodes.size() == 1) return {length, report(nodes.front(), workload)};
  if (groupReport && nodes.size() > 1) return {length, groupReport(nodes)};
  return {length,
          plainReport(std::ranges::any_of(nodes, [&](const auto& node) { return badNodes.contains(node); }))};
}

void Simulation::readLogs() {
  observed.logs.clear();
  for (const auto& pod : logsWanted(observed)) {
    if (silentKubelets.contains(observed.pods.at(pod.name).node)) continue;
    auto& answer = observed.logs[pod.uid];
    try {
      answer = documentInLog(editLog("sdc: 50%\n" + formatDocument(endings.at(pod.name).second) + "\n"));
    } catch (const std::invalid_argument&) {
      answer.reset();
    }
  }
}

void Simulation::step() {
  readLogs();
  if (storesLogsAlone) {
    crashed_ = false;
    for (const auto& action : decideLogs(observed, timeouts, now)) apply(action);
    observed.logs.clear();
  }
  auto actions = decisions();
  for (const auto& shortcut : decideTaints(observed, timeouts, now)) {
    const auto isSame = [&](const Action& action) {
      return action.urgent && targetOf(action) == targetOf(shortcut);
    };
    EXPECT_TRUE(std::ranges::any_of(actions, isSame))
        << "a whole decision would not write " << targetOf(shortcut);
  }
  std::ranges::shuffle(actions, random);
  crashed_ = false;
  for (const auto& action : actions) apply(action);
  const bool running =
      std::ranges::any_of(observed.pods, [](const auto& e) { return !e.second.run.empty(); });
  now += actions.empty() && !running ? idleStride : 1s;
  finishPods();
}

void Simulation::runFor(Duration duration) {
  for (const auto end = now + duration; now < end;) step();
}

bool Simulation::runToEnd() {
  for (const auto end = now + 24h; !allCompleted(); step()) {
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
