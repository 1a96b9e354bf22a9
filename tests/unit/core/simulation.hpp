#pragma once

#include <nlohmann/json_fwd.hpp>

#include <functional>
#include <random>

#include "core/simulation/cluster.hpp"

namespace burnin::testing {

inline constexpr const char* kPassed = "Passed/AllTestsPassed";

/// A cluster in which the operator can die between any two writes.
class Simulation : public SimulatedCluster {
 public:
  struct Run {
    std::string campaign;
    CurrentRun plan;
    std::vector<std::string> nodes;
    Attachments attachments;
  };

  Simulation() { observed.quarantineBudget = {.amount = 100}; }

  Node& addNode(const std::string& name, int gpus = 8, const std::string& product = "H100");
  void addNodes(int count);
  void occupy(const std::string& node);
  /// `spec` is JSON. It selects every node unless it says otherwise.
  Campaign& addCampaign(const std::string& name, const std::string& spec);
  void setSuspended(const std::string& campaign, bool suspend);

  /// One decision and its writes, and then a second passes.
  void step();
  void runFor(Duration duration);
  /// False if some campaign is still going after a day.
  bool runToEnd();

  const ResultStatus& result(const std::string& node, const std::string& campaign = "burn") const;
  /// Such as "Failed/DataCorruption".
  std::string verdict(const std::string& node, const std::string& campaign = "burn") const;
  /// The status as the API server has it, with its evidence. Needs `storesJson`.
  nlohmann::json stored(const std::string& node, const std::string& campaign = "burn") const;
  std::set<std::string> tainted(std::string_view key) const;

  std::vector<Run> runs;
  /// The most nodes that each campaign ever held, by UID.
  std::map<std::string, int> mostReserved;
  /// Set if a workload was ever created on a node that had another, or that its campaign did not hold.
  bool trespassed = false;

  /// A run fails if it includes one of these.
  std::set<std::string> badNodes;
  /// If set, it gives the report of each run on a single node.
  std::function<ResultDocument(const std::string& node, const CreateWorkload&)> report;
  /// If set, it gives the report of each run on a group.
  std::function<ResultDocument(const std::vector<std::string>& nodes)> groupReport;
  /// Nodes whose kubelet never answers for a log.
  std::set<std::string> silentKubelets;
  /// Changes what a kubelet has as a pod's log.
  std::function<std::string(std::string)> editLog = [](std::string log) { return log; };
  /// Whether logs are stored by `decideLogs`, ahead of each whole decision.
  bool storesLogsAlone = false;
  /// Whether statuses go through their JSON, which is slower but keeps the evidence.
  bool storesJson = false;
  /// The chance that the operator dies before any one write.
  double crashRate = 0;
  int longestRunSeconds = 3;
  /// The time that a step takes while nothing happens.
  Duration idleStride = std::chrono::seconds{20};
  std::mt19937 random{1};

 protected:
  bool survives() override;
  void nodeEdited(const Node& node) override;

 private:
  Script play(const CreateWorkload& workload) override;
  void store(Result& result, const ResultStatus& status) override;
  void readLogs();

  bool crashed_ = false;
  std::map<std::string, std::shared_ptr<nlohmann::json>> statuses_;
};

}  // namespace burnin::testing
