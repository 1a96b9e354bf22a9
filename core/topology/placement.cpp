#include "core/topology/placement.hpp"

#include <algorithm>
#include <limits>
#include <stdexcept>

namespace burnin {
namespace {

/// Picking 12 of 24 takes C(25, 12) = 5,200,300 steps at most.
constexpr int kMaxSteps = 6'000'000;

/// Visits the sets in rising order of their indices, so that the first of equals wins.
class CheapestSet {
 public:
  /// `costs` is by candidate and candidate.
  CheapestSet(std::vector<std::vector<int>> costs, size_t count)
      : costs_(std::move(costs)), count_(count), twinBefore_(costs_.size()), isChosen_(costs_.size()) {
    for (size_t b = 0; b < costs_.size(); ++b) {
      for (size_t a = 0; a < b; ++a) {
        leastCost_ = std::min(leastCost_, costs_[a][b]);
        if (areTwins(a, b)) twinBefore_[b] = a;
      }
    }
  }

  std::vector<size_t> find() {
    extend(0, 0);
    return best_;
  }

 private:
  /// Twins have the same link to every other candidate, so the later is of use only beside the earlier.
  bool areTwins(size_t a, size_t b) const {
    for (size_t other = 0; other < costs_.size(); ++other) {
      if (other != a && other != b && costs_[a][other] != costs_[b][other]) return false;
    }
    return true;
  }

  static int pairsOf(size_t count) { return static_cast<int>(count * (count - 1) / 2); }

  void extend(size_t from, int cost) {
    const int pairsToCome = pairsOf(count_) - pairsOf(chosen_.size());
    if (cost + pairsToCome * leastCost_ >= bestCost_) return;
    if (chosen_.size() == count_) {
      best_ = chosen_;
      bestCost_ = cost;
      return;
    }
    for (auto next = from; next + count_ - chosen_.size() <= costs_.size(); ++next) {
      if (++steps_ > kMaxSteps) {
        throw std::invalid_argument("there are too many sets to compare; make at most " +
                                    std::to_string(kAlwaysSearchableGpus) + " GPUs available");
      }
      if (twinBefore_[next] && !isChosen_[*twinBefore_[next]]) continue;
      int added = 0;
      for (const auto other : chosen_) added += costs_[next][other];
      chosen_.push_back(next);
      isChosen_[next] = true;
      extend(next + 1, cost + added);
      isChosen_[next] = false;
      chosen_.pop_back();
    }
  }

  std::vector<std::vector<int>> costs_;
  size_t count_;
  std::vector<std::optional<size_t>> twinBefore_;
  int leastCost_ = std::numeric_limits<int>::max();
  std::vector<bool> isChosen_;
  std::vector<size_t> chosen_;
  std::vector<size_t> best_;
  int bestCost_ = std::numeric_limits<int>::max();
  int steps_ = 0;
};

}  // namespace

int linkCostOf(const Topology& topology, const std::vector<int>& gpus) {
  int cost = 0;
  for (const int a : gpus) {
    for (const int b : gpus) cost += a < b ? topology.links.at(a).at(b).cost : 0;
  }
  return cost;
}

std::vector<int> pickGpus(const Topology& topology, int count, PlacementPolicy policy,
                          const std::set<int>& available) {
  const std::vector candidates(available.begin(), available.end());
  for (const int gpu : candidates) {
    if (gpu < 0 || gpu >= topology.gpus()) {
      throw std::invalid_argument("there is no GPU" + std::to_string(gpu) + "; the last is GPU" +
                                  std::to_string(topology.gpus() - 1));
    }
  }
  if (count < 1 || count > std::ssize(candidates)) {
    throw std::invalid_argument("cannot pick " + std::to_string(count) + " of " +
                                std::to_string(candidates.size()) + " available GPUs");
  }
  const int sign = policy == PlacementPolicy::Pack ? 1 : -1;
  std::vector<std::vector<int>> costs;
  for (const int a : candidates) {
    auto& row = costs.emplace_back();
    for (const int b : candidates) row.push_back(sign * topology.links[a][b].cost);
  }
  std::vector<int> picked;
  for (const auto index : CheapestSet(std::move(costs), count).find()) picked.push_back(candidates[index]);
  return picked;
}

}  // namespace burnin
