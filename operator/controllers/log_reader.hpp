#pragma once

#include "core/campaign/run/log_queue.hpp"
#include "kube/cache.hpp"
#include "kube/clock.hpp"

namespace burnin::controllers {

/// Reads result documents from pods' logs into the cache. It has threads of its own, so no write ever
/// waits for a kubelet.
class LogReader {
 public:
  LogReader(kube::Cluster& cluster, kube::Cache& cache, std::string ns);

  /// Reads for as long as the threads live.
  [[nodiscard]] std::vector<std::jthread> start();

  /// Has each of `pods` answered for in bounded time, in this order, and forgets all others.
  void want(const std::vector<Meta>& pods);

  /// Until as many documents are there as may be held, or all that are wanted.
  void awaitReads(Duration timeout, const std::stop_token& stop);

 private:
  void serve(const std::stop_token& stop);
  std::optional<Meta> next(const std::stop_token& stop);
  std::optional<ResultDocument> read(kube::Client& client, const Meta& pod,
                                     const std::stop_token& stop) const;

  kube::Cluster& cluster_;
  kube::Cache& cache_;
  std::string namespace_;
  std::mutex mutex_;
  std::condition_variable_any changes_;
  LogQueue queue_;
  int reading_ = 0;
};

}  // namespace burnin::controllers
