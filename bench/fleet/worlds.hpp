#pragma once

#include "bench/fleet/world.hpp"

namespace burnin::fleet {

struct NamedWorld {
  std::string name;
  Settings settings;
};

/// The sorts of fleet that the benchmark runs. Without `measured` noise, those that need it are left out.
std::vector<NamedWorld> allWorlds(const std::shared_ptr<const Noise>& measured);

}  // namespace burnin::fleet
