#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "core/api/duration.hpp"
#include "core/api/meta.hpp"

namespace burnin {

/// The order in which pods' logs are read. A log waits for as long as those ahead of it can be read, and
/// is given up only when reads that failed have used up its patience.
class LogQueue {
 public:
  /// At most `maxHeld` documents are being read or have yet to be stored.
  LogQueue(size_t maxHeld, Duration patience) : maxHeld_(maxHeld), patience_(patience) {}

  /// Queues `pods` in this order, and forgets all others. Returns those that it gives up.
  std::vector<Meta> want(const std::vector<Meta>& pods);

  bool wants(const std::string& uid) const { return requests_.contains(uid); }
  bool hasNext() const { return !queue_.empty() && held_ < maxHeld_; }
  Meta next();
  void noteFailure(const std::string& uid, Duration took);

 private:
  struct Request {
    enum class State { Queued, Held, Unreadable };

    Duration wastedBefore;
    State state = State::Queued;
  };

  size_t maxHeld_;
  Duration patience_;
  /// By the pod's UID.
  std::unordered_map<std::string, Request> requests_;
  std::deque<Meta> queue_;
  size_t held_ = 0;
  /// The time of all reads that have failed.
  Duration wasted_{};
};

}  // namespace burnin
