#include "cli/run/worker_command.hpp"

#include <algorithm>
#include <utility>

#include "cli/local/local_campaign.hpp"
#include "machine/system/files.hpp"

namespace burnin::cli {
namespace {

// Under Slurm's variables, mpirun would take the whole allocation for its own, and each rank would take
// the job step's number for its own. A container's launcher needs them, and sets them anew.
// Open MPI also wants an SSH client, which on one node it never starts.
constexpr const char* kMpiOnOneNode = R"sh(
unset $(env | sed -En 's/^((SLURM|PMI|PMIX)_[A-Za-z0-9_]+)=.*/\1/p')
export OMPI_MCA_plm_rsh_agent="${OMPI_MCA_plm_rsh_agent:-/bin/false}"
exec "$@")sh";

std::vector<std::string> argumentsOf(const CreateWorkload& workload, const Test& test) {
  auto inputs = workload.inputs;
  const int others = hasOtherDevices(*workload.spec) ? std::exchange(inputs.devices, 0) : 0;
  auto arguments = test.kind->invocation(inputs).arguments;
  if (others > 0) arguments.insert(arguments.end(), {"--other-devices", std::to_string(others)});
  arguments.insert(arguments.end(), {"--timeout", formatDuration(test.timeout)});
  if (test.asks.readsKernelLog == true) arguments.emplace_back("--kernel-log");
  for (const auto& name : workload.judged) arguments.insert(arguments.end(), {"--judged", name});
  return arguments;
}

/// An image has the script where the worker looks for it, and a host has it on PATH.
void addHplScript(std::vector<std::string>& arguments) {
  const auto script = findOnPath(std::ranges::count(arguments, "--mxp") > 0 ? "hpl-mxp.sh" : "hpl.sh");
  if (script) arguments.insert(arguments.end(), {"--script", std::filesystem::absolute(*script)});
}

}  // namespace

Command workerCommand(const CreateWorkload& workload, const WorkerPlace& place) {
  const auto& test = workload.test();
  const std::string kind{test.kind->name()};
  const auto container = place.containers.find(kind);
  auto words = argumentsOf(workload, test);
  if (kind == "hpl" && container == place.containers.end()) addHplScript(words);
  words.insert(words.begin(), place.program);
  if (test.kind->invocation(workload.inputs).usesMpi)
    words.insert(words.begin(), {"/bin/sh", "-c", kMpiOnOneNode, "sh"});
  if (container != place.containers.end())
    words.insert(words.begin(), {"/bin/sh", "-c", "exec " + container->second + R"( "$@")", "sh"});
  return {std::move(words), environmentOf(test)};
}

}  // namespace burnin::cli
