#pragma once

#include "core/campaign/decide.hpp"

namespace burnin {

/// How a run goes.
struct Script {
  Duration length{};
  /// The single node's report, or the launcher's.
  ResultDocument report;
};

/// Plays the API server and the kubelets for `decide`, in memory and with a clock of its own.
class SimulatedCluster {
 public:
  virtual ~SimulatedCluster() = default;

  Meta newMeta(const std::string& name);
  Campaign& addCampaign(const std::string& name, std::shared_ptr<const CampaignSpec> spec);

  /// Decides and writes until nothing is left to do now, and moves the clock to what happens next.
  void advanceToNextEvent();
  bool allCompleted() const;

  Observed observed;
  Timeouts timeouts;
  Time now{std::chrono::hours{1}};

 protected:
  virtual Actions decisions() const { return decide(observed, timeouts, now); }
  virtual Script play(const CreateWorkload& workload) = 0;
  /// Asked before each write.
  virtual bool survives() { return true; }
  virtual void store(Result& result, const ResultStatus& status);
  virtual void nodeEdited(const Node& /*node*/) {}
  /// Only a cluster that decides with `tendFleet` meets these.
  virtual void apply(const FleetChange& /*change*/) {}

  void apply(const Action& action);
  void finishPods();

  /// By pod, when it ends and with what.
  std::map<std::string, std::pair<Time, ResultDocument>> endings;

 private:
  void apply(const SetFinalizers& change);
  void apply(const SetCampaignStatus& change);
  void apply(const CreateResult& change);
  void apply(const UpdateResults& change);
  void apply(const EditNode& change);
  void apply(const CreateWorkload& change);
  void apply(const DeleteWorkload& change);
  /// It admits every pod, and makes nothing beside a workload.
  static void apply(const TryPods& /*change*/) {}
  static void apply(const DeleteCompanion& /*change*/) {}
  void apply(const SetLedger& change);
  /// Whether `seen` is still current, in which case the object gets a new version.
  bool supersede(Meta& stored, const Meta& seen);

  uint64_t version_ = 0;
};

}  // namespace burnin
