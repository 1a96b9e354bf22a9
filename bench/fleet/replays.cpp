#include "bench/fleet/replays.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <functional>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/simulation/cluster.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin::fleet {
namespace {

using namespace std::chrono_literals;

class Replay final : public SimulatedCluster {
 public:
  using Reporter = std::function<ResultDocument(const CreateWorkload&)>;

  explicit Replay(Reporter report) : report_(std::move(report)) {}

  void addNode(const std::string& name, int gpus) {
    auto& node = observed.nodes[name] = {.meta = newMeta(name), .devices = {{"nvidia.com/gpu", gpus, gpus}}};
    node.labels.add("nvidia.com/gpu.product", "measured");
  }

  void run(const std::string& test) {
    const auto spec =
        fmt::format(R"({{"nodes": {{"selector": {{}}}}, "tests": [{{"name": "test", {}}}]}})", test);
    addCampaign("burn", std::make_shared<CampaignSpec>(readCampaignSpec(nlohmann::json::parse(spec))));
    for (const auto end = now + 1000h; !allCompleted(); advanceToNextEvent()) {
      if (now > end) throw std::runtime_error("a replayed campaign did not end");
    }
  }

  const ResultStatus& resultOf(const std::string& node) const {
    return observed.results.at("burn/" + node).status;
  }

 private:
  Script play(const CreateWorkload& workload) override { return {100s, report_(workload)}; }

  Reporter report_;
};

using Played = std::map<std::string, MeasuredNode>;

/// Calls `score` with each node, the runs that it got, and its result.
void replayFleet(const MeasuredFleet& fleet, const std::string& measurement, const std::string& test,
                 const auto& score) {
  Played played;
  Replay replay{[&](const CreateWorkload& workload) {
    const auto& name = workload.nodes.front();
    ResultDocument document{.verdict = Verdict::Passed, .measurements = {{"seconds", 100}}};
    for (const auto& [gpu, runs] : fleet.nodes.at(name)) {
      auto& soFar = played[name][gpu];
      soFar.push_back(runs[soFar.size() % runs.size()]);
      document.devices.push_back({.name = "gpu" + gpu, .measurements = {{measurement, soFar.back()}}});
    }
    addRanges(document, {measurement});
    return document;
  }};
  const auto gpus = static_cast<int>(fleet.nodes.begin()->second.size());
  for (const auto& [name, node] : fleet.nodes) replay.addNode(name, gpus);
  replay.run(test);
  for (const auto& [name, node] : fleet.nodes) score(node, played.at(name), replay.resultOf(name));
}

size_t mostDropsIn(const MeasuredNode& node) {
  size_t most = 0;
  for (const auto& [gpu, runs] : node) most = std::max(most, dropsOf(runs));
  return most;
}

}  // namespace

ProductScore replayProducts(const std::vector<MeasuredFleet>& fleets, int iterations) {
  ProductScore score;
  const auto test = fmt::format(R"("sdc": {{"duration": "5m"}}, "iterations": {})", iterations);
  for (const auto& fleet : fleets) {
    replayFleet(fleet, "gflopsAgreeBf16", test,
                [&](const auto& all, const auto& played, const ResultStatus& status) {
                  const bool hasPassed = status.verdict == Verdict::Passed;
                  if (mostDropsIn(all) == 0) {
                    score.steadyNotPassed.add(!hasPassed);
                    score.steadyWarned.add(isWarnedOfSpeed(status));
                  } else if (mostDropsIn(played) >= 2) {
                    score.droppersNamed.add(!hasPassed || isWarnedOfSpeed(status));
                    score.droppersFailed += status.verdict == Verdict::Failed ? 1 : 0;
                  }
                });
  }
  return score;
}

TrainingScore replayTraining(const std::vector<MeasuredFleet>& fleets) {
  TrainingScore score;
  for (const auto& fleet : fleets) {
    const double usual = fleet.usualFigure();
    replayFleet(fleet, "stepTimeMs", R"("training": {})",
                [&](const auto& all, const auto&, const ResultStatus& status) {
                  const double gap = fleet.gapOf(all, usual);
                  const bool isNamed = status.verdict != Verdict::Passed || isWarnedOfSpeed(status);
                  if (gap > kUsualLimit) {
                    score.pastLimitNamed.add(isNamed);
                    score.pastLimitFailed += status.verdict == Verdict::Failed ? 1 : 0;
                    return;
                  }
                  score.withinLimitNotPassed.add(status.verdict != Verdict::Passed);
                  if (gap > kUsualWarning) score.behindNamed.add(isNamed);
                });
  }
  return score;
}

PairScore replayPairs(const PairFigures& pairs, const std::set<std::string>& measurements) {
  const auto nameOf = [&](const std::string& measurement) {
    return fmt::format("bandwidthRail{}",
                       std::distance(measurements.begin(), measurements.find(measurement)));
  };
  Replay replay{[&](const CreateWorkload& workload) {
    ResultDocument document{.verdict = Verdict::Passed, .measurements = {{"seconds", 100}}};
    const auto& figures = pairs.at(std::minmax(workload.nodes.at(0), workload.nodes.at(1)));
    for (const auto& measurement : measurements) {
      const auto figure = figures.find(measurement);
      if (figure == figures.end() || !figure->second) return ResultDocument{.reason = reasons::kToolFailed};
      document.measurements[nameOf(measurement)] = *figure->second;
    }
    return document;
  }};
  std::set<std::string> nodes;
  for (const auto& [pair, figures] : pairs) nodes.insert({pair.first, pair.second});
  for (const auto& node : nodes) replay.addNode(node, 8);
  auto limits = nlohmann::json::array();
  for (const auto& measurement : measurements)
    limits.push_back({{"measurement", nameOf(measurement)}, {"worseThanPeers", "10%"}});
  replay.run(
      fmt::format(R"("nccl": {{}}, "groups": {{"pattern": "AllPairs"}}, "limits": {})", limits.dump()));

  PairScore score{.findings = replay.observed.campaigns.at("burn").status.findings.size()};
  for (const auto& node : nodes) {
    score.passed.add(replay.resultOf(node).verdict == Verdict::Passed);
    if (replay.resultOf(node).verdict == Verdict::Failed) score.tainted.insert(node);
  }
  return score;
}

double runsToClearOneCrash(int size, int nodes) {
  size_t nodeRuns = 0;
  const auto count = [&](bool crashes) {
    nodeRuns = 0;
    Replay replay{[&](const CreateWorkload& workload) {
      nodeRuns += workload.nodes.size();
      if (std::exchange(crashes, false)) return ResultDocument{.reason = reasons::kToolFailed};
      return ResultDocument{.verdict = Verdict::Passed, .measurements = {{"gflopsPerNode", 100}}};
    }};
    for (int i = 0; i < nodes; ++i) replay.addNode(fmt::format("n{:04}", i), 8);
    replay.run(fmt::format(R"("hpl": {{}}, "groups": {{"sizes": [{}]}})", size));
    if (replay.observed.campaigns.at("burn").status.phase != Phase::Passed)
      throw std::runtime_error("one crash kept a campaign from passing");
    return static_cast<double>(nodeRuns);
  };
  return (count(true) - count(false)) / size;
}

}  // namespace burnin::fleet
