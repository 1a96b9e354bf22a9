#include "core/campaign/judge/witness.hpp"

#include <algorithm>

#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

bool lastKeptUp(const Peers::Report& report, const Appraisal& appraisal) {
  const auto* series = seriesOf(*report.tally, appraisal.series->measurement, appraisal.series->high);
  return series != nullptr && appraisal.comparison->judge->isWithinLimit(series->values.back());
}

}  // namespace

bool lacksWitness(const Context& context, const CampaignNode& member, const StepTally& tally,
                  const Appraisal& appraisal, const Peers& peers) {
  if (appraisal.comparison == nullptr) return false;
  const auto& series = *appraisal.series;
  const auto keepsUp = [&](double value) { return appraisal.comparison->judge->isWithinLimit(value); };
  // One that is slow now and then is its own witness, and one that has never run has not turned.
  if (!std::ranges::is_partitioned(series.values, keepsUp)) return false;
  const bool hasTurned = keepsUp(series.values.front()) || (series.past && keepsUp(*series.past));
  if (!hasTurned && !series.past) return false;

  const auto isLiveWitness = [&](const Peers::Report& report) {
    return report.member != &member && lastKeptUp(report, appraisal) &&
           (!hasTurned || report.tally->sampled >= tally.turnBegan);
  };
  if (std::ranges::any_of(peers.reports(), isLiveWitness)) return false;
  const auto* own = findSpeed(recordOf(context.observed, *member.node),
                              speedKeyOf(member, context.test(tally.step), series));
  return hasTurned || own == nullptr ||
         std::ranges::none_of(appraisal.comparison->fromRecords, [&](const PastSpeed* speed) {
           return speed->time >= own->time && keepsUp(speed->value);
         });
}

bool callWitness(const Context& context, const CampaignNode& member, const Appraisal& appraisal,
                 Peers& peers) {
  const auto canRun = [&](const Peers::Report& report) {
    const auto& other = *report.member;
    const auto& status = other.status();
    return &other != &member && report.tally->verdict == Verdict::Passed &&
           report.tally->review == Review::Done && lastKeptUp(report, appraisal) && !status.inquiry &&
           !awaitsDomain(status) && status.verdict.value_or(Verdict::Passed) == Verdict::Passed &&
           !whyWithdrawn(context, other) && !whyOffLimits(context.spec.nodes, *other.node) &&
           !obstacleOf(context, other);
  };
  const auto found = std::ranges::find_if(peers.reports(), canRun);
  if (found == peers.reports().end() || !context.mayRun() || context.pastDeadline()) return false;
  editTally(*found->member, found->tally->test, 1).owed = 1;
  reopen(*found->member);
  peers.expectAnother();
  return true;
}

}  // namespace burnin
