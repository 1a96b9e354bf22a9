#pragma once

#include <nlohmann/json_fwd.hpp>

#include "core/campaign/model/actions.hpp"

/// What a pod gets to reach the other nodes of its run.
namespace burnin::workloads {

/// In the nodes' own network each run has another, so that no neighbour's port holds a test up for good.
int sshPortOf(const CreateWorkload& workload);

/// Keeps the capabilities that the container already has.
void addCapability(nlohmann::json& container, const char* name);

/// The `emptyDir` for /dev/shm.
nlohmann::json sharedMemoryFor(const PodAsks& asks);

/// Gives the pod the run's attachments and what `pod` asks for, and has its worker check that they came.
void joinNetwork(nlohmann::json& podSpec, const CreateWorkload& workload, bool occupiesNode);

}  // namespace burnin::workloads
