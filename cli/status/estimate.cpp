// How far each node has come in its campaign's timetable.

#include <algorithm>
#include <cmath>
#include <deque>
#include <unordered_map>

#include "cli/plan/survey.hpp"
#include "cli/plan/timetable.hpp"
#include "cli/status/snapshot.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin::cli {
namespace {

/// One node's work, at the tests' usual times.
struct Work {
  const ResultStatus* status = nullptr;
  Seconds lap{};
  Seconds loadInLap{};
  /// In the lap that it is in, without the run that is under way.
  Seconds done{};
  Seconds loadDone{};
  /// That run, and the whole of its step.
  Seconds run{};
  Seconds step{};
  /// How much of that run is behind it.
  Seconds running{};
  double laterLaps = 0;
};

/// By node.
using Works = std::unordered_map<std::string_view, Work>;

/// In the lap that it is in, without the run that is under way.
double shareDone(const Context& context, const ResultStatus& status, int step) {
  if (step != status.nextStep) return step < status.nextStep ? 1 : 0;
  return std::min(1.0, status.turn / std::max<double>(1, turnsIn(context, step)));
}

void addWork(const Context& context, const Timetable::Entry& entry, Work& work) {
  const auto& test = context.test(entry.step);
  const auto done = shareDone(context, *work.status, entry.step) * entry.running;
  work.lap += entry.running;
  work.done += done;
  if (entry.step == work.status->nextStep && entry.jobs > 0) {
    work.run = runTimeOf(test, entry.cohort.groupSize);
    work.step = entry.running;
  }
  if (!test.kind->loadsTheNode()) return;
  work.loadInLap += entry.running;
  work.loadDone += done;
}

/// How much longer than usual the runs have taken.
double paceOf(const Works& works) {
  Seconds taken{};
  Seconds usual{};
  for (const auto& [node, work] : works) {
    // A node that has since been cordoned or handed over is in no timetable.
    if (work.loadInLap == Seconds{}) continue;
    taken += work.status->timeUnderLoad;
    usual += work.status->lap * work.loadInLap + work.loadDone;
  }
  return taken > Seconds{} && usual > Seconds{} ? taken / usual : 1;
}

void lookAhead(Work& work, const Repeat& repeat, double pace, Time now) {
  const auto& status = *work.status;
  if (const auto& run = status.current; run && run->started && run->purpose == Purpose::Turn)
    work.running = std::clamp<Seconds>((now - *run->started) / pace, {}, 0.95 * work.run);
  double laps = repeat.count - status.lap - 1;
  if (repeat.duration && work.loadInLap > Seconds{}) {
    const Seconds owed = (*repeat.duration - status.timeUnderLoad) / pace - (work.loadInLap - work.loadDone);
    laps = std::ceil(owed / work.loadInLap);
  }
  work.laterLaps = std::max(0.0, laps);
}

double shareDone(const Work& work) {
  if (work.status->verdict) return 1;
  const Seconds behind = work.status->lap * work.lap + work.done + work.running;
  return behind > Seconds{} ? behind / ((work.status->lap + 1 + work.laterLaps) * work.lap) : 0;
}

double dueOf(const Context& context, const Work& work, int step) {
  if (work.status->verdict) return 0;
  const bool isRunning = step == work.status->nextStep && work.running > Seconds{};
  const double done = shareDone(context, *work.status, step) + (isRunning ? work.running / work.step : 0);
  return work.laterLaps + std::max(0.0, 1 - done);
}

}  // namespace

Estimate estimateOf(const StoredCampaign& campaign, const ByName<StoredNode>& nodes, Time now) {
  const auto& status = campaign.status;
  if (status.completed) return {.done = 1};
  if (!campaign.spec || !status.started || campaign.results.empty()) return {};
  const auto& spec = *campaign.spec;
  const Observed observed;
  const Index index{observed};
  const Timeouts timeouts;
  const Context context{observed, index, timeouts, now, campaign, spec};

  // The timetable is that of a fresh start with the nodes that may still pass.
  std::deque<Result> fresh;
  std::deque<CampaignNode> owned;
  CampaignNodes members;
  Works works;
  double shares = 0;
  for (const auto& result : campaign.results) {
    if (result.status.verdict.value_or(Verdict::Passed) != Verdict::Passed) {
      ++shares;
      continue;
    }
    members.push_back(&owned.emplace_back(fresh.emplace_back(Result{.spec = result.spec}),
                                          findByName(nodes, result.spec.node), Claim::Free));
    works[result.spec.node].status = &result.status;
  }
  const Timetable timetable{context, poolsOf(context, members)};
  for (const auto& entry : timetable.entries()) {
    for (const auto* member : entry.cohort.members) addWork(context, entry, works.at(member->name()));
  }
  const double pace = paceOf(works);
  for (auto& [node, work] : works) {
    lookAhead(work, spec.repeat, pace, now);
    shares += shareDone(work);
  }

  Seconds left = pace * timetable.timeFor([&](const CampaignNode& member, int step) {
    return dueOf(context, works.at(member.name()), step);
  });
  if (spec.deadline) left = std::min<Seconds>(left, *status.started + *spec.deadline - now);
  // A schema allows laps enough to overflow a count of milliseconds.
  const std::chrono::seconds rounded{std::llround(std::clamp(left.count(), 0.0, 1e12))};
  return {std::min(0.99, shares / static_cast<double>(campaign.results.size())),
          status.phase == Phase::Running ? std::optional<Duration>{rounded} : std::nullopt};
}

}  // namespace burnin::cli
