#include "workload-images/worker/dcgm/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin::worker {
namespace {

// dcgmi's exit codes for a diagnostic that was killed, and for a GPU that should be isolated.
constexpr int kKilled = 203;
constexpr int kIsolate = 205;

bool hasRun(const DcgmTest& test) { return test.result != DcgmResult::Skip; }

const char* reasonForBlame(DcgmBlame blame) {
  if (blame == DcgmBlame::Hardware) return reasons::kDiagnosticFailed;
  return blame == DcgmBlame::Setup ? reasons::kDcgmMisconfigured : reasons::kDiagnosticUnclear;
}

std::optional<Inconclusive> doubtAbout(const DcgmOutcome& outcome, const DcgmOptions& options) {
  const auto& report = outcome.report;
  const auto& exit = outcome.run.exit;
  if (outcome.run.endedEarly) return outcome.run.endedEarly;
  if (report.status == LogStatus::Failed) return {{reasonForBlame(report.blame), report.problem}};

  const auto ending = fmt::format("dcgmi {}; {}", exit.describe(),
                                  report.problem.empty() ? "no test had failed" : report.problem);
  if (exit.signal != 0 || exit.code == kKilled || exit.code == kIsolate)
    return {{reasons::kToolFailed, ending}};
  const auto counts = [&](const DcgmTest& test) {
    return hasRun(test) && (options.level == 1 || !test.software);
  };
  if (!report.tests.empty() && std::ranges::none_of(report.tests, counts)) {
    return {{reasons::kNothingTested,
             fmt::format("DCGM skipped every test of level {}; the image may lack its plugins, "
                         "or they may not support these GPUs",
                         options.level)}};
  }
  if (!exit.succeeded()) return {{reasons::kDcgmUnavailable, ending}};
  if (report.status != LogStatus::Passed) return {{reasons::kNoResult, report.problem}};
  if (const auto& error = report.errorInAPass)
    return {{reasonForBlame(std::max(error->blame, DcgmBlame::Unclear)), report.problem}};
  if (!report.testedGpus.empty() && std::ssize(report.testedGpus) < options.devices) {
    return {{reasons::kGpusMissing, fmt::format("DCGM tested {} of the {} GPUs expected",
                                                report.testedGpus.size(), options.devices)}};
  }
  return std::nullopt;
}

std::vector<Finding> findingsIn(const DcgmReport& report) {
  std::vector<Finding> findings;
  for (const auto& failure : report.failures) {
    Finding finding{.reason = reasonForBlame(failure.blame),
                    .message = failure.describe(),
                    .severity = failure.blame == DcgmBlame::Hardware ? Severity::Fail : Severity::Warn,
                    .details = {{"test", failure.test}}};
    if (failure.errorId != 0) finding.details["errorId"] = std::to_string(failure.errorId);
    if (failure.gpus.empty()) findings.push_back(finding);
    for (const auto gpu : failure.gpus) findings.emplace_back(finding).device = fmt::format("gpu{}", gpu);
  }
  std::ranges::stable_sort(findings, {}, &Finding::severity);
  findings.resize(std::min(findings.size(), DcgmReport::kMaxEntries));
  return findings;
}

void warnAbout(DcgmResult result, const DcgmReport& report, const char* reason, std::string_view what,
               ResultDocument& document) {
  std::vector<std::string_view> names;
  for (const auto& test : report.tests) {
    if (test.result == result) names.emplace_back(test.name);
  }
  if (names.empty()) return;
  document.findings.push_back(
      {"", reason, fmt::format("DCGM {} {}", what, fmt::join(names, ", ")), Severity::Warn});
}

ResultDocument passOf(const DcgmOutcome& outcome) {
  const auto tests = std::ranges::count_if(outcome.report.tests, hasRun);
  ResultDocument document{.verdict = Verdict::Passed,
                          .message = fmt::format("no test of DCGM failed, of {} that ran", tests),
                          .measurements = {{"tests", tests}, {"seconds", outcome.seconds}}};
  warnAbout(DcgmResult::Warn, outcome.report, reasons::kDiagnosticWarning, "warned in", document);
  warnAbout(DcgmResult::Skip, outcome.report, reasons::kTestsSkipped, "skipped", document);
  return document;
}

}  // namespace

ResultDocument judgeDcgm(const DcgmOutcome& outcome, const DcgmOptions& options) {
  const auto& report = outcome.report;
  ResultDocument document{
      .verdict = Verdict::Failed, .reason = reasons::kDiagnosticFailed, .message = report.problem};
  if (report.blame != DcgmBlame::Hardware) {
    const auto doubt = doubtAbout(outcome, options);
    document = doubt ? doubt->document() : passOf(outcome);
  }
  if (document.verdict != Verdict::Passed) document.findings = findingsIn(report);
  document.log = outcome.run.log;
  document.parameters["level"] = std::to_string(options.level);
  if (!report.version.empty()) document.parameters["version"] = report.version;
  return document;
}

}  // namespace burnin::worker
