#include "workload-images/worker/custom/custom.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "core/api/reasons.hpp"
#include "workload-images/worker/tool_death.hpp"

namespace burnin::worker {
namespace {

struct Outcome {
  ProgramRun run;
  PatternReport report;
  DeathCause cause;
  bool hadOverlongLine = false;
};

PatternLogReader readerFor(const PatternRules& rules) {
  try {
    return PatternLogReader(rules);
  } catch (const std::invalid_argument& error) {
    throw Inconclusive(reasons::kInvalidPattern, error.what());
  }
}

ProgramRun runCommand(const CustomOptions& options, MpiJob& job, const LineHandler& onLine) {
  const Program program{.arguments = options.command, .ranksPerNode = options.otherDevices};
  if (options.usesMpi) {
    if (std::ranges::count(options.command, ":") == 0) return job.run(program, onLine);
    throw Inconclusive(reasons::kInvalidCommand,
                       "mpirun would read the argument ':' as the start of another program");
  }
  try {
    return job.runWithoutMpi(program, onLine);
  } catch (const std::system_error& error) {
    throw Inconclusive(reasons::kToolMissing,
                       fmt::format("{}; the image may lack its interpreter or loader", error.what()));
  }
}

std::string deviceName(const std::string& printed, bool isGpuIndex) {
  const auto index = numberIn<uint32_t>(printed);
  return index ? fmt::format("{}{}", isGpuIndex ? "gpu" : "device", *index) : printed;
}

ResultDocument failureOf(const std::vector<PatternFailure>& failures, const CustomOptions& options,
                         const MpiJob& job) {
  ResultDocument document{
      .verdict = Verdict::Failed, .reason = reasons::kCheckFailed, .message = failures[0].line};
  if (failures.size() > 1) document.message += fmt::format(" (and {} more)", failures.size() - 1);
  // A finding is about the node that reports it, and a group's lines may come from any.
  if (job.isGroup()) return document;
  for (const auto& [device, line] : failures) {
    if (device.empty()) continue;
    document.findings.push_back({deviceName(device, options.seesAllGpus), reasons::kCheckFailed, line});
  }
  return document;
}

std::optional<Inconclusive> doubtAbout(const Outcome& outcome, const std::string& program) {
  const auto& [run, report, cause, hadOverlongLine] = outcome;
  if (run.endedEarly) return run.endedEarly;
  if (!report.crash.empty() || !run.exit.succeeded()) {
    auto shown = cause;
    if (shown.line.empty()) shown = {.hint = "That line matches a crash pattern.", .line = report.crash};
    return toolDeath(program, run, shown);
  }
  if (hadOverlongLine) {
    return {{reasons::kLineTooLong, fmt::format("{} printed a line of {} KiB or more, whose end was not read",
                                                program, LineSplitter::kMaxLineBytes / 1024)}};
  }
  if (report.missing.empty()) return std::nullopt;
  return {{reasons::kNoEvidence,
           fmt::format("{} exited with code 0, but {}", program, fmt::join(report.missing, "; "))}};
}

}  // namespace

void nameThisNode() {
  utsname system{};
  uname(&system);
  setenv("BURNIN_NODE", static_cast<const char*>(system.nodename), 0);
}

ResultDocument runCustom(const CustomOptions& options, MpiJob& job) {
  auto reader = readerFor(options.rules);
  CauseFinder causes;
  Outcome outcome;
  const auto started = Clock::now();
  outcome.run = runCommand(options, job, [&](std::string_view line) {
    reader.read(line);
    causes.read(withoutColours(line));
    outcome.hadOverlongLine = outcome.hadOverlongLine || line.size() >= LineSplitter::kMaxLineBytes;
  });
  outcome.report = reader.report();
  outcome.cause = causes.cause();

  const auto program = std::filesystem::path{options.command.at(0)}.filename().string();
  ResultDocument document{.verdict = Verdict::Passed, .message = program + " printed all that a pass needs"};
  if (!outcome.report.failures.empty()) {
    document = failureOf(outcome.report.failures, options, job);
  } else if (const auto doubt = doubtAbout(outcome, program)) {
    document = doubt->document();
  }
  if (document.verdict == Verdict::Passed) {
    document.measurements = outcome.report.measurements;
    document.measurements.try_emplace("seconds", secondsSince(started));
    // An inventory is one node's, and a group's lines may come from any.
    if (!job.isGroup()) {
      for (const auto& [name, text] : outcome.report.values)
        addPart(document.inventory, kCustomPart, "", {{name, text}});
    }
  } else {
    document.log = outcome.run.log;
  }
  return document;
}

}  // namespace burnin::worker
