#include "workload-images/worker/tool_death.hpp"

#include <fmt/core.h>

#include "core/api/text.hpp"
#include "core/formats/log_status.hpp"

namespace burnin::worker {
namespace {

// As shells and the loader use them.
constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;

}  // namespace

Inconclusive toolDeath(std::string_view tool, const ProgramRun& run, const DeathCause& cause) {
  if (const auto refusal = textAfter(run.log, "mpirun: Error: "); !refusal.empty()) {
    return {"LaunchFailed", "mpirun: " + head(refusal.substr(0, refusal.find('\n')), kQuotedBytes)};
  }
  auto reason = reasonOf(cause);
  if (reason == kToolFailed && (run.exit.code == kCannotRun || run.exit.code == kNotFound))
    reason = "ToolMissing";
  auto message = fmt::format("{} {}", tool, run.exit.describe());
  if (!cause.line.empty()) message += fmt::format(" ({}). {}", cause.line, cause.hint);
  return {std::string{reason}, message};
}

}  // namespace burnin::worker
