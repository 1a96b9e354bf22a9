#include "workload-images/worker/hpl/hpl.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "core/formats/hostfile.hpp"
#include "workload-images/worker/group/group.hpp"
#include "workload-images/worker/group/node.hpp"
#include "workload-images/worker/hpl/mpirun.hpp"
#include "workload-images/worker/hpl/verdict.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

/// One sized run of HPL, and the files that describe it.
class HplJob {
 public:
  HplJob(const HplOptions& options, const std::vector<std::string>& hosts, const NodeFacts& facts)
      : outcome_{.nodes = static_cast<int>(hosts.size()), .devicesPerNode = options.devices} {
    if (access(options.script.c_str(), X_OK) != 0) {
      throw Inconclusive("ToolMissing", options.script + " is not a program in this image");
    }
    const auto size = options.devices > 0 ? sizeHplForGpus : sizeHplForCpus;
    try {
      outcome_.requested = size(outcome_.nodes * facts.ranks, facts.bytesPerRank, options.size);
    } catch (const std::invalid_argument& error) {
      throw Inconclusive("InvalidSize", error.what());
    }
    writeFile(datFile(), formatHplDat(outcome_.requested));
    writeFile(hostfile(), formatHostfile(hosts, facts.ranks));
  }

  std::filesystem::path datFile() const { return folder_.path() / "HPL.dat"; }

  /// Adds the hosts and ranks to `mpi`, and runs it.
  ResultDocument run(MpiJob mpi, const Stop& stop) {
    const auto [n, nb, p, q] = outcome_.requested;
    mpi.hostfile = hostfile();
    mpi.nodes = outcome_.nodes;
    mpi.ranks = p * q;
    printLine(fmt::format("hpl: N {}, NB {}, grid {}x{}, nodes {}", n, nb, p, q, mpi.nodes));

    HplLogReader reader;
    Process mpirun(mpirunCommand(mpi), [&](std::string_view line) {
      printLine(line);
      reader.read(line);
    });
    while (!mpirun.exitStatus() && !(outcome_.endedEarly = stop.cause())) Process::serviceAll(kTick);
    mpirun.terminate();

    outcome_.report = reader.report();
    outcome_.mpirun = mpirun.exitStatus().value_or(ExitStatus{});
    outcome_.log = mpirun.logTail();
    return judgeHpl(outcome_);
  }

 private:
  std::filesystem::path hostfile() const { return folder_.path() / "hostfile"; }

  ScratchFolder folder_;
  HplOutcome outcome_;
};

ResultDocument runAcross(const Group& group, const HplOptions& options, Stop& stop) {
  const auto facts = group.assemble(options.devices);
  stop.startClock();
  HplJob job(options, group.hosts(), facts);
  group.distribute(job.datFile());

  MpiJob mpi{.program = {options.script, "--dat", groupInputFile()}, .ssh = &group.client().command()};
  // NVSHMEM is on by default, and dies between nodes that have no RDMA.
  if (options.devices > 0 && !facts.hasRdma && std::getenv("HPL_USE_NVSHMEM") == nullptr) {
    mpi.variables.emplace_back("HPL_USE_NVSHMEM=0");
  }
  return job.run(mpi, stop);
}

}  // namespace

ResultDocument runHplOnThisNode(const HplOptions& options, Stop& stop) {
  stop.startClock();
  HplJob job(options, {"localhost"}, examineThisNode(options.devices, options.gpus, stop));
  return job.run({.program = {options.script, "--dat", job.datFile(), "--no-multinode"}}, stop);
}

ResultDocument launchHpl(const HplOptions& options, const GroupOptions& group, Stop& stop) {
  const SshKey key(group.sshKey, stop);
  return runAcross(Group(group.hosts, key, [&] { stop.throwIfDue(); }), options, stop);
}

ResultDocument serveAndLaunchHpl(const HplOptions& options, const GroupOptions& group, Stop& stop) {
  const SshKey key(group.sshKey, stop);
  const Node node(options.devices, options.gpus, key);
  const auto checkpoint = [&] {
    stop.throwIfDue();
    node.throwIfUnreachable();
  };
  auto document = runAcross(Group(group.hosts, key, checkpoint), options, stop);
  if (document.verdict != Verdict::Passed) return document;
  // This pod's one document speaks for its node too.
  auto own = node.report(stop);
  return own.verdict == Verdict::Passed ? document : own;
}

}  // namespace burnin::worker
