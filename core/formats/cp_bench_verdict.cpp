#include "core/formats/cp_bench_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/api/limit.hpp"
#include "core/api/statistics.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/training_names.hpp"

namespace burnin {
namespace {

using Checksums = std::map<uint64_t, std::string>;
/// The processes that logged each checksum at one step.
using Votes = std::map<std::string_view, std::vector<const CpBenchProcess*>>;

bool hasOwnRank(const CpBenchRun& run, const CpBenchProcess& process) {
  return run.distributed != true &&
         std::ranges::count(run.processes, process.rank, &CpBenchProcess::rank) == 1;
}

std::string nameOf(const CpBenchRun& run, const CpBenchProcess& process) {
  if (hasOwnRank(run, process)) return fmt::format("rank {}", process.rank);
  return process.id.empty() ? "a process" : "process " + process.id;
}

bool isFinite(std::string_view checksum) { return std::isfinite(numberIn<double>(checksum).value_or(NAN)); }

/// Empty if nothing that both logs tell is different.
std::string differenceBetween(const CpBenchRun& run, const CpBenchRun& other) {
  const auto differ = [](const auto& one, const auto& two) {
    const std::remove_cvref_t<decltype(one)> unknown{};
    return one != unknown && two != unknown && one != two;
  };
  if (differ(run.family, other.family) || differ(run.model, other.model)) return "model";
  if (differ(run.precision, other.precision)) return "precision";
  if (differ(run.batchSize, other.batchSize)) return "batch size";
  if (differ(run.distributed, other.distributed)) return "mode";
  const auto started = [](const CpBenchRun& each) { return each.processes.size() + each.silent; };
  return run.distributed == true && started(run) != started(other) ? "number of processes" : "";
}

const Checksums* referenceFor(const CpBenchDemands& demands, CpBenchReport& report) {
  for (const auto& reference : demands.references) {
    if (differenceBetween(report.run, reference.run).empty()) return &reference.agreed;
  }
  if (demands.references.empty()) return nullptr;
  report.notes.push_back("not comparable with the reference, which has another " +
                         differenceBetween(report.run, demands.references.front().run));
  return nullptr;
}

class Comparison {
 public:
  Comparison(CpBenchReport& report, const Checksums* reference) : report_(report), reference_(reference) {}

  /// Returns the first difference, in words.
  std::string compare() {
    std::map<uint64_t, Votes> byStep;
    for (const auto& process : report_.run.processes) {
      for (const auto& [step, checksum] : process.checksums) byStep[step][checksum].push_back(&process);
    }
    for (auto& [step, votes] : byStep) {
      // A difference persists, so a culprit has no say in later steps.
      for (auto& [checksum, voters] : votes)
        std::erase_if(voters, [&](auto* each) { return blamed_.contains(each); });
      std::erase_if(votes, [](const auto& entry) { return entry.second.empty(); });
      if (!votes.empty() && !settle(step, votes)) break;
    }
    return problem_;
  }

 private:
  /// False if later steps can tell nothing more.
  bool settle(uint64_t step, const Votes& votes) {
    if (votes.size() > 1 && !report_.disagreement) report_.disagreement = step;
    size_t voters = 0;
    for (const auto& [checksum, each] : votes) voters += each.size();
    auto right = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second.size(); });
    const bool isKnown = reference_ != nullptr && reference_->contains(step);
    if (isKnown) {
      const auto& expected = reference_->at(step);
      ++report_.referenceSteps;
      if (!votes.contains(expected))
        return fail(fmt::format("at step {}, the checksum is {} and the reference's {}", step, right->first,
                                expected));
      right = votes.find(expected);
    } else if (2 * right->second.size() <= voters) {
      return fail(fmt::format("at step {}, {} processes differ with no majority", step, voters));
    }
    for (const auto& [checksum, each] : votes) {
      if (checksum == right->first) continue;
      for (const auto* process : each) blame(*process, step, *right, isKnown);
    }
    if (votes.size() == 1 && (voters > 1 || report_.run.processes.size() == 1))
      report_.agreed.emplace(step, right->first);
    return true;
  }

