#include "workload-images/worker/tool_death.hpp"

#include <fmt/core.h>

#include <csignal>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/formats/log_status.hpp"

namespace burnin::worker {
namespace {

// As shells and the loader use them.
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

std::string_view reasonFor(const ExitStatus& exit, const DeathCause& cause) {
  if (const auto reason = reasonOf(cause); reason != reasons::kToolFailed) return reason;
  if (exit.code == kCannotRun || exit.code == kNotFound) return reasons::kToolMissing;
  // In a pod, that is the OOM killer's signal.
  return exit.signal == SIGKILL ? reasons::kOutOfMemory : reasons::kToolFailed;
}

}  // namespace

Inconclusive toolDeath(std::string_view tool, const ProgramRun& run, const DeathCause& cause) {
  if (const auto refusal = textAfter(run.log, "mpirun: Error: "); !refusal.empty()) {
    return {reasons::kLaunchFailed, "mpirun: " + head(refusal.substr(0, refusal.find('\n')), kQuotedBytes)};
  }
  auto message = fmt::format("{} {}", tool, run.exit.describe());
  if (!cause.line.empty()) message += fmt::format(" ({}). {}", cause.line, cause.hint);
  return {std::string{reasonFor(run.exit, cause)}, message};
}

}  // namespace burnin::worker
