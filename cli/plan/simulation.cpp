#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/plan/methods.hpp"
#include "core/api/reasons.hpp"
#include "core/simulation/cluster.hpp"

namespace burnin::cli {
namespace {

/// A value within every bound on `measurement`, if there is one.
double valueWithin(const std::vector<Limit>& limits, const std::string& measurement) {
  std::optional<double> least;
  std::optional<double> most;
  for (const auto& limit : limits) {
    if (limit.measurement != measurement || limit.severity != Severity::Fail) continue;
    least = std::max(least, limit.min);
    if (limit.max) most = std::min(most.value_or(*limit.max), *limit.max);
  }
  // Clear of the bounds, since stored values are rounded.
  if (least && most) return (*least + *most) / 2;
  if (most) return *most - std::abs(*most) / 2;
  return least ? *least + std::abs(*least) / 2 : 1;
}

/// A cluster on which every run passes in its usual time.
class HealthyCluster final : public SimulatedCluster {
 public:
  explicit HealthyCluster(const Survey& survey) : survey_(survey) {
    observed.nodes = survey.context().observed.nodes;
    // A job's launcher would be one more pod, and changes nothing else.
    auto played = std::make_shared<CampaignSpec>(survey.context().spec);
    played->launcher = LauncherChoice::Auto;
    addCampaign("plan", played);
  }

  std::optional<Forecast> run(double mostEffort) {
    const auto start = now;
    for (double events = 0; !allCompleted(); ++events) {
      if (effortOf(events, static_cast<double>(observed.nodes.size()), nodeRuns_) > mostEffort)
        return std::nullopt;
      advanceToNextEvent();
    }
    forecast_.time = now - start;
    for (const auto& [round, end] : busyUntil_) round->time -= std::max(end, now) - now;
    for (const auto& [name, result] : observed.results) note(result);
    return std::move(forecast_);
  }

 private:
  Script play(const CreateWorkload& workload) override {
    const auto& run = workload.run;
    auto& round = survey_.roundOf(forecast_, workload.nodes.front(), run.step, run.groupSize);
    const auto end = now + round.jobTime;
    ++round.jobs;
    round.time += end - std::max(now, std::exchange(busyUntil_[&round], end));
    if (run.groupSize > 1) round.groups.push_back(workload.nodes);
    forecast_.laps = std::max<int64_t>(forecast_.laps, run.purpose == Purpose::Turn ? run.lap + 1 : 0);
    occupy(run.groupSize, end);

    Script script{round.jobTime, {.verdict = Verdict::Passed, .measurements = {{"plannedRuns", 1}}}};
    for (const auto& name : workload.judged)
      script.report.measurements[name] = valueWithin(round.limits, name);
    return script;
  }

  void occupy(int nodes, Time end) {
    for (; !freedAt_.empty() && freedAt_.begin()->first <= now; freedAt_.erase(freedAt_.begin())) {
      busyNodes_ -= freedAt_.begin()->second;
    }
    freedAt_[end] += nodes;
    busyNodes_ += nodes;
    nodeRuns_ += nodes;
    forecast_.mostNodesAtOnce = std::max(forecast_.mostNodesAtOnce, busyNodes_);
  }

  void note(const Result& result) {
    const auto& status = result.status;
    if (status.verdict == Verdict::Passed) return;
    forecast_.notPassed.push_back(
        {result.spec.node, status.verdict.value_or(Verdict::Untested), status.cause});
    forecast_.missesDeadline |= status.cause.reason == reasons::kDeadlineExceeded;
  }

  const Survey& survey_;
  Forecast forecast_{.method = Method::Simulation};
  std::map<Round*, Time> busyUntil_;
  std::map<Time, int> freedAt_;
  int busyNodes_ = 0;
  double nodeRuns_ = 0;
};

}  // namespace

std::optional<Forecast> simulate(const Survey& survey, double mostEffort) {
  return HealthyCluster{survey}.run(mostEffort);
}

}  // namespace burnin::cli
