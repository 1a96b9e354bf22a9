#include "core/topology/fabric.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <map>
#include <numeric>
#include <tuple>

namespace burnin {
namespace {

using Adapters = std::vector<Adapter>;

constexpr double kLeastDedicatedGigabits = 100;
// The bridge to an HGX board's NVSwitches has four, and a card for a network has two at most.
constexpr int kSwitchBridgeFunctions = 4;

std::string cardOf(const Adapter& adapter) {
  return adapter.function.empty() ? adapter.name : adapter.function.substr(0, adapter.function.rfind('.'));
}

auto physicalPortOf(const Adapter& adapter) {
  return std::pair{adapter.function.empty() ? adapter.name : adapter.function, adapter.port};
}

/// In PCI order, with the function that is of most use to the pod for each physical port.
Adapters physicalPorts(Adapters adapters) {
  std::ranges::sort(adapters, {}, [](const Adapter& each) {
    return std::tuple{physicalPortOf(each), !each.isUsable(), !each.active, each.virtualFunction, each.name};
  });
  adapters.erase(std::ranges::unique(adapters, {}, physicalPortOf).begin(), adapters.end());
  return adapters;
}

/// Only root can read the mark, so the card's shape counts too.
void dropSwitchBridges(Adapters& adapters) {
  std::map<std::string, int> signs;
  for (const auto& adapter : adapters) {
    if (adapter.marksSwitch) signs[cardOf(adapter)] += kSwitchBridgeFunctions;
    if (adapter.transport == Transport::InfiniBand && adapter.port == 1 && !adapter.virtualFunction &&
        adapter.gigabits <= kLeastDedicatedGigabits)
      ++signs[cardOf(adapter)];
  }
  std::erase_if(adapters, [&](const Adapter& each) { return signs[cardOf(each)] >= kSwitchBridgeFunctions; });
}

class Distances {
 public:
  Distances(const Topology* topology, int gpus)
      : topology_(topology), gpus_(topology != nullptr ? topology->gpus() : std::max(gpus, 1)) {}

  int gpus() const { return gpus_; }

  bool knows(const Adapter& adapter) const {
    return topology_ != nullptr && std::ranges::count(topology_->nicNames, adapter.name) > 0;
  }

  int cost(int gpu, const Adapter& adapter) const {
    if (!knows(adapter)) return linkNamed("SYS")->cost;
    const auto& names = topology_->nicNames;
    return topology_->linkToNic(gpu, static_cast<int>(std::ranges::find(names, adapter.name) - names.begin()))
        .cost;
  }

  bool sharesSwitch(int gpu, const Adapter& adapter) const {
    return cost(gpu, adapter) <= linkNamed("PXB")->cost;
  }

  bool isBesideAGpu(const Adapter& adapter) const { return gpusBeside({adapter}) > 0; }

  int gpusBeside(const Adapters& adapters) const {
    int count = 0;
    for (int gpu = 0; gpu < gpus_; ++gpu)
      count += std::ranges::any_of(adapters, [&](const Adapter& each) { return sharesSwitch(gpu, each); });
    return count;
  }

  int nearest(int gpu, const Adapters& adapters) const {
    int least = INT32_MAX;
    for (const auto& adapter : adapters) least = std::min(least, cost(gpu, adapter));
    return least;
  }

