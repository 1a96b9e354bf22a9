#include "workload-images/worker/hpl/hpl.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/hpl/verdict.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

/// What to run, and the first problem that it solves.
struct HplLaunch {
  HplProblem problem;
  Program program;
};

HplProblem sized(const HplOptions& options, const MpiJob& job) {
  const auto facts = job.least();
  const int ranks = job.nodes() * facts.ranks;
  try {
    if (options.mxp)
      return sizeHplMxp(ranks, facts.bytesPerRank, facts.hostBytes / facts.ranks, options.size);
    if (job.gpusPerNode() == 0) return sizeHplForCpus(ranks, facts.bytesPerRank, options.size);
    const auto problem = sizeHplForGpus(ranks, facts.bytesPerRank, options.size);
    if (options.size.n || options.size.memoryFraction || !facts.fp64Gflops) return problem;
    // The rest is for starting, warming up and checking, and for a slow node to end and be seen as slow.
    const auto forSolving = std::chrono::duration<double>{options.timeout} / 3;
    return shrinkToTime(problem, *facts.fp64Gflops, forSolving.count());
  } catch (const std::invalid_argument& error) {
    throw Inconclusive(reasons::kInvalidSize, error.what());
  }
}

HplDat datFor(const HplOptions& options, const MpiJob& job) {
  if (!options.dat) {
    const auto problem = sized(options, job);
    return {formatHplDat(problem), problem};
  }
  try {
    return readHplDat(*options.dat, job.nodes() * job.least().ranks);
  } catch (const std::invalid_argument& error) {
    throw Inconclusive(reasons::kInvalidInput, fmt::format("HPL.dat: {}", error.what()));
  }
}

HplLaunch plainLaunch(const HplOptions& options, MpiJob& job) {
  const auto dat = datFor(options, job);
  Program program{{options.script.empty() ? "/workspace/hpl.sh" : options.script, "--dat",
                   job.distribute("HPL.dat", dat.text)}};
  if (!job.isGroup()) program.arguments.emplace_back("--no-multinode");
  return {dat.first, program};
}

HplLaunch mxpLaunch(const HplOptions& options, const MpiJob& job) {
  if (job.gpusPerNode() == 0) throw Inconclusive(reasons::kInvalidInput, "HPL-MxP runs only on GPUs");
  using std::to_string;
  const auto problem = sized(options, job);
  Program program{.arguments = {options.script.empty() ? "/workspace/hpl-mxp.sh" : options.script, "--n",
                                to_string(problem.n), "--nb", to_string(problem.nb), "--nprow",
                                to_string(problem.p), "--npcol", to_string(problem.q), "--nporder", "row"},
                  .gpuListFlag = "--gpu-affinity"};
  if (!options.sloppyType.empty())
    program.arguments.insert(program.arguments.end(), {"--sloppy-type", options.sloppyType});
  return {problem, program};
}

}  // namespace

ResultDocument runHpl(const HplOptions& options, MpiJob& job) {
  auto [problem, program] = options.mxp ? mxpLaunch(options, job) : plainLaunch(options, job);
  if (job.gpusPerNode() > 0) program.traffic = Traffic::Nccl;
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
                   .log = run.log,
                   .started = reader.recognises()});
}

}  // namespace burnin::worker
