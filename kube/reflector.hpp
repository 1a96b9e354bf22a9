#pragma once

#include "kube/client.hpp"

namespace burnin::kube {

class Element;

/// Receives one collection from a reflector.
class Sink {
 public:
  virtual ~Sink() = default;

  /// A list at `version` is about to be put. Once it ends, what it lacked is gone.
  virtual void beginList(uint64_t version) = 0;
  virtual void endList(uint64_t version) = 0;
  virtual void listed(const Element& object) = 0;
  virtual void watched(const Element& object, bool deleted) = 0;
  /// The API server does not serve an optional collection.
  virtual void notServed() = 0;
  /// Its lists or watches fail time after time, or work again.
  virtual void setBroken(bool broken) = 0;
};

struct Collection {
  std::string path;
  std::string labelSelector;
  bool optional = false;
  int pageSize = 100;

  /// Such as nodes.
  std::string resource() const { return path.substr(path.rfind('/') + 1); }
};

/// Keeps `sink` up to date until stopped: a paged list, then one watch after another, and a new list
/// when they have fallen too far behind. The server ends each watch after about `watchTimeout`; one
/// that outlasts that has gone silent, and is dropped. `lists` counts the lists by collection.
void reflect(Cluster& cluster, const Collection& collection, Duration watchTimeout, Sink& sink, Tally& lists,
             const std::stop_token& stop);

}  // namespace burnin::kube
