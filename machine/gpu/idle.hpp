#pragma once

#include "machine/system/stop.hpp"

namespace burnin {

/// Throws Inconclusive if other processes use a GPU for all of `patience`. A test would take their memory,
/// and their load would make a sound GPU seem slow. What NVML does not tell counts as idle.
void requireIdleGpus(Duration patience, const Stop& stop);

}  // namespace burnin
