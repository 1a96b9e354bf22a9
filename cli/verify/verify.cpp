#include "cli/verify/verify.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/output/console.hpp"
#include "cli/output/table.hpp"
#include "cli/verify/hpl_speeds.hpp"
#include "cli/verify/verification.hpp"
#include "core/api/limit.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

template <typename Report>
void adopt(const Report& report, std::string_view kind, JudgedLog& judged) {
  judged.kind = kind;
  judged.status = report.status;
  judged.problem = report.problem;
  judged.verdict = Verdict::Inconclusive;
  if (report.status == LogStatus::Passed) judged.verdict = Verdict::Passed;
  if (report.status == LogStatus::Failed) judged.verdict = Verdict::Failed;
}

void judge(const Unreadable& unreadable, JudgedLog& judged) {
  judged.kind = "unknown";
  judged.problem = unreadable.problem;
}

void judge(const HplReport& report, JudgedLog& judged) {
  adopt(report, "hpl", judged);
  judged.cause = report.cause;
  if (!report.gpuWarning.empty()) judged.notes.push_back("HPL warned about a GPU: " + report.gpuWarning);
  if (!report.laterRuns.empty()) {
    judged.notes.push_back(fmt::format(
        "only the first {} runs are listed, and the count of slow ones may be too low", HplReport::kMaxRuns));
  }
}

void judge(const NcclReport& report, JudgedLog& judged) {
  adopt(report, "nccl", judged);
  judged.cause = report.cause;
  if (std::ranges::any_of(report.tests, [](const auto& test) {
        return test.status == LogStatus::Passed && !test.validated;
      })) {
    judged.notes.emplace_back("values were not checked, so corruption would not show; run with -c 1");
  }
  if (report.status == LogStatus::Passed && report.main.ranks == 1U && report.main.peakBusBandwidth == 0) {
    judged.verdict = Verdict::Inconclusive;
    judged.notes.emplace_back("one rank ran alone, so no link was tested; under mpirun, build with MPI=1");
  }
  // Within one host, NCCL names a network that it does not use.
  if (!report.tcpLine.empty() && report.hosts.size() != 1)
    judged.notes.push_back("NCCL used TCP, and not RDMA: " + report.tcpLine);
  if (report.testCount > report.tests.size()) {
    judged.notes.push_back(
        fmt::format("only the first {} of {} tests are listed", report.tests.size(), report.testCount));
  }
}

void judge(const DcgmReport& report, JudgedLog& judged) {
  adopt(report, "dcgm", judged);
  if (report.status == LogStatus::Failed && report.blame != DcgmBlame::Hardware) {
    judged.verdict = Verdict::Inconclusive;
    judged.notes.emplace_back(report.blame == DcgmBlame::Setup
                                  ? "only the set-up is at fault, not the hardware; fix it and run DCGM again"
                                  : "healthy nodes can fail in this way too; see whether like nodes pass");
  }
  if (report.status == LogStatus::Passed && report.errorInAPass) judged.verdict = Verdict::Inconclusive;
  const auto isSkippedOrSoftware = [](const DcgmTest& test) {
    return test.software || test.result == DcgmResult::Skip;
  };
  if (judged.verdict == Verdict::Passed && std::ranges::all_of(report.tests, isSkippedOrSoftware) &&
      !std::ranges::all_of(report.tests, &DcgmTest::software)) {
    judged.verdict = Verdict::Inconclusive;
    judged.problem = "DCGM skipped every test of the hardware";
  }
  for (const auto result : {DcgmResult::Warn, DcgmResult::Skip}) {
    std::string names;
    for (const auto& test : report.tests) {
      if (test.result == result) names += (names.empty() ? "" : ", ") + test.name;
    }
    if (!names.empty())
      judged.notes.push_back((result == DcgmResult::Warn ? "DCGM warned in " : "DCGM skipped ") + names);
  }
}

void judge(const KernelReport& report, JudgedLog& judged) {
  adopt(report, "xid", judged);
  if (report.eventCount > report.events.size()) {
    judged.notes.push_back(
        fmt::format("only the first {} of {} events are listed", report.events.size(), report.eventCount));
  }
}

void judge(const CpBenchReport& report, JudgedLog& judged) {
  adopt(report, "cp-bench", judged);
  judged.cause = report.cause;
  judged.notes = report.notes;
  judged.slowRuns = report.slow.size();
  for (const auto& slow : report.slow) {
    judged.problem += (judged.problem.empty() ? "slow: " : "; slow: ") + slow;
    judged.verdict = Verdict::Failed;
  }
}

/// A reference that is itself wrong would fail every healthy log.
std::vector<CpBenchReport> readReferences(const std::string& path) {
  std::vector<CpBenchReport> references;
  const auto refuse = [&](const std::string& problem) {
    throw UsageError(printable(fmt::format("--reference: {} {}", path, problem)));
  };
  for (auto& log : readLogs({path}, {})) {
    if (const auto* unreadable = std::get_if<Unreadable>(&log.report)) refuse(unreadable->problem);
    auto* report = std::get_if<CpBenchReport>(&log.report);
    if (report == nullptr) continue;
    if (report->status == LogStatus::Failed) refuse("is not from a healthy run: " + report->problem);
    for (const auto& [step, checksum] : report->agreed) {
      if (!std::isfinite(numberIn<double>(checksum).value_or(NAN)))
        refuse(fmt::format("is not from a healthy run: at step {}, the checksum is {}", step, checksum));
    }
    if (!report->agreed.empty()) references.push_back(std::move(*report));
  }
  if (references.empty()) refuse("has no checksums of CP-Bench");
  return references;
}

