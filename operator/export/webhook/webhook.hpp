#pragma once

#include <atomic>

#include "kube/cache.hpp"
#include "kube/lease.hpp"
#include "operator/export/webhook/health.hpp"
#include "operator/export/webhook/outbox.hpp"

namespace burnin::webhook {

/// Tells a receiver of verdicts and finished campaigns. One thread copies them from the cache to an outbox
/// in the cluster, and another empties that, so the receiver holds up neither a verdict nor a deletion.
class Webhook {
 public:
  /// Throws if the settings cannot work.
  Webhook(Settings settings, kube::Cluster& cluster, kube::Cache& cache, const kube::Lease& lease,
          std::string ns);

  /// Works for as long as the threads live. There are none without a URL.
  [[nodiscard]] std::vector<std::jthread> start();

  Health health() const { return {receiver_ != nullptr, attempts_.counts(), oldestQueued_}; }

 private:
  void collect(const std::stop_token& stop);
  void deliver(const std::stop_token& stop);
  /// False if it was stopped first.
  bool deliverOrGiveUp(Outbox& outbox, const Batch& batch, size_t number, const std::stop_token& stop);
  /// Sends a message, or sets it aside if it is rejected. Throws if it did neither.
  void deliverOnce(Outbox& outbox, const Batch& batch, size_t number, const std::stop_token& stop);

  Settings settings_;
  kube::Cluster& cluster_;
  kube::Cache& cache_;
  const kube::Lease& lease_;
  std::string namespace_;
  std::unique_ptr<Receiver> receiver_;
  /// Spares the API server a list while the outbox is known to be empty.
  std::atomic<bool> mayHaveMail_ = true;
  std::atomic<Time> oldestQueued_;
  kube::Tally attempts_;
};

}  // namespace burnin::webhook
