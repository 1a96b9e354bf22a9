#include "workload-images/worker/hpl/hpl.hpp"

#include <fmt/core.h>

#include "workload-images/worker/hpl/verdict.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

HplProblem problemFor(const HplOptions& options, const MpiJob& job) {
  const auto facts = job.least();
  const auto size = job.gpusPerNode() > 0 ? sizeHplForGpus : sizeHplForCpus;
  try {
    return size(job.nodes() * facts.ranks, facts.bytesPerRank, options.size);
  } catch (const std::invalid_argument& error) {
    throw Inconclusive("InvalidSize", error.what());
  }
}

}  // namespace

ResultDocument runHpl(const HplOptions& options, MpiJob& job) {
  const auto problem = problemFor(options, job);
  Program program{{options.script, "--dat", job.distribute("HPL.dat", formatHplDat(problem))}};
  if (!job.isGroup()) program.arguments.emplace_back("--no-multinode");
  // NVSHMEM is on by default, and dies between nodes that have no RDMA.
  if (job.isGroup() && job.gpusPerNode() > 0 && !job.least().hasRdma && !job.variable("HPL_USE_NVSHMEM")) {
    program.variables["HPL_USE_NVSHMEM"] = "0";
  }
  printLine(fmt::format("hpl: N {}, NB {}, grid {}x{}, nodes {}", problem.n, problem.nb, problem.p, problem.q,
                        job.nodes()));

  HplLogReader reader;
  const auto run = job.run(program, [&](std::string_view line) { reader.read(line); });
  return judgeHpl({.requested = problem,
                   .nodes = job.nodes(),
                   .devicesPerNode = job.gpusPerNode(),
                   .report = reader.report(),
                   .mpirun = run.exit,
                   .endedEarly = run.endedEarly,
                   .log = run.log});
}

}  // namespace burnin::worker
