#pragma once

#include <string>
#include <vector>

#include "core/api/result_document.hpp"
#include "core/formats/hpl_sizing.hpp"
#include "workload-images/worker/gpu/gpus.hpp"
#include "workload-images/worker/system/stop.hpp"

namespace burnin::worker {

struct HplOptions {
  /// GPUs on each node; 0 runs on the CPUs.
  int devices = 0;
  HplChoices size;
  std::string script = "/workspace/hpl.sh";
  GpuSource gpus = gpusFromNvml;
};

struct GroupOptions {
  std::vector<std::string> hosts;
  std::string sshKey;
};

ResultDocument runHplOnThisNode(const HplOptions& options, Stop& stop);

/// As the launcher of an MPIJob, which is not one of the hosts. The timeout starts once all answer.
ResultDocument launchHpl(const HplOptions& options, const GroupOptions& group, Stop& stop);

/// As the first pod of an Indexed Job, which is both a host and the launcher.
ResultDocument serveAndLaunchHpl(const HplOptions& options, const GroupOptions& group, Stop& stop);

}  // namespace burnin::worker