void addProblem(JudgedLog& judged, Verdict verdict, const std::string& problem) {
  judged.problem += (judged.problem.empty() ? "" : "; ") + problem;
  if (judged.verdict != Verdict::Failed) judged.verdict = verdict;
}

void take(const HplPace& pace, JudgedLog& judged) {
  using Kind = SpeedRuling::Kind;
  const auto& [kind, value, against, runs] = pace.ruling;
  if (kind == Kind::Fine) return;
  judged.slowRuns += pace.slowJobs;
  const auto gap = fmt::format("{:.1f}% below the usual {} GFLOPS in {} of {} runs",
                               100 * (1 - value / against), formatNumber(against), runs, pace.runs);
  if (kind == Kind::Slow) return addProblem(judged, Verdict::Failed, "slow: " + gap);
  if (kind == Kind::Unconfirmed)
    return addProblem(judged, Verdict::Inconclusive,
                      fmt::format("slow: {}; that may be chance, so run it again", gap));
  if (kind == Kind::FleetDrop) return addProblem(judged, Verdict::Inconclusive, "it became slower: " + gap);
  if (kind == Kind::Cluster)
    return addProblem(judged, Verdict::Inconclusive,
                      fmt::format("slow: {}, as are others, which points at something that they share", gap));
  judged.notes.push_back(gap);
}

void compareHplSpeeds(Verification& verification) {
  std::vector<JudgedLog*> logs;
  std::vector<const HplReport*> reports;
  for (auto& judged : verification.logs) {
    if (const auto* report = std::get_if<HplReport>(&judged.log.report)) {
      logs.push_back(&judged);
      reports.push_back(report);
    }
  }
  auto summary = summariseHpl(reports, verification.slowFactor);
  verification.hpl = std::move(summary.configurations);
  for (size_t i = 0; i < logs.size(); ++i) {
    const auto [runs, factor] = summary.slowness[i];
    if (runs == 0) continue;
    addProblem(
        *logs[i], Verdict::Failed,
        fmt::format("slow: {} {:.3f} times the best time of its configuration",
                    runs == 1 ? "a run took" : fmt::format("the worst of {} runs took", runs), factor));
    logs[i]->slowRuns = runs;
  }
  if (verification.slowFactor) return;
  for (auto& configuration : verification.hpl) {
    for (const auto& [place, pace] : judgeHplSpeeds(configuration, kUsualLimit)) take(pace, *logs[place]);
  }
}

}  // namespace

size_t Verification::count(Verdict verdict) const {
  return static_cast<size_t>(std::ranges::count(logs, verdict, &JudgedLog::verdict));
}

Verdict Verification::verdict() const {
  if (count(Verdict::Failed) > 0) return Verdict::Failed;
  return count(Verdict::Passed) == logs.size() ? Verdict::Passed : Verdict::Inconclusive;
}

double parseSlowFactor(const std::string& text) {
  const auto factor = numberIn<double>(text).value_or(0);
  if (std::isfinite(factor) && factor >= 1) return factor;
  throw std::invalid_argument("'" + text + "' is not a number of at least 1, such as 1.05");
}

double parseStepTime(const std::string& text) {
  const auto time = numberIn<double>(text).value_or(0);
  if (std::isfinite(time) && time > 0) return time;
  throw std::invalid_argument("'" + text + "' is not a number of milliseconds, such as 513.0");
}

ExitCode verify(const VerifyOptions& options) {
  Verification verification{.slowFactor = options.slowFactor};
  CpBenchDemands demands{.targetStepTimeMs = options.targetStepTimeMs};
  if (!options.reference.empty()) demands.references = readReferences(options.reference);
  for (auto& log : readLogs(options.paths, demands)) {
    auto& judged = verification.logs.emplace_back(JudgedLog{std::move(log)});
    std::visit([&](const auto& report) { judge(report, judged); }, judged.log.report);
  }
  const bool hasCpBench = std::ranges::count(verification.logs, "cp-bench", &JudgedLog::kind) > 0;
  if (!hasCpBench && verification.count(Verdict::Untested) == 0 &&
      (demands.targetStepTimeMs || !demands.references.empty()))
    throw UsageError("--reference and --target-step-time are for CP-Bench's logs, and no file is one");
  compareHplSpeeds(verification);

  (options.format == Format::Json ? printVerificationAsJson : printVerification)(verification);
  std::fflush(stdout);
  for (const auto& judged : verification.logs) {
    if (judged.status) continue;
    const auto& file = judged.log.file;
    printError((file == "-" ? "standard input" : file) + " " + judged.problem);
  }
  return verification.count(Verdict::Untested) > 0 ? ExitCode::Usage : exitCodeOf(verification.verdict());
}

}  // namespace burnin::cli
