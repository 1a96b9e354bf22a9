#include <cmath>

#include "cli/output/json.hpp"
#include "cli/verify/verification.hpp"

namespace burnin::cli {
namespace {

json configurationOf(const HplRun& run) {
  json object;
  object["variant"] = orNull(run.variant);
  const auto [n, nb, p, q] = run.problem;
  for (const auto& [name, size] : {std::pair{"n", n}, {"nb", nb}, {"p", p}, {"q", q}}) {
    object[name] = size != 0 ? json(size) : json();
  }
  return object;
}

void addFields(const Unreadable& /*unused*/, json& /*unused*/) {}

void addFields(const HplReport& report, json& file) {
  auto& runs = file["runs"] = json::array();
  for (const auto& run : report.runs) {
    auto& object = runs.emplace_back(configurationOf(run));
    object["seconds"] = run.mxp ? json() : json(run.seconds);
    object["gflops"] = run.gflops;
    object["passed"] = run.passed;
  }
  auto count = report.runs.size();
  for (const auto& run : report.laterRuns) count += run.count;
  file["runCount"] = count;
  file["hosts"] = report.hosts;
}

void addFigures(const NcclTest& test, json& object) {
  object["ranks"] = orNull(test.ranks);
  object["avgBusBandwidth"] = orNull(test.avgBusBandwidth);
  object["peakBusBandwidth"] = orNull(test.peakBusBandwidth);
  object["wrong"] = orNull(test.wrong);
  object["validated"] = test.validated;
}

void addFields(const NcclReport& report, json& file) {
  addFigures(report.main, file);
  file["hosts"] = report.hosts;
  auto& collectives = file["collectives"] = json::array();
  for (const auto& test : report.tests) {
    auto& object = collectives.emplace_back();
    object["name"] = orNull(test.name);
    object["status"] = nameOf(test.status);
    addFigures(test, object);
  }
}

void addFields(const DcgmReport& report, json& file) {
  file["version"] = orNull(report.version);
  auto& tests = file["tests"] = json::object();
  for (const auto& test : report.tests) tests[test.name] = nameOf(test.result);
  file["failedGpus"] = report.failedGpus;
  file["errorIds"] = report.errorIds;
  auto& failures = file["failures"] = json::array();
  for (const auto& failure : report.failures) {
    auto& object = failures.emplace_back();
    object["test"] = failure.test;
    object["gpus"] = failure.gpus;
    object["errorId"] = failure.errorId != 0 ? json(failure.errorId) : json();
    object["message"] = failure.message;
    object["hardware"] = failure.blame == DcgmBlame::Hardware;
  }
}

json toJson(const LoggedXid& event) {
  json object;
  object["code"] = event.code;
  object["pci"] = orNull(event.pci);
  if (event.sxid) object["sxid"] = true;
  if (event.implied) object["implied"] = true;
  return object;
}

void addFields(const KernelReport& report, json& file) {
  auto& events = file["events"] = json::array();
  for (const auto& event : report.events) events.push_back(toJson(event));
  file["eventCount"] = report.eventCount;
  auto& findings = file["findings"] = json::array();
  for (const auto& finding : report.findings) {
    auto& object = findings.emplace_back(toJson(finding.event));
    object["count"] = finding.count;
    object["hardware"] = finding.hardware;
    object["meaning"] = finding.meaning;
  }
}

void addFields(const CpBenchReport& report, json& file) {
  const auto& run = report.run;
  file["model"] = orNull(run.model);
  file["precision"] = orNull(run.precision);
  file["batchSize"] = orNull(run.batchSize);
  file["distributed"] = orNull(run.distributed);
  file["processes"] = run.processes.size();
  // To the six places to which CP-Bench prints its average.
  file["stepTimeMs"] = report.stepTimeMs ? json(std::round(*report.stepTimeMs * 1e6) / 1e6) : json();
  file["throughput"] = orNull(report.throughput);
  file["slow"] = report.slow.size();
  file["checksumSteps"] = report.agreed.size();
  file["checksumsAgree"] = !report.disagreement;
  file["referenceSteps"] = report.referenceSteps;
  auto& checksums = file["checksums"] = json::object();
  if (!report.agreed.empty()) {
    for (const auto& [step, checksum] : {*report.agreed.begin(), *report.agreed.rbegin()})
      checksums[std::to_string(step)] = checksum;
  }
  auto& culprits = file["culprits"] = json::array();
  for (const auto& [name, rank, step, checksum, expected] : report.culprits) {
    culprits.push_back({{"name", name},
                        {"rank", orNull(rank)},
                        {"step", step},
                        {"checksum", checksum},
                        {"expected", expected}});
  }
}

json toJson(const JudgedLog& judged) {
  json file;
  file["file"] = judged.log.file;
  file["kind"] = judged.kind;
  if (!judged.status) {
    file["error"] = judged.problem;
    return file;
  }
  file["status"] = nameOf(*judged.status);
  file["verdict"] = nameOf(judged.verdict);
  file["notes"] = judged.notes;
  if (!judged.problem.empty()) file["problem"] = judged.problem;
  if (std::holds_alternative<HplReport>(judged.log.report)) file["slow"] = judged.slowRuns;
  if (const auto& cause = judged.cause) {
    file["cause"] = cause->name;
    file["hint"] = cause->hint;
    if (!cause->text.empty()) file["causeText"] = cause->text;
    if (!cause->line.empty()) file["causeLine"] = cause->line;
  }
  std::visit([&](const auto& report) { addFields(report, file); }, judged.log.report);
  return file;
}

json toJson(const HplConfiguration& configuration) {
  auto object = configurationOf(configuration.example);
  if (configuration.example.mxp) object["mxp"] = configuration.example.precision;
  object["total"] = configuration.total;
  object["slow"] = configuration.slow;
  object["failed"] = configuration.failed;
  object["unknown"] = configuration.unknown;
  object["incomplete"] = configuration.incomplete;
  object["hosts"] = configuration.hosts;
  object["bestGflops"] = orNull(configuration.bestGflops);
  object["worstGflops"] = orNull(configuration.worstGflops);
  const auto range = configuration.rangePercent();
  object["rangePercent"] = range ? json(std::round(*range * 100) / 100) : json();
  return object;
}

}  // namespace

void printVerificationAsJson(const Verification& verification) {
  json document;
  auto& files = document["files"] = json::array();
  for (const auto& judged : verification.logs) files.push_back(toJson(judged));
  auto& summary = document["summary"];
  summary["verdict"] = nameOf(verification.verdict());
  summary["total"] = verification.logs.size();
  summary["passed"] = verification.count(Verdict::Passed);
  summary["failed"] = verification.count(Verdict::Failed);
  summary["inconclusive"] = verification.count(Verdict::Inconclusive);
  summary["unreadable"] = verification.count(Verdict::Untested);
  summary["slowFactor"] = nullptr;
  if (verification.slowFactor) summary["slowFactor"] = *verification.slowFactor;
  auto& hpl = summary["hpl"] = json::array();
  for (const auto& configuration : verification.hpl) hpl.push_back(toJson(configuration));
  printJson(document);
}

}  // namespace burnin::cli
