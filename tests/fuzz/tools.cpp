// What other programs print, and the worker's verdict on it.

#include <cmath>

#include "core/formats/cp_bench_verdict.hpp"
#include "core/formats/credentials.hpp"
#include "core/formats/host_events.hpp"
#include "core/formats/host_tool_logs.hpp"
#include "core/formats/hpl_summary.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/pattern_log.hpp"
#include "core/formats/perftest_log.hpp"
#include "core/topology/matrix_reader.hpp"
#include "core/topology/placement.hpp"
#include "core/topology/rank_plan.hpp"
#include "tests/fuzz/targets.hpp"
#include "workload-images/worker/dcgm/verdict.hpp"
#include "workload-images/worker/hpl/verdict.hpp"
#include "workload-images/worker/nccl/verdict.hpp"
#include "workload-images/worker/training/verdict.hpp"

namespace burnin::fuzz {
namespace {

template <typename Reader>
Reader readLog(std::string_view text, Reader reader = {}) {
  LineSplitter lines([&](std::string_view line) { reader.read(line); });
  lines.feed(text);
  lines.finish();
  return reader;
}

void requireExplained(const auto& report) {
  require(report.status == LogStatus::Passed || !report.problem.empty(), "what does not pass says why");
}

void requireReadable(const ResultDocument& document) {
  require(parseDocument(formatSummary(document)).verdict == document.verdict,
          "a verdict reaches the operator");
}

void fuzzHpl(std::string_view text) {
  const auto report = readLog<HplLogReader>(text).report();
  requireExplained(report);
  summariseHpl(std::array{&report}, 1.05);
  const auto problem = report.runs.empty() ? HplProblem{} : report.runs.front().problem;
  requireReadable(worker::judgeHpl({.requested = problem, .devicesPerNode = 8, .report = report}));
}

void fuzzNccl(std::string_view text) {
  const auto report = readLog<NcclLogReader>(text).report();
  requireExplained(report);
  if (const auto objection = worker::objectionTo({.title = "AllReduce", .ranks = 2, .report = report}))
    requireReadable(*objection);
}

void fuzzDcgm(std::string_view text) {
  const auto report = readLog<DcgmLogReader>(text).report();
  requireExplained(report);
  requireReadable(worker::judgeDcgm({.report = report}, {}));
}

void fuzzKernel(std::string_view text) {
  requireExplained(readLog<KernelLogReader>(text).report());
  KernelLogCursor cursor;
  KernelEvents events;
  for (const auto copy : {text.substr(0, text.size() / 2), text}) events.read(cursor.advance(copy));
  requireExplained(events.nvidia.report());
}

void fuzzCpBench(std::string_view text) {
  CpBenchDemands demands{.targetStepTimeMs = 500};
  for (auto& run : readLog<CpBenchLogReader>(text).runs()) {
    const auto report = judgeCpBench(std::move(run), demands);
    requireExplained(report);
    demands.references = {report};
  }
}

void fuzzCustom(std::string_view text) {
  static const PatternLogReader kReader{
      {.pass = {"OK"},
       .fail = {R"(GPU (?P<device>\S+): FAULTY)"},
       .crash = {"DIED"},
       .measurements = {{"mean", R"(\((\S+) Gflop)", Take::Mean}, {"sum", R"(errors: (\S+))", Take::Sum}},
       .values = {{"model", R"(GPU \d+: (.*) \(UUID)"}}}};
  for (const auto& [name, value] : readLog(text, kReader).report().measurements)
    require(std::isfinite(value), "a measurement is finite");
}

void fuzzPerftest(std::string_view text) {
  const auto report = readLog<PerftestLogReader>(text).report();
  require(std::isfinite(report.figure) && report.figure >= 0, "a figure is finite and not negative");
}

void fuzzHostTools(std::string_view text) {
  const auto memory = readLog<StressapptestLog>(text);
  require(memory.first.has_value() == (memory.miscompares > 0), "the first miscompare is kept");
  require(std::isfinite(readLog<FioLog>(text).bytesPerSecond), "a speed is finite");
}

void fuzzTraining(std::string_view text) {
  const worker::TrainingOptions options;
  const TrainingReference reference;
  auto transcript = readLog(text, worker::Transcript{options, 3, reference});
  transcript.finish();
  const worker::TrainingOutcome outcome{options, reference, 1, {transcript}};
  worker::stepToRepeat(outcome.first);
  requireReadable(worker::judgeTraining(outcome));
}

void fuzzMatrix(std::string_view text) {
  Topology topology;
  if (!accepts([&] { topology = readMatrix(text); })) return;
  const auto gpus = topology.allGpus();
  require(planRanks(topology, gpus).size() == gpus.size(), "each GPU gets a rank");
  accepts([&] { pickGpus(topology, 2, PlacementPolicy::Pack, {gpus.begin(), gpus.end()}); });
}

/// The first line is a known secret.
void fuzzSecrets(std::string_view text) {
  const auto secret = text.substr(0, text.find('\n'));
  Secrets secrets;
  secrets.add(secret);
  std::string shown{text.substr(secret.size())};
  hideCredentials(shown, secrets);
  const bool resemblesMark =
      secret.find_first_of("[]") != std::string_view::npos || hasText(kHiddenMark, secret);
  require(secret.size() < 6 || resemblesMark || !hasText(shown, secret), "a known secret is hidden");
  require(looksSecret("TOKEN", secret) || secret.starts_with('/'), "a token is secret unless it is a path");
}

}  // namespace

Targets toolTargets() {
  return {{"cp-bench", fuzzCpBench}, {"custom", fuzzCustom},     {"dcgm", fuzzDcgm},
          {"host", fuzzHostTools},   {"hpl", fuzzHpl},           {"kernel", fuzzKernel},
          {"nccl", fuzzNccl},        {"perftest", fuzzPerftest}, {"secrets", fuzzSecrets},
          {"topo", fuzzMatrix},      {"training", fuzzTraining}};
}

}  // namespace burnin::fuzz