  void blame(const CpBenchProcess& process, uint64_t step, const Votes::value_type& right, bool isKnown) {
    blamed_.insert(&process);
    const auto& run = report_.run;
    const auto& culprit = report_.culprits.emplace_back(CpBenchReport::Culprit{
        nameOf(run, process), hasOwnRank(run, process) ? std::optional{process.rank} : std::nullopt, step,
        process.checksums.at(step), std::string{right.first}});
    fail(fmt::format("at step {}, {} logs {} and {} {}", step, culprit.name, culprit.checksum,
                     isKnown ? "the reference" : fmt::format("{} others", right.second.size()), right.first));
  }

  bool fail(const std::string& problem) {
    if (problem_.empty()) problem_ = problem;
    return false;
  }

  CpBenchReport& report_;
  const Checksums* reference_;
  std::set<const CpBenchProcess*> blamed_;
  std::string problem_;
};

std::string whyUnfinished(const CpBenchRun& run) {
  if (run.silent > 0) return run.firstSilent + " was started, and logged nothing";
  for (const auto& process : run.processes) {
    if (!process.returnCode) return nameOf(run, process) + " did not reach its end";
    if (process.returnCode != 0)
      return fmt::format("{} ended with return code {}", nameOf(run, process), *process.returnCode);
  }
  return run.processes.empty() ? "no process logged anything" : "";
}

std::string whyUnproven(const CpBenchReport& report, bool hasReference) {
  const auto& run = report.run;
  if (!run.damage.empty()) return run.damage;
  for (const auto& process : run.processes) {
    if (process.checksums.empty())
      return nameOf(run, process) + " logged no checksum; run at least 100 steps with --sdc_check 1";
    for (const auto& [step, checksum] : process.checksums) {
      if (!isFinite(checksum)) return fmt::format("at step {}, the checksum is {}", step, checksum);
    }
    // Processes that train alone for a duration end at different steps.
    for (const auto& [step, checksum] : report.agreed) {
      if (!process.checksums.contains(step) && (step < process.lastStep() || run.distributed == true))
        return fmt::format("{} has no checksum at step {}", nameOf(run, process), step);
    }
  }
  if (hasReference) return report.referenceSteps > 0 ? "" : "it shares no step with the reference";
  if (run.processes.size() == 1)
    return "one process has nothing to be compared with; give a like --reference";
  return report.agreed.empty() ? "the processes share no step" : "";
}

void judgeSpeed(std::optional<double> target, CpBenchReport& report) {
  const auto& run = report.run;
  std::vector<double> times;
  for (const auto& process : run.processes) {
    if (process.stepTimeMs) times.push_back(*process.stepTimeMs);
  }
  const double median = times.empty() ? 0 : medianOf(times);
  for (const auto& process : run.processes) {
    if (!process.stepTimeMs) continue;
    const double time = *process.stepTimeMs;
    if (time > report.stepTimeMs)
      std::tie(report.stepTimeMs, report.throughput) = std::pair{time, process.throughput};
    const auto over = [&](const char* what, double usual) {
      return fmt::format("{} took {:.3f} ms a step, {:.1f}% over the {} of {:g}",
                         run.distributed == true ? "the run" : nameOf(run, process), time,
                         100 * (time / usual - 1), what, usual);
    };
    if (target && time > *target * (1 + kUsualLimit)) {
      report.slow.push_back(over("target", *target));
    } else if (target && time > *target * (1 + kUsualWarning)) {
      report.notes.push_back(over("target", *target));
    } else if (time > median * (1 + kUsualWarning)) {
      report.notes.push_back(over("median", median));
    }
  }
}

}  // namespace

CpBenchReport judgeCpBench(CpBenchRun run, const CpBenchDemands& demands) {
  CpBenchReport report{std::move(run)};
  const auto* reference = referenceFor(demands, report);
  judgeSpeed(demands.targetStepTimeMs, report);
  auto& problem = report.problem;
  problem = Comparison(report, reference).compare();
  if (!problem.empty()) {
    report.status = LogStatus::Failed;
    return report;
  }
  problem = whyUnfinished(report.run);
  if (!problem.empty()) report.cause = report.run.cause;
  if (problem.empty()) problem = whyUnproven(report, reference != nullptr);
  if (problem.empty() && demands.targetStepTimeMs && !report.stepTimeMs)
    problem = "it has no step time to compare with the target";
  if (!problem.empty()) return report;
  report.status = LogStatus::Passed;
  if (report.run.distributed == true && reference == nullptr)
    report.notes.emplace_back("the processes share their gradients, so only --reference shows a wrong one");
  return report;
}

}  // namespace burnin
