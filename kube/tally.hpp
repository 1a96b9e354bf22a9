#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace burnin::kube {

/// Counts for the metrics, by label values. Safe to share between threads.
class Tally {
 public:
  using Counts = std::map<std::vector<std::string>, uint64_t>;

  void add(const std::vector<std::string>& labels) {
    const std::scoped_lock lock{mutex_};
    ++counts_[labels];
  }

  Counts counts() const {
    const std::scoped_lock lock{mutex_};
    return counts_;
  }

 private:
  mutable std::mutex mutex_;
  Counts counts_;
};

}  // namespace burnin::kube
