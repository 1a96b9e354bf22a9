#include "core/campaign/apply/campaign_status.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/apply/shared_findings.hpp"
#include "core/campaign/model/node_history.hpp"

namespace burnin {
namespace {

constexpr size_t kMaxNodesListed = 20;
using reasons::kTestSuspect;
constexpr const char* kBudgetExceeded = "BudgetExceeded";

void tally(CampaignStatus& status, std::span<const Result* const> results) {
  status.summary = {.total = std::max(status.summary.total, static_cast<int>(results.size()))};
  // A result that somebody deleted leaves its node without evidence.
  status.summary[Verdict::Untested] = status.summary.total - static_cast<int>(results.size());
  status.findings = sharedFindingsOf(results);
  std::erase_if(status.warnings,
                [](const WarningCount& each) { return each.cause.reason != reasons::kNodeLeftOut; });
  std::ranges::move(warningsOf(results), std::back_inserter(status.warnings));
  status.notPassed.clear();
  for (const auto verdict : kVerdicts) {
    for (const auto* result : results) {
      if (result->status.verdict != verdict) continue;
      ++status.summary[verdict];
      if (verdict != Verdict::Passed && status.notPassed.size() < kMaxNodesListed) {
        status.notPassed.push_back({result->spec.node, verdict, result->status.cause});
      }
    }
  }
}

Phase finalPhase(const CampaignStatus& status) {
  const auto& summary = status.summary;
  if (summary[Verdict::Failed] > 0 || !status.findings.empty()) return Phase::Failed;
  return summary.total > 0 && summary[Verdict::Passed] == summary.total ? Phase::Passed : Phase::Inconclusive;
}

std::string countsOf(const Summary& summary) {
  return fmt::format("of {} nodes, {} passed, {} failed, {} inconclusive, {} untested", summary.total,
                     summary[Verdict::Passed], summary[Verdict::Failed], summary[Verdict::Inconclusive],
                     summary[Verdict::Untested]);
}

Cause finalCause(const CampaignStatus& status) {
  const auto& summary = status.summary;
  const auto counts = countsOf(summary);
  if (status.phase == Phase::Passed) return {"AllNodesPassed", counts};
  if (summary[Verdict::Failed] == 0 && !status.findings.empty()) {
    const auto& [reason, message] = status.findings.front().cause;
    return {reason, fmt::format("{}; {}", counts, message)};
  }
  if (status.notPassed.empty()) return {reasons::kResultsDeleted, counts};
  const auto& worst = status.notPassed.front();
  return {worst.cause.reason, fmt::format("{}; {}: {}", counts, worst.node, worst.cause.message)};
}

const Condition* findCondition(const CampaignStatus& status, std::string_view type) {
  const auto found = std::ranges::find(status.conditions, type, &Condition::type);
  return found == status.conditions.end() ? nullptr : &*found;
}

bool holds(const CampaignStatus& status, std::string_view type) {
  return heldCondition(status, type) != nullptr;
}

void setCondition(CampaignStatus& status, Condition condition) {
  const auto old = std::ranges::find(status.conditions, condition.type, &Condition::type);
  if (old == status.conditions.end()) return status.conditions.push_back(std::move(condition));
  if (old->status == condition.status) condition.changed = old->changed;
  *old = std::move(condition);
}

void noteBudget(CampaignStatus& status, int64_t spared, Time now) {
  if (spared > 0) {
    const auto message =
        fmt::format("{} failed nodes are not tainted, because the quarantine budget is spent", spared);
    setCondition(status, {kBudgetExceeded, "True", {kBudgetExceeded, message}, now});
  } else if (findCondition(status, kBudgetExceeded) != nullptr) {
    setCondition(status, {kBudgetExceeded, "False", {"NoneWithheld", "no taint waits for room"}, now});
  }
}

/// These two are there only once they have been true.
void noteGuards(CampaignStatus& status, std::span<const Result* const> results, const CampaignState& state,
                Time now) {
  if (state.suspectTest) {
    setCondition(status, {kTestSuspect, "True", *state.suspectTest, now});
  } else if (findCondition(status, kTestSuspect) != nullptr) {
    setCondition(
        status, {kTestSuspect, "False", {"Continued", "its failures count, or its limits were mended"}, now});
  }
  const auto spared = std::ranges::count(results, Withheld::Budget,
                                         [](const Result* result) { return result->status.withheld; });
  noteBudget(status, spared, now);
}

void complete(CampaignStatus& status, const CampaignState& state, Time now) {
  status.phase = finalPhase(status);
  status.completed = status.revision() != nullptr ? status.revision()->finished : now;
  const auto cause = state.refusal.value_or(finalCause(status));
  setCondition(status, {"Complete", "True", cause, now});
  setCondition(status, {"Passed", status.phase == Phase::Passed ? "True" : "False", cause, now});
}

void carryOn(CampaignStatus& status, const CampaignState& state, Time now) {
  status.phase = status.started ? Phase::Running : Phase::Pending;
  if (state.paused && state.quiet) status.phase = Phase::Suspended;
  Cause cause{std::string{nameOf(status.phase)}, "the campaign has not ended"};
  if (state.ledgerRefusal != nullptr) {
    cause = {"LedgerRefused",
             "failed nodes stay reserved until the budget's ledger can be written; " + *state.ledgerRefusal};
  }
  if (!state.fault.empty()) {
    cause = {reasons::kUndecidable,
             "it stands still, since its stored results make no sense (" + state.fault + "); delete it"};
  }
  setCondition(status, {"Complete", "False", cause, now});
  setCondition(status, {"Passed", "Unknown", cause, now});
}

std::optional<Event> eventFor(const Campaign& campaign, const CampaignStatus& status) {
  if (status.phase == campaign.status.phase || status.phase == Phase::Pending) return std::nullopt;
  Event event{.regarding = campaign.meta, .cause = {.reason = std::string{nameOf(status.phase)}}};
  if (status.completed) {
    event.warning = status.phase != Phase::Passed;
    // The condition's message may quote a tool.
    event.cause.message =
        fmt::format("{}: {}", status.conditions.front().cause.reason, countsOf(status.summary));
  } else if (status.phase == Phase::Suspended) {
    event.cause.message = "no test is running and no node is reserved";
  } else {
    event.cause = {campaign.status.started ? "Resumed" : "Started",
                   fmt::format("testing {} nodes", status.summary.total)};
  }
  return event;
}

std::optional<Action> changeStatus(const Campaign& campaign, CampaignStatus status) {
  if (status == campaign.status) return std::nullopt;
  Action action;
  if (auto event = eventFor(campaign, status)) action.events.push_back(std::move(*event));
  for (const auto* type : {kTestSuspect, kBudgetExceeded}) {
    if (!holds(status, type) || holds(campaign.status, type)) continue;
    action.events.push_back({.regarding = campaign.meta,
                             .warning = true,
                             .cause = {type, findCondition(status, type)->cause.message}});
  }
  action.change = SetCampaignStatus{campaign.meta, std::move(status)};
  return action;
}

}  // namespace

std::optional<Action> updateStatus(const Campaign& campaign, std::span<const Result* const> results,
                                   const CampaignState& state, Time now) {
  auto status = campaign.status;
  status.observedGeneration = campaign.generation;
  if (state.selected && !status.started) {
    status.started = now;
    status.failureDomains = state.failureDomains;
    if (state.leftOut) status.warnings = {*state.leftOut};
    if (campaign.spec) status.expandedProfile = campaign.spec->expandedProfile;
  }
  if (status.started) tally(status, results);
  if (campaign.spec) status.limits = campaign.spec->limits;
  if (!status.limitChanges.empty() && !state.isMending && state.fault.empty())
    status.limitChanges.back().pending = false;

  const bool allConcluded = std::ranges::all_of(
      results, [&](const Result* result) { return isConcluded(campaign, result->status); });
  if (status.started && state.quiet && allConcluded && !(state.suspectTest && state.paused)) {
    complete(status, state, now);
  } else {
    carryOn(status, state, now);
  }
  noteGuards(status, results, state, now);
  return changeStatus(campaign, std::move(status));
}

std::optional<Action> updateBudgetCondition(const Campaign& campaign, int spared, Time now) {
  if (spared == 0 && !holds(campaign.status, kBudgetExceeded)) return std::nullopt;
  auto status = campaign.status;
  noteBudget(status, spared, now);
  return changeStatus(campaign, std::move(status));
}

const Condition* heldCondition(const CampaignStatus& status, std::string_view type) {
  const auto* condition = findCondition(status, type);
  return condition != nullptr && condition->status == "True" ? condition : nullptr;
}

}  // namespace burnin
