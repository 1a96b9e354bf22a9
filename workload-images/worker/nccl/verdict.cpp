#include "workload-images/worker/nccl/verdict.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/tool_death.hpp"

namespace burnin::worker {
namespace {

/// Settings come first: they can explain a hang or a crash, which would count against the nodes.
std::optional<Inconclusive> doubtAbout(const NcclOutcome& outcome) {
  const auto& report = outcome.report;
  const auto doubt = [&](const std::string& reason, const std::string& text) {
    return Inconclusive(reason, fmt::format("{}: {}", outcome.title, text));
  };
  if (report.main.ranks == 1U && outcome.ranks > 1) {
    return doubt(reasons::kToolMissing, "each rank ran alone; the image needs nccl-tests built with MPI=1");
  }
  if (const auto& early = outcome.run.endedEarly) {
    const auto reason = early->document().reason;
    // The other ranks may wait for one that has died, until the timeout.
    const auto& cause = report.cause;
    if (reason == reasons::kTimedOut && cause && reasonOf(*cause) != reasons::kToolFailed)
      return toolDeath(outcome.title, outcome.run, *cause);
    return doubt(reason, early->what());
  }
  if (report.status == LogStatus::Failed) return doubt(reasons::kBelowMinimum, report.problem);
  if (!outcome.run.exit.succeeded()) {
    return toolDeath(outcome.title, outcome.run, report.cause.value_or(DeathCause{}));
  }
  if (report.status != LogStatus::Passed) return doubt(reasons::kNoResult, report.problem);
  if (!report.main.validated) return doubt(reasons::kNoEvidence, "nccl-tests checked no values");
  if (report.main.busBandwidthAtLargest <= 0)
    return doubt(reasons::kNoEvidence, "nccl-tests measured no bandwidth");
  if (outcome.mustNameNetwork && !report.namesNetwork) {
    return doubt(reasons::kNoEvidence,
                 "NCCL did not say which network it used; leave NCCL_DEBUG to the test");
  }
  return std::nullopt;
}

}  // namespace

std::optional<ResultDocument> objectionTo(const NcclOutcome& outcome) {
  std::optional<ResultDocument> objection;
  if (outcome.report.hasWrongValues) {
    objection = {.verdict = Verdict::Failed,
                 .reason = reasons::kWrongResult,
                 .message = fmt::format("{}: {}", outcome.title, outcome.report.problem)};
  } else if (const auto doubt = doubtAbout(outcome)) {
    objection = doubt->document();
  }
  if (objection) objection->log = outcome.run.log;
  return objection;
}

}  // namespace burnin::worker
