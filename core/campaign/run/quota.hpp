#pragma once

#include "core/campaign/model/context.hpp"
#include "core/campaign/run/assessment.hpp"

namespace burnin {

/// The runs that wait for room in the namespace's ResourceQuota, during one decision.
///
/// A job's controller makes as many pods as there is room for, so jobs that each have some could wait for
/// each other for ever. The oldest of them keeps its pods, and has all new room until it is whole.
class QuotaQueue {
 public:
  enum class Place {
    /// The quota is not in its way, or nothing runs that could make room.
    None,
    /// It waits, for as long as it takes, and its workload is tried again.
    Front,
    Back,
    /// It gives its pods up and is planned again.
    Out,
  };

  explicit QuotaQueue(const Context& context);

  Place placeOf(const RunEvidence& evidence, const ResultStatus& stored);

  /// Whether to try the workload of a job that lacks pods. Only that shows whether a quota refuses them.
  bool shouldProbe(const RunEvidence& evidence);

 private:
  bool isOverQuota(const std::string& run) const;
  bool canOthersMakeRoom(const std::string& run) const;

  const Context& context_;
  const Job* oldestShort_ = nullptr;
  /// Two of the runs that have pods and are not over the quota, so that one is another run's.
  std::set<std::string_view> moving_;
  int tries_ = 0;
};

}  // namespace burnin
