#include "cli/report/hpl_jobs.hpp"

#include <algorithm>

#include "cli/verify/hpl_speeds.hpp"
#include "core/api/reasons.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

/// Each of a group's nodes keeps the same job. Jobs are told apart by their speeds, which have six digits.
std::vector<HplReport> eachJobOnce(std::vector<HplReport> reports, int groupSize) {
  std::map<std::pair<HplEnding, double>, int> seen;
  for (auto& report : reports) {
    for (auto* runs : {&report.runs, &report.deadRuns}) {
      for (auto& run : *runs) run.count = seen[{run.ending, run.gflops}]++ % groupSize == 0 ? 1 : 0;
    }
  }
  return reports;
}

}  // namespace

HplReport jobsOf(const StoredResult& result, const StepTally& record) {
  const auto parameter = [&](const char* name) {
    const auto found = record.parameters->find(name);
    return found == record.parameters->end() ? "" : found->second;
  };
  const auto size = [&](const char* name) { return numberIn<int>(parameter(name)).value_or(0); };
  const HplProblem problem{size("n"), size("nb"), size("p"), size("q")};
  HplRun job{.problem = problem, .requested = problem, .precision = parameter("sloppyType")};
  job.mxp = !job.precision.empty();

  std::vector<double> speeds;
  for (const auto& series : record.series) {
    if (series.measurement == "gflopsPerNode") speeds = series.values;
  }
  for (const auto& figure : result.figures) {
    if (speeds.empty() && figure.name == "gflopsPerNode" && figure.test == record.test &&
        figure.groupSize == record.groupSize)
      speeds.push_back(figure.value);
  }
  HplReport report{.hosts = {result.spec.node}};
  const auto add = [&](std::vector<HplRun>& runs, HplEnding ending, double gflops) {
    job.ending = ending;
    job.gflops = gflops;
    runs.push_back(job);
  };
  for (const double speed : speeds) add(report.runs, HplEnding::Passed, speed * record.groupSize);
  if (record.cause.reason == reasons::kWrongResult) add(report.runs, HplEnding::Failed, 0);
  const bool endedInDoubt = record.verdict == Verdict::Inconclusive && problem.n > 0;
  for (int i = 0; i < std::max(record.unfinished, static_cast<int>(endedInDoubt)); ++i)
    add(report.deadRuns, HplEnding::Incomplete, 0);
  return report;
}

std::vector<HplRow> rowsOf(const HplRow& step, const std::vector<HplReport>& jobsOfNodes,
                           const std::set<std::string>& notPassed) {
  const auto reports = eachJobOnce(jobsOfNodes, std::max(1, step.groupSize));
  std::vector<const HplReport*> all;
  all.reserve(reports.size());
  for (const auto& report : reports) all.push_back(&report);
  auto summary = summariseHpl(all);
  std::vector<HplRow> rows;
  for (auto& configuration : summary.configurations) {
    auto paces = judgeHplSpeeds(configuration, step.limit);
    if (notPassed.empty()) configuration.slow = 0;
    auto& row = rows.emplace_back(step);
    row.configuration = configuration;
    std::multimap<double, std::string> suspects;
    for (size_t i = 0; i < reports.size(); ++i) {
      const auto& report = reports[i];
      const auto& host = *report.hosts.begin();
      const bool isBad =
          !report.deadRuns.empty() || std::ranges::count(report.runs, HplEnding::Failed, &HplRun::ending) > 0;
      const bool isSlow =
          notPassed.contains(host) && paces[i].ruling.value < (1 - step.limit) * paces[i].ruling.against;
      if (configuration.hosts.contains(host) && (isBad || isSlow))
        suspects.emplace(isBad ? 0 : paces[i].ruling.value, host);
    }
    for (const auto& [rank, host] : suspects) {
      if (std::ranges::count(row.suspects, host) == 0) row.suspects.push_back(host);
    }
  }
  return rows;
}

}  // namespace burnin::cli
