#pragma once

#include "core/formats/byte_size.hpp"
#include "machine/system/resources.hpp"
#include "workload-images/worker/commands/test.hpp"
#include "workload-images/worker/network/needs.hpp"

namespace burnin::worker {

/// Of the one command that runs.
inline NetworkNeeds networkNeeds;

/// Makes `command` check its pod before anything else, and end as Inconclusive if that falls short.
inline void addNetworkCheck(CLI::App& command) {
  auto& needs = networkNeeds;
  command.add_flag("--needs-rdma", needs.rdma, "Require an RDMA device with an active port");
  command.add_flag("--needs-locked-memory", needs.lockedMemory, "Require that memory can be locked");
  addParsed(command, "--needs-shared-memory", needs.sharedMemoryBytes, parseByteSize,
            "Require a /dev/shm of this size, such as 16Gi");
  addParsed(command, "--needs-port", needs.freePort, between<uint16_t>(1, UINT16_MAX),
            "Require that this TCP port is free");

  command.parse_complete_callback([&command] {
    // An MPIJob's launcher runs no rank.
    const auto* hostfile = command.get_option_no_throw("--hostfile");
    if (hostfile != nullptr && hostfile->count() > 0) return;
    const auto sysfs = command.get_option("--sysfs")->as<std::string>();
    const auto document = documentOf([&] {
      requireNetwork(networkNeeds, devFolder(), sysfs);
      return ResultDocument{.verdict = Verdict::Passed};
    });
    if (document.verdict == Verdict::Passed) return;
    openTerminationLog(command.get_option("--termination-log")->as<std::string>());
    reportAndExit(document);
  });
}

}  // namespace burnin::worker
