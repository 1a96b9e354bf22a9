#pragma once

#include <unordered_map>

#include "core/campaign/decide.hpp"
#include "kube/lease.hpp"
#include "operator/controllers/log_reader.hpp"
#include "operator/controllers/writer.hpp"

namespace burnin::controllers {

/// Decides from the cache, makes the writes, and decides again. It never decides with a write in flight.
class Controller {
 public:
  Controller(kube::Cache& cache, const kube::Lease& lease, const Timeouts& timeouts,
             std::vector<Writer> writers, LogReader& logs);

  /// Until it is stopped, or has left nothing behind in an uninstallation; true in that case.
  bool run(const std::stop_token& stop);

  /// The epoch until it has decided once.
  Time lastDecision() const { return lastDecision_; }
  const kube::Tally& actions() const { return actions_; }

 private:
  struct Setback {
    kube::Backoff backoff;
    kube::SteadyClock::time_point retryAt;
    kube::SteadyClock::time_point began = kube::SteadyClock::now();
  };

  using Decision = Actions (*)(const Observed&, const Timeouts&, Time);

  Actions decideWhatIsDue();
  Actions decidePart(Decision decision);
  bool isPutOff(const std::string& target) const;
  /// Takes the failures that were just stored to their taints, without a whole decision for each step.
  void taintFailures(const std::stop_token& stop);
  /// Few logs are held at a time, and a whole decision for each few would cost more than storing them.
  void storeLogs(kube::SteadyClock::time_point deadline, const std::stop_token& stop);
  /// Whether it has to decide again at once, for a failure that is on its way to a taint.
  bool perform(Actions actions, kube::SteadyClock::time_point deadline, const std::stop_token& stop);
  void attempt(Writer& writer, const Action& action, const std::stop_token& stop);

  kube::Cache& cache_;
  const kube::Lease& lease_;
  Timeouts timeouts_;
  std::vector<Writer> writers_;
  LogReader& logs_;
  std::mutex setbacksMutex_;
  std::unordered_map<std::string, Setback> setbacks_;
  std::atomic<Time> lastDecision_;
  kube::Tally actions_;
};

}  // namespace burnin::controllers
