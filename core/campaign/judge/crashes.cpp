#include "core/campaign/judge/crashes.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/crash_rate.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

RunCounts runsOf(const StepTally& tally) { return {tally.passes, tally.unfinished}; }

PeerCounts countCrashes(const Context& context, const CampaignNodes& members, int model,
                        const StepTally& own) {
  PeerCounts counts;
  for (const auto* member : members) {
    if (member->model != model) continue;
    const auto* tally = tallyOf(member->status(), own.test, 1);
    if (tally != nullptr && (tally->passes > 0 || tally->unfinished > 1)) {
      counts.add(runsOf(*tally));
    } else if (isHeadingFor(context, member->status(), {own.lap, own.step})) {
      ++counts.outstanding;
    }
  }
  return counts;
}

void weigh(const Context& context, CampaignNode& member, size_t index, PeerCounts peers) {
  const auto own = runsOf(member.status().runs[index]);
  peers.add(own, -1);
  const auto ruling = ruleOnCrashes(own, peers);
  if (ruling == CrashRuling::Wait) return;

  auto& tally = member.edit().runs[index];
  tally.weighed = tally.unfinished;
  const int runs = tally.unfinished + tally.passes;
  const auto count = fmt::format("it did not finish {} of {} runs", tally.unfinished, runs);
  const auto last = fmt::format("the last ended with {}: {}", tally.cause.reason, tally.cause.message);
  if (ruling == CrashRuling::Fail) {
    failStep(context, member, tally,
             {.reason = reasons::kDidNotFinish,
              .message = fmt::format("{}, while {} peers finished the same work; {}", count, peers.finishers,
                                     last)});
  } else if (ruling == CrashRuling::GiveUp) {
    closeStep(context, member, tally.step, 1,
              {tally.cause.reason,
               fmt::format("{} ({}, and no peers do clearly better)", tally.cause.message, count)});
  }
}

}  // namespace

void weighCrashes(const Context& context, const CampaignNodes& members) {
  std::map<std::pair<int, int>, PeerCounts> countsByStep;
  for (auto* member : members) {
    for (size_t i = 0; i < member->status().runs.size() && !member->status().verdict; ++i) {
      const auto& tally = member->status().runs[i];
      if (!awaitsWeighing(tally) || member->node == nullptr) continue;
      const auto [entry, isNew] = countsByStep.try_emplace({member->model, tally.step});
      if (isNew) entry->second = countCrashes(context, members, member->model, tally);
      weigh(context, *member, i, entry->second);
    }
  }
}

}  // namespace burnin