 private:
  const Topology* topology_;
  int gpus_;
};

/// Whether there are several cards, either beside GPUs or one for every two GPUs.
bool areSeveralForGpus(const Adapters& adapters, const Distances& distances) {
  std::set<std::string> cards;
  for (const auto& adapter : adapters) cards.insert(cardOf(adapter));
  return cards.size() >= 2 &&
         (distances.gpusBeside(adapters) > 0 || 2 * std::ssize(cards) >= distances.gpus());
}

bool isFast(const Adapter& adapter) {
  return adapter.transport != Transport::Roce ||
         (adapter.active && adapter.gigabits >= kLeastDedicatedGigabits);
}

/// Most Ethernet cards can do RoCE, whether or not their network can. So it takes several fast ones.
bool isDedicated(Adapters rails, const Distances& distances) {
  std::erase_if(rails, std::not_fn(isFast));
  return !rails.empty() &&
         (rails.front().transport != Transport::Roce || areSeveralForGpus(rails, distances));
}

/// Those that speak for the kind of `model`. Nobody fits several InfiniBand or EFA cards for a front end, so
/// these count even when they are down.
Adapters kindOf(const Adapter& model, Adapters adapters, const Distances& distances) {
  std::erase_if(adapters, [&](const Adapter& each) { return !each.isLike(model); });
  if (model.transport == Transport::Roce || !areSeveralForGpus(adapters, distances))
    std::erase_if(adapters, std::not_fn(&Adapter::active));
  return adapters;
}

/// Those that may be rails. Cards for storage can have the same chip, but are farther from the GPUs.
Adapters candidatesAmong(const Adapters& adapters, const Distances& distances) {
  const auto best = std::ranges::max(adapters, {}, [&](const Adapter& adapter) {
    const auto kind = kindOf(adapter, adapters, distances);
    double gigabits = 0;
    for (const auto& each : kind) gigabits += each.active ? each.gigabits : 0;
    return std::tuple{!kind.empty(),
                      std::ranges::any_of(kind, isFast),
                      isDedicated(kind, distances),
                      distances.gpusBeside(kind),
                      gigabits,
                      adapter.transport == Transport::InfiniBand,
                      kind.size()};
  });
  const auto kind = kindOf(best, adapters, distances);
  if (kind.empty()) return {};
  const bool someAreBeside = distances.gpusBeside(kind) > 0;
  auto candidates = adapters;
  std::erase_if(candidates, [&](const Adapter& each) {
    return !each.isLike(best) || (someAreBeside && !distances.isBesideAGpu(each));
  });
  return candidates;
}

/// Gives each of `gpus` one of its nearest free adapters, and returns those that got one.
std::vector<int> dealRound(Adapters& adapters, const std::vector<int>& gpus, const Distances& distances) {
  std::vector<int> served;
  for (const int gpu : gpus) {
    const int nearest = distances.nearest(gpu, adapters);
    const auto free = std::ranges::find_if(adapters, [&](const Adapter& each) {
      return each.gpus.empty() && distances.cost(gpu, each) == nearest;
    });
    if (free == adapters.end()) continue;
    free->gpus = {gpu};
    served.push_back(gpu);
  }
  return served;
}

/// A GPU may have several adapters if all do. One card too many is for something else.
Adapters dealRails(Adapters adapters, const Distances& distances) {
  std::ranges::stable_sort(adapters, std::greater{}, [](const Adapter& each) {
    return std::tuple{each.active, each.opens, each.gigabits};
  });
  std::vector<int> gpus(distances.gpus());
  std::iota(gpus.begin(), gpus.end(), 0);
  std::ranges::stable_sort(gpus, {}, [&](int gpu) { return distances.nearest(gpu, adapters); });
  const auto served = dealRound(adapters, gpus, distances);
  for (auto next = adapters; !served.empty() && dealRound(next, served, distances) == served;)
    adapters = next;
  std::erase_if(adapters, [](const Adapter& each) { return each.gpus.empty(); });
  std::ranges::sort(adapters, {}, physicalPortOf);
  return adapters;
}

void giveEveryGpuARail(Adapters& rails, const Distances& distances) {
  const auto count = static_cast<int>(rails.size());
  const int gpus = distances.gpus();
  if (!distances.knows(rails.front())) {
    // As with EFA. GPUs and adapters both follow the PCI bus.
    for (int rail = 0; rail < count; ++rail) rails[rail].gpus = {rail * gpus / count};
  }
  for (int gpu = 0; gpu < gpus; ++gpu) {
    const auto serves = [&](const Adapter& rail) { return std::ranges::count(rail.gpus, gpu) > 0; };
    if (std::ranges::any_of(rails, serves)) continue;
    std::ranges::min_element(rails, {}, [&](const Adapter& rail) {
      return std::pair{distances.cost(gpu, rail), std::abs(gpu - rail.gpus.front())};
    })->gpus.push_back(gpu);
  }
}

}  // namespace

std::string_view nameOf(Transport transport) {
  constexpr auto kNames = std::to_array<std::string_view>({"InfiniBand", "RoCE", "EFA", "TCP", "NVLink"});
  return kNames.at(static_cast<size_t>(transport));
}

RdmaFabric chooseFabric(std::vector<Adapter> adapters, const Topology* topology, int gpus) {
  RdmaFabric fabric{.others = physicalPorts(std::move(adapters))};
  dropSwitchBridges(fabric.others);
  if (fabric.others.empty()) return fabric;
  const Distances distances(topology, gpus);
  fabric.rails = dealRails(candidatesAmong(fabric.others, distances), distances);
  if (fabric.rails.empty()) return fabric;
  giveEveryGpuARail(fabric.rails, distances);
  fabric.dedicated = isDedicated(fabric.rails, distances);
  std::erase_if(fabric.others, [&](const Adapter& each) {
    return std::ranges::count(fabric.rails, each.portName(), &Adapter::portName) > 0;
  });
  return fabric;
}

std::vector<Adapter> railsDown(const RdmaFabric& fabric) {
  if (!fabric.dedicated) return {};
  std::map<std::string, int> portsUp;
  for (const auto& rail : fabric.rails) portsUp[cardOf(rail)] += rail.active ? 1 : 0;
  auto down = fabric.rails;
  std::erase_if(down, [&](const Adapter& rail) {
    // The other cards show how many cables one should have.
    const int own = portsUp.at(cardOf(rail));
    const auto better = std::ranges::count_if(portsUp, [&](const auto& card) { return card.second > own; });
    return rail.active || (own > 0 && 2 * better <= std::ssize(portsUp));
  });
  return down;
}

}  // namespace burnin
