#include "workload-images/worker/hpl/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"

namespace burnin::worker {
namespace {

/// The first words, without mpirun's rules of dashes.
std::string openingOf(const std::string& log) {
  auto words = wordsOf(log);
  std::erase_if(words, [](std::string_view word) { return word.starts_with("-----"); });
  return head(fmt::format("{}", fmt::join(words, " ")), kQuotedBytes);
}

/// mpirun and the script refuse wrong options in words of their own, which show no known cause.
bool wasRefused(const HplOutcome& outcome, const DeathCause& cause) {
  return !outcome.started && outcome.mpirun.code != 0 && (cause.name == "cut-off" || cause.name == "error");
}

ResultDocument deadRun(const HplOutcome& outcome) {
  const auto& report = outcome.report;
  const auto cause = report.cause.value_or(cutOff());
  if (wasRefused(outcome, cause)) {
    return Inconclusive(
               reasons::kLaunchFailed,
               fmt::format(
                   "mpirun {} before HPL started; check the image and the options. The output begins: {}",
                   outcome.mpirun.describe(), openingOf(outcome.log)))
        .document();
  }
  auto message = report.problem.empty() ? "HPL had passed its checks" : report.problem;
  if (!outcome.mpirun.succeeded()) message = fmt::format("mpirun {}; {}", outcome.mpirun.describe(), message);
  if (report.cause) message += fmt::format(". Cause: {}. {}", cause.name, cause.hint);
  const std::string reason{reasonOf(cause)};
  return Inconclusive(
             reason == reasons::kToolFailed && outcome.mpirun.succeeded() ? reasons::kNoResult : reason,
             message)
      .document();
}

/// When one rank runs out of memory, the others may wait for it until the timeout.
ResultDocument endedRun(const HplOutcome& outcome) {
  auto document = outcome.endedEarly->document();
  const auto& cause = outcome.report.cause;
  if (document.reason != reasons::kTimedOut || !cause || cause->line.empty()) return document;
  document.message += fmt::format(" ({}). Cause: {}. {}", cause->line, cause->name, cause->hint);
  if (reasonOf(*cause) == reasons::kOutOfMemory) document.reason = reasons::kOutOfMemory;
  return document;
}

ResultDocument verdictOn(const HplOutcome& outcome) {
  const auto& report = outcome.report;
  if (report.status == HplStatus::Failed) {
    return {.verdict = Verdict::Failed, .reason = reasons::kWrongResult, .message = report.problem};
  }
  if (outcome.endedEarly) return endedRun(outcome);
  if (!outcome.mpirun.succeeded() || report.status == HplStatus::Incomplete) return deadRun(outcome);
  if (!std::ranges::all_of(report.runs, &HplRun::hasUsableSpeed)) {
    return Inconclusive(reasons::kNoResult, "HPL printed no usable speed").document();
  }
  return {.verdict = Verdict::Passed, .message = "HPL passed its residual check"};
}

std::map<std::string, double> measurementsOf(const HplRun& run, const HplOutcome& outcome) {
  const auto perNode = run.gflops / outcome.nodes;
  std::map<std::string, double> measurements{{"gflops", run.gflops}, {"gflopsPerNode", perNode}};
  if (!run.mxp) measurements["seconds"] = run.seconds;
  if (outcome.devicesPerNode > 0) measurements["gflopsPerDevice"] = perNode / outcome.devicesPerNode;
  return measurements;
}

}  // namespace

ResultDocument judgeHpl(const HplOutcome& outcome) {
  auto document = verdictOn(outcome);
  const auto& runs = outcome.report.runs;
  // TEST_LOOPS or a user's HPL.dat makes several runs; a burn-in cares about the slowest.
  const auto slowest = std::ranges::min_element(runs, {}, &HplRun::gflops);
  // NVIDIA's HPL may round the sizes that it was given.
  const auto problem = runs.empty() ? outcome.requested : slowest->problem;
  document.parameters = {{"n", std::to_string(problem.n)},
                         {"nb", std::to_string(problem.nb)},
                         {"p", std::to_string(problem.p)},
                         {"q", std::to_string(problem.q)}};
  if (!runs.empty() && slowest->mxp) document.parameters["sloppyType"] = slowest->precision;
  if (document.verdict == Verdict::Passed) document.measurements = measurementsOf(*slowest, outcome);
  document.log = outcome.log;
  return document;
}

}  // namespace burnin::worker
