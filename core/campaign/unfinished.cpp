#include "core/campaign/unfinished.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/campaign/course.hpp"
#include "core/campaign/reasons.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

constexpr int kQuorumOfFinishers = 16;
// How unlikely a node's crashes must be at the rate at which its peers crash.
constexpr double kChance = 1e-5;
constexpr int kMostCrashes = 8;

/// Of the nodes of one model in one step.
struct Tally {
  int finishers = 0;
  int stuck = 0;
  int outstanding = 0;
  /// Of the finishers.
  int passes = 0;
  int crashes = 0;

  void add(const FinishedRun& record, int sign) {
    if (record.passes == 0) {
      stuck += sign;
      return;
    }
    finishers += sign;
    passes += sign * record.passes;
    crashes += sign * record.unfinished;
  }
};

Tally tallyOf(const Context& context, const Members& members, int model, const FinishedRun& own) {
  Tally tally;
  for (const auto* member : members) {
    if (member->model != model) continue;
    const auto* record = recordOf(member->status(), own.test, 1);
    if (record != nullptr && (record->passes > 0 || record->unfinished > 1)) {
      tally.add(*record, 1);
    } else if (isHeadingFor(context, member->status(), {own.lap, own.step})) {
      ++tally.outstanding;
    }
  }
  return tally;
}

/// A bound on the chance of that many crashes or more.
double chanceOf(int crashes, int runs, double rate) {
  double chance = 1;
  for (int i = 0; i < crashes; ++i) chance *= rate * (runs - i) / (i + 1);
  return chance;
}

void weigh(const Context& context, Member& member, size_t index, Tally peers) {
  const auto& seen = member.status().runs[index];
  peers.add(seen, -1);
  const bool peersFinish =
      peers.finishers > peers.stuck + (peers.finishers >= kQuorumOfFinishers ? 0 : peers.outstanding);
  if (!peersFinish && peers.outstanding > 0) return;

  auto& record = member.edit().runs[index];
  record.weighed = record.unfinished;
  const int runs = record.unfinished + record.passes;
  const auto count = fmt::format("it did not finish {} of {} runs", record.unfinished, runs);
  const auto last = fmt::format("the last ended with {}: {}", record.cause.reason, record.cause.message);
  if (peersFinish &&
      chanceOf(record.unfinished, runs, 1.0 * peers.crashes / (peers.crashes + peers.passes)) < kChance) {
    blame(context, member, record,
          {.reason = reasons::kDidNotFinish,
           .message =
               fmt::format("{}, while {} peers finished the same work; {}", count, peers.finishers, last)});
  } else if (!peersFinish || (record.unfinished >= kMostCrashes && 4 * record.unfinished > runs)) {
    closeStep(context, member, record.step, 1,
              {record.cause.reason,
               fmt::format("{} ({}, and no peers do clearly better)", record.cause.message, count)});
  }
}

}  // namespace

bool awaitsWeighing(const FinishedRun& record) {
  return record.unfinished > std::max(1, record.weighed) && !record.closed &&
         record.verdict != Verdict::Failed;
}

void weighCrashes(const Context& context, const Members& members) {
  std::map<std::pair<int, int>, Tally> tallies;
  for (auto* member : members) {
    for (size_t i = 0; i < member->status().runs.size() && !member->status().verdict; ++i) {
      const auto& record = member->status().runs[i];
      if (!awaitsWeighing(record) || member->node == nullptr) continue;
      const auto [entry, isNew] = tallies.try_emplace({member->model, record.step});
      if (isNew) entry->second = tallyOf(context, members, member->model, record);
      weigh(context, *member, i, entry->second);
    }
  }
}

}  // namespace burnin
