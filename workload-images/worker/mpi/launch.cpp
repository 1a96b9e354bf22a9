#include "workload-images/worker/mpi/launch.hpp"

#include "workload-images/worker/group/group.hpp"
#include "workload-images/worker/group/node.hpp"
#include "workload-images/worker/ranks/ranks.hpp"

namespace burnin::worker {
namespace {

ResultDocument runTool(const MpiTool& tool, MpiJob&& job) {
  return job.complete(documentOf([&] { return tool(job); }));
}

ResultDocument runAcross(const Group& group, const MpiTool& tool, const MpiOptions& options, Stop& stop) {
  return runTool(tool, MpiJob(options, &group, stop));
}

}  // namespace

ResultDocument runOnThisNode(const MpiTool& tool, const MpiOptions& options, Stop& stop) {
  return runTool(tool, MpiJob(options, nullptr, stop));
}

ResultDocument launch(const MpiTool& tool, const MpiOptions& options, const GroupOptions& group, Stop& stop) {
  const SshKey key(group.sshKey, stop);
  return runAcross(Group(group.hosts, key, group.sshPort, [&] { stop.throwIfDue(); }), tool, options, stop);
}

ResultDocument serveAndLaunch(const MpiTool& tool, const MpiOptions& options, const GroupOptions& group,
                              Stop& stop) {
  const SshKey key(group.sshKey, stop);
  const Node node(options.devices, key, group.sshPort);
  const auto checkpoint = [&] {
    stop.throwIfDue();
    node.throwIfUnreachable();
  };
  auto document = runAcross(Group(group.hosts, key, group.sshPort, checkpoint), tool, options, stop);
  // This pod's one document speaks for its node too.
  if (document.verdict == Verdict::Passed) {
    if (auto own = node.report(stop); own.verdict != Verdict::Passed) document = std::move(own);
  }
  return withRanks(std::move(document), groupFolder());
}

}  // namespace burnin::worker
