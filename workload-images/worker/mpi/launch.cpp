#include "workload-images/worker/mpi/launch.hpp"

#include "workload-images/worker/group/group.hpp"
#include "workload-images/worker/group/node.hpp"

namespace burnin::worker {
namespace {

ResultDocument runAcross(const Group& group, const MpiTool& tool, const MpiOptions& options, Stop& stop) {
  MpiJob job(options, &group, stop);
  return tool(job);
}

}  // namespace

ResultDocument runOnThisNode(const MpiTool& tool, const MpiOptions& options, Stop& stop) {
  MpiJob job(options, nullptr, stop);
  return tool(job);
}

ResultDocument launch(const MpiTool& tool, const MpiOptions& options, const GroupOptions& group, Stop& stop) {
  const SshKey key(group.sshKey, stop);
  return runAcross(Group(group.hosts, key, [&] { stop.throwIfDue(); }), tool, options, stop);
}

ResultDocument serveAndLaunch(const MpiTool& tool, const MpiOptions& options, const GroupOptions& group,
                              Stop& stop) {
  const SshKey key(group.sshKey, stop);
  const Node node(options.devices, key);
  const auto checkpoint = [&] {
    stop.throwIfDue();
    node.throwIfUnreachable();
  };
  auto document = runAcross(Group(group.hosts, key, checkpoint), tool, options, stop);
  if (document.verdict != Verdict::Passed) return document;
  // This pod's one document speaks for its node too.
  auto own = node.report(stop);
  return own.verdict == Verdict::Passed ? document : own;
}

}  // namespace burnin::worker
