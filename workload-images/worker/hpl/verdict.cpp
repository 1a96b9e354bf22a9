#include "workload-images/worker/hpl/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace burnin::worker {
namespace {

bool hasFigures(const HplRun& run) {
  return std::isfinite(run.gflops) && run.gflops > 0 && std::isfinite(run.seconds);
}

ResultDocument verdictOn(const HplOutcome& outcome) {
  const auto& report = outcome.report;
  if (report.status == HplStatus::Failed) {
    return {.verdict = Verdict::Failed, .reason = "WrongResult", .message = report.problem};
  }
  if (outcome.endedEarly) return outcome.endedEarly->document();
  if (!outcome.mpirun.succeeded()) {
    const auto detail = report.problem.empty() ? "HPL had passed its checks" : report.problem;
    return Inconclusive("ToolFailed", fmt::format("mpirun {}; {}", outcome.mpirun.describe(), detail))
        .document();
  }
  if (report.status == HplStatus::Incomplete) return Inconclusive("NoResult", report.problem).document();
  if (!std::ranges::all_of(report.runs, hasFigures)) {
    return Inconclusive("NoResult", "HPL printed no usable speed").document();
  }
  return {.verdict = Verdict::Passed, .message = "HPL passed its residual check"};
}

std::map<std::string, double> measurementsOf(const HplRun& run, const HplOutcome& outcome) {
  const auto perNode = run.gflops / outcome.nodes;
  std::map<std::string, double> measurements{
      {"gflops", run.gflops}, {"gflopsPerNode", perNode}, {"seconds", run.seconds}};
  if (outcome.devicesPerNode > 0) measurements["gflopsPerDevice"] = perNode / outcome.devicesPerNode;
  return measurements;
}

}  // namespace

ResultDocument judgeHpl(const HplOutcome& outcome) {
  auto document = verdictOn(outcome);
  const auto& runs = outcome.report.runs;
  // NVIDIA's HPL may round the sizes that it was given.
  const auto problem = runs.empty() ? outcome.requested : runs.front().problem;
  document.parameters = {{"n", std::to_string(problem.n)},
                         {"nb", std::to_string(problem.nb)},
                         {"p", std::to_string(problem.p)},
                         {"q", std::to_string(problem.q)}};
  if (document.verdict == Verdict::Passed) {
    // TEST_LOOPS in the environment makes several runs; a burn-in cares about the slowest.
    document.measurements = measurementsOf(std::ranges::min(runs, {}, &HplRun::gflops), outcome);
  } else {
    document.log = outcome.log;
  }
  return document;
}

}  // namespace burnin::worker
