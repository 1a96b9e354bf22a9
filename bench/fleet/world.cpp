#include "bench/fleet/world.hpp"

#include <algorithm>
#include <cmath>

namespace burnin::fleet {
namespace {

constexpr int kFewestOfAModel = 5;
constexpr double kMostBad = 0.1;
constexpr double kLeastLoss = 0.12;
// Of a run, for each.
constexpr double kEvictions = 0.005;
constexpr double kHarnessFailures = 0.005;

}  // namespace

World::World(unsigned seed, Settings given)
    : settings(std::move(given)), random(seed), noise_(between(settings.leastNoise, settings.mostNoise)) {
  const auto count =
      static_cast<int>(std::exp(between(std::log(settings.fewestNodes), std::log(settings.mostNodes + 1))));
  const double spread = between(settings.leastSpread, settings.mostSpread);
  const bool sharesACause = settings.hasSecondClass || settings.hasHotRack || settings.hasBadSwitch;
  const int models = sharesACause ? 1 : std::min(1 + upTo(3), std::max(1, count / kFewestOfAModel));
  // A cause that is shared holds from a tenth to a third of the fleet.
  const int rackSize = sharesACause ? std::max(4, (count + 9) / 10 + upTo(count / 5)) : 4 << upTo(3);
  for (int i = 0; i < count; ++i) {
    const int model = i * models / count;
    machines.push_back(
        {model, i / rackSize, (1 + model) * (1 + spread * std::normal_distribution{}(random))});
    if (const auto& measured = settings.measured) {
      machines.back().speed = 1 + model;
      machines.back().runs = &measured->at(static_cast<size_t>(upTo(static_cast<int>(measured->size()))));
    }
  }
  const int smallestModel = count / models;
  if (happens(0.75)) {
    groupSizes = {1, std::min(2 << upTo(6), std::max(2, smallestModel / 2))};
    // Where most large groups hold a node that slows them, none stands out.
    if (groupSizes.back() > 2) groupSizes.push_back(2);
  }
  if (settings.batchSize) groupSizes = {1};
  if (settings.capPercent < 100) groupSizes = {1, 2};
  breakThings();
  slowHealthyNodes();
}

void World::slowHealthyNodes() {
  if (!settings.hasSecondClass && !settings.hasHotRack) return;
  const int hotRack = upTo(machines.back().rack);
  const double loss = settings.hasHotRack ? between(0.1, 0.3) : 0.07;
  for (size_t i = 0; i < machines.size(); ++i) {
    auto& machine = machines[i];
    if (settings.hasHotRack ? machine.rack != hotRack : i % 4 != 1) continue;
    machine.speed *= 1 - loss;
    machine.fault.reset();
  }
}

Fault World::drawFault() {
  return {.effect = static_cast<Effect>(upTo(3)),
          .loss = happens(0.5) ? kLeastLoss : between(kLeastLoss, 0.7)};
}

void World::breakThings() {
  const auto count = static_cast<int>(machines.size());
  if (const int racks = machines.back().rack + 1;
      racks >= 3 && settings.hasNetworkFaults && (happens(0.15) || settings.hasBadSwitch)) {
    badSwitch = {upTo(racks - 1), happens(0.5), drawFault()};
    // No company excuses a wrong answer, so only a label can tell that it is the switch's.
    if (!settings.labelsRacks && badSwitch->fault.effect == Effect::Wrong)
      badSwitch->fault.effect = Effect::Crash;
  }
  const auto badNodes = static_cast<int>(
      std::min(between(0, kMostBad) * count + between(0, 1), std::max(1.0, kMostBad * count)));
  for (int i = 0; i < badNodes; ++i) {
    auto& machine = machines.at(static_cast<size_t>(upTo(count)));
    auto fault = drawFault();
    // Behind a bad switch, no test could tell such a fault from the switch's.
    fault.onlyInGroups = happens(0.33) && !(badSwitch && badSwitch->rack == machine.rack);
    fault.intermittent = happens(0.25);
    // Two that went down together would be each other's excuse.
    if (i == 0 && happens(0.2)) fault = {.effect = Effect::Down};
    if (settings.onlyLoss) fault = {.effect = Effect::Slow, .loss = *settings.onlyLoss};
    if (settings.batchSize && (fault.onlyInGroups || fault.effect == Effect::Down)) continue;
    machine.fault = fault;
  }
  for (int i = settings.hasNetworkFaults && happens(0.25) ? 1 + upTo(3) : 0; i > 0; --i) {
    // Neighbours, so that the first groups meet it.
    const int one = upTo(count - 1);
    links.push_back({one, one + 1, drawFault()});
  }
}

std::vector<std::pair<int, Fault>> World::faultsIn(std::span<const int> nodes) const {
  std::vector<std::pair<int, Fault>> faults;
  size_t behindSwitch = 0;
  for (const int node : nodes) {
    const auto& machine = machines.at(static_cast<size_t>(node));
    if (machine.fault && (nodes.size() > 1 || !machine.fault->onlyInGroups))
      faults.emplace_back(node, *machine.fault);
    if (badSwitch && machine.rack == badSwitch->rack) ++behindSwitch;
  }
  for (const auto& link : links) {
    if (std::ranges::count(nodes, link.one) + std::ranges::count(nodes, link.other) == 2)
      faults.emplace_back(link.one, link.fault);
  }
  if (nodes.size() > 1 && behindSwitch > 0 && (behindSwitch < nodes.size() || !badSwitch->onlyUplink)) {
    faults.emplace_back(0, badSwitch->fault);
  }
  return faults;
}

RunResult World::run(std::span<const int> nodes) {
  if (happens(kEvictions)) return {RunResult::Kind::Evicted};
  if (happens(kHarnessFailures)) return {RunResult::Kind::HarnessFailed};
  // A job goes at the pace of its slowest node, and the larger the slower.
  RunResult result{.speed = INFINITY};
  for (const int node : nodes) {
    const auto& [model, rack, speed, fault, runs] = machines.at(static_cast<size_t>(node));
    const double run =
        runs != nullptr ? runs->at(static_cast<size_t>(upTo(static_cast<int>(runs->size())))) : 1;
    result.speed = std::min(result.speed, speed * run);
  }
  if (settings.crashRate > 0 && happens(settings.crashRate)) return {RunResult::Kind::Crashed};
  double loss = settings.dipRate > 0 && happens(settings.dipRate) ? 0.15 : 0;
  for (const auto& [node, fault] : faultsIn(nodes)) {
    if (fault.intermittent && happens(0.5)) continue;
    if (fault.effect == Effect::Down) return {RunResult::Kind::NodeDown, 0, node};
    if (fault.effect == Effect::Crash) return {RunResult::Kind::Crashed};
    if (fault.effect == Effect::Wrong) result.kind = RunResult::Kind::Wrong;
    if (fault.effect == Effect::Slow) loss = std::max(loss, fault.loss);
  }
  result.speed *= (1 - loss) * (1 - 0.03 * std::log2(nodes.size()));
  if (!settings.measured) result.speed *= 1 + noise_ * std::normal_distribution{}(random);
  return result;
}

}  // namespace burnin::fleet
