#pragma once

#include <atomic>

#include "kube/client.hpp"
#include "kube/clock.hpp"

namespace burnin::kube {

/// Leader election on a Lease. One thread acquires, keeps and releases it; any may ask about it.
class Lease {
 public:
  Lease(Cluster& cluster, const std::string& ns, std::string identity, Duration duration);

  /// Waits for the lease. False if it was stopped first.
  bool acquire(const std::stop_token& stop);

  /// Renews it until it is lost or we are stopped.
  void keep(const std::stop_token& stop);

  /// Lets a successor start at once. Call it only after the last write.
  void release();

  /// Turns false well before another may take over, even if this process was frozen meanwhile.
  bool held() const { return SteadyClock::now() < heldUntil_.load(); }

  /// Whether the last attempt got an answer.
  bool reachable() const { return reachable_; }

 private:
  void attempt(const std::stop_token& stop);
  void claim(const std::stop_token& stop);
  Duration retryInterval() const { return duration_ * 2 / 15; }

  Client client_;
  std::string collection_;
  std::string identity_;
  Duration duration_;
  std::string seenVersion_;
  SteadyClock::time_point seenAt_;
  std::atomic<SteadyClock::time_point> heldUntil_;
  std::atomic<bool> reachable_ = false;
};

}  // namespace burnin::kube
