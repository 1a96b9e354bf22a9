#pragma once

#include "core/campaign/model/actions.hpp"
#include "machine/system/process.hpp"

namespace burnin::cli {

/// Where the worker and the tests' tools are.
struct WorkerPlace {
  std::string program;
  /// By kind of test, a shell command that runs its arguments in a container.
  std::map<std::string, std::string> containers;
};

/// What stands for the workload's pod on this machine.
Command workerCommand(const CreateWorkload& workload, const WorkerPlace& place);

}  // namespace burnin::cli
