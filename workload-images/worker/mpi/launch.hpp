#pragma once

#include <functional>

#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

/// A test that runs programs on a job's nodes, and judges their output.
using MpiTool = std::function<ResultDocument(MpiJob&)>;

struct GroupOptions {
  std::vector<std::string> hosts;
  std::string sshKey;
  uint16_t sshPort = 2222;
};

ResultDocument runOnThisNode(const MpiTool& tool, const MpiOptions& options, Stop& stop);

/// As the launcher of an MPIJob, which is not one of the hosts. The timeout starts once all answer.
ResultDocument launch(const MpiTool& tool, const MpiOptions& options, const GroupOptions& group, Stop& stop);

/// As the first pod of an Indexed Job, which is both a host and the launcher.
ResultDocument serveAndLaunch(const MpiTool& tool, const MpiOptions& options, const GroupOptions& group,
                              Stop& stop);

}  // namespace burnin::worker
