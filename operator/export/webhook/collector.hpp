#pragma once

#include "kube/cache.hpp"
#include "operator/export/webhook/outbox.hpp"

namespace burnin::webhook {

/// Queues the events of the campaigns that have the webhook's finalizer, and then removes that. An event is
/// queued before its id is stored, so a crash can repeat it but not lose it.
class Collector {
 public:
  Collector(const Settings& settings, kube::Cache& cache, Outbox& outbox)
      : settings_(settings), cache_(cache), outbox_(outbox) {}

  /// The campaigns that may have something to tell.
  std::vector<Meta> owing();

  /// Queues a batch of its new events, and says whether there were any. Throws if a write fails.
  bool collect(const Meta& campaign);

 private:
  struct Queued {
    Ids ids;
    bool stored = true;
  };

  struct News {
    std::vector<Message> messages;
    Ids ids;
    /// Set once no more can come.
    std::optional<Campaign> ended;
  };

  News newsOf(const Observed& observed, const Meta& campaign, const Ids& queued) const;
  void store(const Meta& campaign, Queued& queued);

  const Settings& settings_;
  kube::Cache& cache_;
  Outbox& outbox_;
  /// By campaign UID.
  std::map<std::string, Queued> queued_;
};

}  // namespace burnin::webhook
