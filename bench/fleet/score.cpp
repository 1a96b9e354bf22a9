#include "bench/fleet/score.hpp"
#include "core/api/limit.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace burnin::fleet {

std::string Score::addPersistent(int node, const Fault& fault, const Judgement& judgement) {
  persistentNamed.add(judgement.blamed.contains(node));
  const bool isFound = judgement.blamed.contains(node) || judgement.inFinding.contains(node);
  persistentFound.add(isFound);
  persistentWarned.add(isFound || judgement.warned.contains(node));
  const bool isMild = fault.effect == Effect::Slow && fault.loss < kUsualLimit;
  if (!isFound && !(isMild && judgement.warned.contains(node))) return fmt::format(" missed n{:04};", node);
  const auto search = judgement.searches.find(node);
  if (search == judgement.searches.end()) return {};
  const auto [taken, scarce, time] = search->second;
  ++(scarce ? roundsWhenScarce : rounds)[taken];
  elapsed += time;
  return taken > (scarce ? 3 : 2) ? fmt::format(" took {} rounds for n{:04};", taken, node) : "";
}

std::string Score::add(const World& world, const Judgement& judgement) {
  std::string misses = judgement.ended ? "" : " the campaign did not end;";
  endless += judgement.ended ? 0 : 1;
  const bool hasGoodNetwork = world.links.empty() && !world.badSwitch;
  const bool sharesACause = world.settings.hasSecondClass || world.settings.hasHotRack;
  for (int node = 0; node < std::ssize(world.machines); ++node) {
    const auto& fault = world.machines[static_cast<size_t>(node)].fault;
    const bool blamed = judgement.blamed.contains(node);
    if (!fault) {
      healthyBlamed.add(blamed);
      if (hasGoodNetwork && !sharesACause) healthyUndecided.add(judgement.undecided.contains(node));
      if (blamed) misses += fmt::format(" blamed healthy n{:04};", node);
    } else if (fault->intermittent) {
      intermittentNamed.add(blamed);
    } else {
      misses += addPersistent(node, *fault, judgement);
    }
  }
  const bool hasIntermittent = std::ranges::any_of(
      world.machines, [](const Machine& machine) { return machine.fault && machine.fault->intermittent; });
  if (hasGoodNetwork && !hasIntermittent && !sharesACause) {
    fleetsWithFalseFindings.add(judgement.findings > 0);
    if (judgement.findings > 0) misses += " false finding;";
  }
  if (world.badSwitch) badSwitchesFound.add(judgement.findings > 0);
  if (world.badSwitch && judgement.findings == 0) misses += " no finding for its switch;";
  nodeRuns += judgement.nodeRuns;
  nodes += world.machines.size();
  return misses;
}

}  // namespace burnin::fleet
