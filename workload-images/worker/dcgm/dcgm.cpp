#include "workload-images/worker/dcgm/dcgm.hpp"

#include <fmt/format.h>

#include "core/api/reasons.hpp"
#include "machine/gpu/gpus.hpp"
#include "machine/system/files.hpp"
#include "workload-images/worker/dcgm/verdict.hpp"
#include "workload-images/worker/report.hpp"

namespace burnin::worker {
namespace {

using namespace std::chrono_literals;

// It wakes every GPU before it listens.
constexpr Duration kEnginePatience = 3min;
constexpr Duration kEngineRetryPause = 250ms;

std::string dcgmProgram(const std::string& name) {
  const auto path = findOnPath(name);
  if (!path) throw Inconclusive(reasons::kToolMissing, name + " is not on PATH; the image must have DCGM");
  return *path;
}

bool engineAnswers(const Stop& stop) {
  const Process probe({{dcgmProgram("dcgmi"), "discovery", "-l"}});
  return probe.awaitExit(stop).succeeded();
}

void awaitEngine(const Process& engine, const Stop& stop) {
  const auto deadline = Clock::now() + kEnginePatience;
  while (!engineAnswers(stop)) {
    const auto& exit = engine.exitStatus();
    if (exit || Clock::now() > deadline) {
      const auto what = exit ? exit->describe() : "did not answer within " + formatDuration(kEnginePatience);
      throw Inconclusive(reasons::kDcgmUnavailable, "nv-hostengine " + what, engine.logTail());
    }
    Process::serviceFor(kEngineRetryPause);
  }
}

DcgmOutcome diagnose(const DcgmOptions& options, const Stop& stop) {
  Command command{{dcgmProgram("dcgmi"), "diag", "-r", std::to_string(options.level), "-j"}};
  if (!options.parameters.empty()) {
    command.arguments.insert(command.arguments.end(),
                             {"-p", fmt::format("{}", fmt::join(options.parameters, ";"))});
  }
  printLine(fmt::format("dcgm: level {}, which prints nothing until its end", options.level));
  const auto started = Clock::now();
  DcgmLogReader reader;
  auto run = runUntilStopped(command, stop, [&](std::string_view line) {
    printLine(line);
    reader.read(line);
  });
  return {std::move(run), reader.report(), secondsSince(started)};
}

}  // namespace

ResultDocument runDcgm(const DcgmOptions& options, const Stop& stop) {
  requireGpus(options.devices, gpusFromNvml, stop);
  std::optional<Process> engine;
  if (!engineAnswers(stop)) {
    printLine("dcgm: starting a host engine");
    // In the foreground, so that it ends with us. It listens on loopback only.
    awaitEngine(engine.emplace(Command{{dcgmProgram("nv-hostengine"), "-n"}}), stop);
  }
  return judgeDcgm(diagnose(options, stop), options);
}

}  // namespace burnin::worker
