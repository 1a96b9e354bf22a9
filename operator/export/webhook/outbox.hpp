#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/api/campaign.hpp"
#include "kube/client.hpp"
#include "operator/export/webhook/receiver.hpp"

namespace burnin::webhook {

struct Batch {
  std::string name;
  Time queued;
  std::vector<Message> messages;
};

struct LastEvent {
  int revision = 0;
  std::string id;
};

/// By the digest of a result's UID, or of the campaign's own.
using Ids = std::map<uint64_t, LastEvent>;

/// The webhook's state in the cluster, for one thread: a ConfigMap for each batch of undelivered events, one
/// for each rejected event, and one for each unfinished campaign with the ids that it has queued. No cache
/// holds either.
class Outbox {
 public:
  Outbox(kube::Cluster& cluster, const std::string& ns, std::stop_token stop);

  void push(const std::vector<Message>& messages);
  std::optional<Batch> oldest();
  void remove(const Batch& batch);

  /// Keeps one of a batch's messages for a person to look at.
  void setAside(const Batch& batch, size_t message);
  void forgetSetAside(Time before);

  Ids queuedFor(const Meta& campaign);
  void setQueued(const Meta& campaign, const Ids& ids);
  /// Lets the campaign be deleted, and forgets its ids.
  void release(const Meta& campaign, std::vector<std::string> finalizers);

 private:
  void create(const std::string& name, const char* state, const std::string& lines);
  std::optional<Batch> oldestIn(const char* state);
  /// Absent for a 404.
  std::optional<std::string> sendIfThere(const kube::Request& request);
  std::string pathOfIds(const Meta& campaign) const;

  kube::Client client_;
  std::string collection_;
  std::stop_token stop_;
  Time lastPush_;
};

}  // namespace burnin::webhook
