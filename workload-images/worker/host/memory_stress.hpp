#pragma once

#include "machine/system/process.hpp"
#include "workload-images/worker/host/memory_plan.hpp"
#include "workload-images/worker/host/options.hpp"

namespace burnin::worker {

/// The plan for the memory that is free now. Throws Inconclusive if there is too little.
std::vector<MemoryShare> planMemoryNow(const HostOptions& options);

/// Runs `tool`, which is stressapptest, on each NUMA node until `end`, and starts again with less if the node
/// gets short of memory. A pass has the measurements `memoryTestedGib` and `memoryCheckedGib`.
ResultDocument stressMemory(const Command& tool, const HostOptions& options, Clock::time_point end,
                            const Stop& stop);

}  // namespace burnin::worker
