#include "core/topology/rank_plan.hpp"

#include <algorithm>
#include <map>

#include "core/topology/cut_lists.hpp"

namespace burnin {
namespace {

/// Rising. A core goes by the number of its first thread.
using Cores = std::vector<int>;

bool repeatsAfterAGap(const std::vector<int>& cpus) {
  const auto half = cpus.size() / 2;
  for (size_t i = 0; i < half; ++i) {
    if (cpus[half + i] - cpus[i] != cpus[half] - cpus[0]) return false;
  }
  return cpus[half] > cpus[half - 1] + 1;
}

/// The usable CPUs, and the cores that they are threads of.
class Machine {
 public:
  Machine(const Topology& topology, const PlanOptions& options) : usable_(options.cpuset.value_or(CpuSet{})) {
    std::map<int, int> firstThreads;
    for (const auto& affinity : topology.affinities) {
      const std::vector cpus(affinity.cpus.begin(), affinity.cpus.end());
      if (!options.cpuset) usable_.insert(cpus.begin(), cpus.end());
      if (cpus.empty() || cpus.size() % 2 != 0) continue;
      // The halves of a cut list are not those of the whole.
      if (!options.twoThreadsPerCore.value_or(!affinity.mayBeCut && repeatsAfterAGap(cpus))) continue;
      const auto half = cpus.size() / 2;
      for (size_t i = 0; i < half; ++i) firstThreads.emplace(cpus[half + i], cpus[i]);
    }
    for (const int cpu : usable_) threads_[firstThreads.contains(cpu) ? firstThreads[cpu] : cpu].insert(cpu);
  }

  /// Those whose usable threads are all among `cpus`.
  Cores coresWithin(const CpuSet& cpus) const {
    Cores cores;
    for (const auto& [core, threads] : threads_) {
      if (std::ranges::all_of(threads, [&](int cpu) { return cpus.contains(cpu); })) cores.push_back(core);
    }
    return cores;
  }

  Cores allCores() const { return coresWithin(usable_); }

  CpuSet cpusOf(const Cores& cores) const {
    CpuSet cpus;
    for (const int core : cores) cpus.insert(threads_.at(core).begin(), threads_.at(core).end());
    return cpus;
  }

 private:
  CpuSet usable_;
  std::map<int, CpuSet> threads_;
};

/// A rank's part in the dealing of cores.
struct Hand {
  Cores wanted;
  Cores held;
  /// All of `wanted` before this are taken.
  size_t next = 0;

  bool draw(std::set<int>& free) {
    while (next < wanted.size() && free.erase(wanted[next]) == 0) ++next;
    if (next == wanted.size()) return false;
    held.push_back(wanted[next++]);
    return true;
  }
};

/// Gives each hand one core: a near one, else one that no rank is near, else any.
void dealFirstCores(std::vector<Hand>& hands, const Cores& all, std::set<int>& free) {
  std::vector<Hand*> fewestChoicesFirst;
  std::set<int> spare = free;
  for (auto& hand : hands) {
    fewestChoicesFirst.push_back(&hand);
    for (const int core : hand.wanted) spare.erase(core);
  }
  std::ranges::stable_sort(fewestChoicesFirst, {}, [](const Hand* hand) { return hand->wanted.size(); });
  std::vector<Hand*> unserved;
  for (auto* hand : fewestChoicesFirst) {
    if (!hand->draw(free)) unserved.push_back(hand);
  }
  const auto far = spare.size() >= unserved.size() ? Cores(spare.begin(), spare.end()) : all;
  for (auto* hand : unserved) {
    Hand elsewhere{.wanted = far};
    if (elsewhere.draw(free)) *hand = std::move(elsewhere);
  }
}

/// Dealing interleaves the cores of like hands, but neighbouring cores share a cache.
void makeContiguous(std::vector<Hand>& hands) {
  std::map<Cores, std::set<int>> piles;
  for (const auto& hand : hands) piles[hand.wanted].insert(hand.held.begin(), hand.held.end());
  for (auto& hand : hands) {
    auto& pile = piles[hand.wanted];
    for (auto& core : hand.held) core = pile.extract(pile.begin()).value();
  }
}

void deal(std::vector<Hand>& hands, const Cores& all) {
  std::set<int> free(all.begin(), all.end());
  dealFirstCores(hands, all, free);
  for (bool drawn = true; drawn;) {
    drawn = false;
    for (auto& hand : hands) drawn = hand.draw(free) || drawn;
  }
  makeContiguous(hands);
  size_t turn = 0;
  for (auto& hand : hands) {
    const auto& choices = hand.wanted.empty() ? all : hand.wanted;
    if (hand.held.empty() && !choices.empty()) hand.held = {choices[turn++ % choices.size()]};
  }
}

std::optional<int> nearestNic(const Topology& topology, int gpu, const std::vector<RankPlan>& earlier,
                              const std::set<int>& unusable) {
  std::optional<int> best;
  const auto burden = [&](int nic) {
    return std::pair{topology.linkToNic(gpu, nic).cost,
                     std::ranges::count(earlier, std::optional{nic}, &RankPlan::nic)};
  };
  for (int nic = 0; nic < topology.nics(); ++nic) {
    if (!unusable.contains(nic) && (!best || burden(nic) < burden(*best))) best = nic;
  }
  return best;
}

}  // namespace

std::vector<RankPlan> planRanks(const Topology& asRead, const std::vector<int>& gpus,
                                const PlanOptions& options) {
  const bool hasCpuset = options.cpuset && !options.cpuset->empty();
  const auto topology = withListsContinued(asRead, hasCpuset ? *options.cpuset->rbegin() : 0);
  const Machine machine(topology, options);
  std::vector<Hand> hands;
  hands.reserve(gpus.size());
  for (const int gpu : gpus)
    hands.push_back({.wanted = machine.coresWithin(topology.affinities.at(gpu).cpus)});
  deal(hands, machine.allCores());

  std::map<int, int> holders;
  for (const auto& hand : hands) {
    for (const int core : hand.held) ++holders[core];
  }
  std::vector<RankPlan> ranks;
  for (const auto& hand : hands) {
    RankPlan rank{.gpu = gpus[ranks.size()], .cpus = machine.cpusOf(hand.held)};
    const auto& affinity = topology.affinities[rank.gpu];
    rank.threads = splitOffDriver(rank.cpus, affinity.cpus);
    if (!rank.threads) rank.threads = splitOffDriver(rank.cpus, rank.cpus);
    rank.near = !rank.cpus.empty() && std::ranges::includes(affinity.cpus, rank.cpus);
    rank.shared = std::ranges::any_of(hand.held, [&](int core) { return holders[core] > 1; });
    rank.memoryNode = affinity.memoryNode;
    rank.nic = nearestNic(topology, rank.gpu, ranks, options.unusableNics);
    ranks.push_back(std::move(rank));
  }
  return ranks;
}

}  // namespace burnin
