#include "operator/controllers/controller.hpp"

#include <unordered_set>

#include <nlohmann/json.hpp>
#include "core/campaign/model/hiding.hpp"
#include "core/campaign/run/logs.hpp"
#include "core/fleet/tend.hpp"
#include "core/formats/credentials.hpp"
#include "core/spec/spec_secrets.hpp"
#include "kube/log.hpp"

namespace burnin::controllers {
namespace {

using namespace std::chrono_literals;
using kube::ApiError;
using kube::SteadyClock;

// Deadlines pass without any event.
constexpr Duration kTick = 1s;
constexpr Duration kRetryTick = 100ms;
constexpr Duration kFirstRetry = 50ms;
constexpr Duration kLongestRetry = 10s;
// A decision costs more in a larger fleet. So that deciding takes the same share of the time in any, a batch
// of writes and the pause between decisions are multiples of that cost, unless pressing news cuts them short.
constexpr int kBatchInDecisions = 64;
constexpr int kPauseInDecisions = 16;
constexpr Duration kShortestBatch = 250ms;
constexpr Duration kShortestPause = 10ms;
constexpr Duration kLongestPause = 5s;
// A failure that comes meanwhile waits this long, at most, for a slow kubelet.
constexpr Duration kWaitForLogs = 100ms;

bool needsFollowUp(const Action& action) {
  return action.urgent && !std::holds_alternative<SetCampaignStatus>(action.change);
}

/// Whether the server turned down the object itself, as opposed to being unable to take it now.
/// An admission webhook that fails makes a 500.
bool isRefusal(int status) {
  return status == ApiError::kBadRequest || status == ApiError::kForbidden || status == ApiError::kNotFound ||
         status == ApiError::kInvalid || status == ApiError::kInternal;
}

/// The API server quotes the values that it refuses, which may come from a spec.
std::string messageOf(const Action& action, const std::exception& error) {
  if (const auto* creation = std::get_if<CreateWorkload>(&action.change))
    return withoutSecrets(*creation->spec, error.what());
  const auto* campaign = std::get_if<CreateCampaign>(std::get_if<FleetChange>(&action.change));
  std::string message = error.what();
  hideCredentials(message,
                  campaign != nullptr ? secretsOf(nlohmann::json::parse(campaign->spec)) : Secrets{});
  return message;
}

std::string explain(const Action& action, const ApiError& refusal) {
  const auto* creation = std::get_if<CreateWorkload>(&action.change);
  if (creation != nullptr && creation->run.kind == WorkloadKind::MPIJob &&
      refusal.status == ApiError::kNotFound) {
    return "kubeflow.org/v2beta1 is not served; is the MPI Operator installed?";
  }
  return "the API server refuses: " + messageOf(action, refusal);
}

}  // namespace

Controller::Controller(kube::Cache& cache, const kube::Lease& lease, const Timeouts& timeouts,
                       std::vector<Writer> writers, LogReader& logs)
    : cache_(cache), lease_(lease), timeouts_(timeouts), writers_(std::move(writers)), logs_(logs) {}

bool Controller::run(const std::stop_token& stop) {
  const auto hasLeft = [](const Observed& observed) { return observed.leaving && hasLeftNothing(observed); };
  while (!stop.stop_requested()) {
    cache_.waitForChange(setbacks_.empty() ? kTick : kRetryTick, stop);
    if (!cache_.synced()) continue;
    cache_.forgetPressingNews();
    const auto began = SteadyClock::now();
    auto actions = decideWhatIsDue();
    const auto cost = std::chrono::ceil<Duration>(SteadyClock::now() - began);
    if (actions.empty() && cache_.with(hasLeft)) return true;
    const auto batch = std::clamp(cost * kBatchInDecisions, kShortestBatch, kLongestPause);
    if (perform(std::move(actions), began + batch, stop)) {
      taintFailures(stop);
      continue;
    }
    storeLogs(SteadyClock::now() + batch, stop);
    const auto next = began + std::clamp(cost * kPauseInDecisions, kShortestPause, kLongestPause);
    cache_.waitForPressingNews(std::chrono::ceil<Duration>(next - SteadyClock::now()), stop);
  }
  return false;
}

Actions Controller::decideWhatIsDue() {
  const auto now = kube::now();
  logs_.want(cache_.with(logsWanted));
  auto actions = cache_.with([&](const Observed& observed) { return tendFleet(observed, timeouts_, now); });
  lastDecision_ = now;
  if (setbacks_.empty()) return actions;

  // What is no longer wanted is forgotten.
  std::unordered_set<std::string> wanted;
  std::erase_if(actions,
                [&](const Action& action) { return isPutOff(*wanted.insert(targetOf(action)).first); });
  std::erase_if(setbacks_, [&](const auto& entry) { return !wanted.contains(entry.first); });
  cache_.with([&](Observed& observed) {
    std::erase_if(observed.refusals, [&](const auto& entry) { return !wanted.contains(entry.first); });
  });
  return actions;
}

bool Controller::isPutOff(const std::string& target) const {
  const auto setback = setbacks_.find(target);
  return setback != setbacks_.end() && SteadyClock::now() < setback->second.retryAt;
}

Actions Controller::decidePart(Decision decision) {
  auto actions =
      cache_.with([&](const Observed& observed) { return decision(observed, timeouts_, kube::now()); });
  std::erase_if(actions, [&](const Action& action) { return isPutOff(targetOf(action)); });
  return actions;
}

void Controller::taintFailures(const std::stop_token& stop) {
  constexpr int kSlotThenTaint = 2;
  for (int step = 0; step < kSlotThenTaint; ++step) {
    if (!perform(decidePart(decideTaints), SteadyClock::now() + kShortestBatch, stop)) return;
  }
}

void Controller::storeLogs(SteadyClock::time_point deadline, const std::stop_token& stop) {
  while (SteadyClock::now() < deadline && !cache_.hasPressingNews() && !stop.stop_requested()) {
    const auto wanted = cache_.with(logsWanted);
    logs_.want(wanted);
    if (wanted.empty()) return;
    logs_.awaitReads(kWaitForLogs, stop);
    auto actions = decidePart(decideLogs);
    if (actions.empty()) return;
    perform(std::move(actions), deadline, stop);
  }
}

bool Controller::perform(Actions actions, SteadyClock::time_point deadline, const std::stop_token& stop) {
  const auto pressing = std::ranges::count_if(actions, needsFollowUp);
  std::atomic<ptrdiff_t> pressingLeft = pressing;
  std::atomic<size_t> next = 0;
  const auto isOver = [&] {
    return SteadyClock::now() > deadline || (pressingLeft == 0 && (pressing > 0 || cache_.hasPressingNews()));
  };
  std::vector<std::jthread> threads;
  for (auto& writer : writers_) {
    if (threads.size() == actions.size()) break;
    threads.emplace_back([&] {
      for (size_t i = next++; i < actions.size() && lease_.held() && !stop.stop_requested(); i = next++) {
        attempt(writer, actions[i], stop);
        if (needsFollowUp(actions[i])) --pressingLeft;
        if (isOver()) break;
      }
    });
  }
  return pressing > 0;
}

void Controller::attempt(Writer& writer, const Action& action, const std::stop_token& stop) {
  try {
    writer.perform(action);
    cache_.with([&](Observed& observed) { observed.refusals.erase(targetOf(action)); });
    actions_.add({"done"});
    const std::scoped_lock lock{setbacksMutex_};
    setbacks_.erase(targetOf(action));
  } catch (const std::exception& error) {
    const auto* reply = dynamic_cast<const ApiError*>(&error);
    const int status = reply == nullptr ? 0 : reply->status;
    // A conflict means only that the cache was behind.
    const bool stale = status == ApiError::kConflict;
    actions_.add({stale ? "stale" : "failed"});
    (stale || stop.stop_requested() ? log::debug : log::warn)(
        "write failed", {{"target", targetOf(action)}, {"error", messageOf(action, error)}});
    const std::scoped_lock lock{setbacksMutex_};
    // What waits for room in a quota has to be tried several times within its grace.
    const Setback first{{kFirstRetry, std::clamp(timeouts_.start / 4, kFirstRetry, kLongestRetry)}};
    auto& setback = setbacks_.try_emplace(targetOf(action), first).first->second;
    setback.retryAt = SteadyClock::now() + setback.backoff.next();
    // A refused record or retest is given up at once, which a server's passing fault must not cause.
    const bool mayPass = status == ApiError::kInternal &&
                         std::holds_alternative<FleetChange>(action.change) &&
                         SteadyClock::now() - setback.began < timeouts_.start;
    if (isRefusal(status) && !mayPass) {
      cache_.with([&](Observed& observed) { observed.refusals[targetOf(action)] = explain(action, *reply); });
    }
  }
}

}  // namespace burnin::controllers
