#include "bench/fleet/worlds.hpp"

namespace burnin::fleet {

std::vector<NamedWorld> allWorlds(const std::shared_ptr<const Noise>& measured) {
  std::vector<NamedWorld> worlds{{"gaussian", {.mostNodes = 256}}};
  if (!measured) return worlds;
  const auto add = [&](const char* name, Settings settings) {
    settings.measured = measured;
    worlds.push_back({name, std::move(settings)});
  };
  add("good-network", {.mostNodes = 256, .hasNetworkFaults = false});
  add("bad-network", {.mostNodes = 256});
  add("crashes", {.mostNodes = 32, .hasNetworkFaults = false, .crashRate = 0.02});
  add("dips", {.mostNodes = 64, .hasNetworkFaults = false, .dipRate = 0.03});
  add("faults-of-7", {.mostNodes = 128, .iterations = 1, .hasNetworkFaults = false, .onlyLoss = 0.07});
  add("capped",
      {.fewestNodes = 16, .mostNodes = 128, .iterations = 1, .hasNetworkFaults = false, .capPercent = 25});
  add("batches-of-1", {.mostNodes = 32, .iterations = 1, .hasNetworkFaults = false, .batchSize = 1});
  const Settings unlabelled{
      .fewestNodes = 16, .mostNodes = 96, .iterations = 2, .hasNetworkFaults = false, .labelsRacks = false};
  for (const auto& [name, cause] : {std::pair{"two-classes", &Settings::hasSecondClass},
                                    {"hot-rack", &Settings::hasHotRack},
                                    {"bad-switch", &Settings::hasBadSwitch}}) {
    auto settings = unlabelled;
    settings.*cause = true;
    settings.hasNetworkFaults = settings.hasBadSwitch;
    add(name, settings);
  }
  add("small-racks", {.mostNodes = 256, .iterations = 2, .labelsRacks = false});
  return worlds;
}

}  // namespace burnin::fleet
