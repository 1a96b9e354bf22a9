#include "workload-images/worker/mpi/mpirun.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "machine/system/files.hpp"
#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/bundle.hpp"

namespace burnin::worker {
namespace {

std::string openMpiProgram(const std::string& name) {
  const auto path = findOnPath(name);
  if (!path)
    throw Inconclusive(reasons::kToolMissing, name + " is not on PATH; the image must have Open MPI 4");
  return *path;
}

Environment settingsAcrossNodes(const Command& ssh, int nodes) {
  auto settings = ssh.environment;
  settings["OMPI_MCA_plm_rsh_agent"] = fmt::format("{}", fmt::join(ssh.arguments, " "));
  // Only the launcher has a client set up, so it starts every daemon itself.
  settings["OMPI_MCA_plm_rsh_no_tree_spawn"] = "1";
  settings["OMPI_MCA_plm_rsh_num_concurrent"] = std::to_string(nodes);
  // An SSH session keeps the node's environment, except for PATH.
  settings["OMPI_MCA_orte_launch_agent"] = openMpiProgram("orted");
  settings["OMPI_MCA_orte_keep_fqdn_hostnames"] = "true";
  // The default way of abbreviating a host list is not made for long names full of digits.
  settings["OMPI_MCA_regx"] = "naive";
  return settings;
}

}  // namespace

Command mpirunCommand(const Mpirun& job) {
  Command command{{openMpiProgram("mpirun"), "--allow-run-as-root"}};
  auto& [arguments, environment, inputFile] = command;
  for (const auto& [name, value] : {std::pair{"-bind-to", "none"}, std::pair{"-map-by", "slot"}}) {
    // Open MPI takes an option with one dash or two, but only once.
    const auto isSame = [name = name](const std::string& option) { return option.ends_with(name); };
    if (std::ranges::none_of(job.options, isSame))
      arguments.insert(arguments.end(), {std::string{"-"} + name, value});
  }
  arguments.insert(arguments.end(),
                   {"-np", std::to_string(job.ranks), "--hostfile", job.hostfile, "-x", "PATH"});
  for (const auto& [name, value] : job.variables)
    arguments.insert(arguments.end(), {"-x", fmt::format("{}={}", name, value)});
  arguments.insert(arguments.end(), job.options.begin(), job.options.end());
  arguments.insert(arguments.end(), job.program.begin(), job.program.end());

  if (job.ssh != nullptr) {
    environment = settingsAcrossNodes(*job.ssh, job.nodes);
  } else if (const auto client = bundledProgram("dbclient")) {
    // Open MPI will not start without an SSH client, even for one node.
    environment["OMPI_MCA_plm_rsh_agent"] = *client;
  }
  // The MPI Operator sets these for OpenSSH and for its own count of slots.
  for (const auto* name :
       {"OMPI_MCA_plm_rsh_args", "OMPI_MCA_orte_default_hostfile", "OMPI_MCA_orte_set_default_slots"}) {
    environment[name] = std::nullopt;
  }
  return command;
}

}  // namespace burnin::worker
