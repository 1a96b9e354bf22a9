#pragma once

#include "core/api/inventory.hpp"
#include "workload-images/worker/health/history.hpp"

// A node with less of an amount than its peers fails. So an amount is given only where a healthy machine
// shows the same when idle and busy, and whatever its tenants do.
namespace burnin::worker {

/// All but the GPUs.
Inventory readMachine(const std::string& sysfs);

// Its parts.
void addHostParts(Inventory& inventory, const std::string& sysfs);
void addAdapters(Inventory& inventory, const std::string& sysfs);
void addDisks(Inventory& inventory, const std::string& sysfs);

void addGpus(Inventory& inventory, const NodeHistory& node);

}  // namespace burnin::worker
