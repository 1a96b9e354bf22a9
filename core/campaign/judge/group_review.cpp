#include "core/campaign/judge/group_review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/isolate/trials.hpp"
#include "core/campaign/judge/group_peers.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/judge/review.hpp"
#include "core/campaign/model/purposes.hpp"
#include "core/campaign/rules/speed.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

/// A group's run is judged alone, since the next has other nodes.
class GroupReviewer {
 public:
  GroupReviewer(const Context& context, CampaignNode& member, StepTally& tally, GroupPeers& peers)
      : context_(context), member_(member), tally_(tally), peers_(peers) {}

  void review() {
    for (const auto& limit : limitsFor(context_, member_, tally_.step, tally_.groupSize)) {
      if (limit.worseThanPeers) compare(limit);
      if (limit.min) check(limit, {*limit.min, false});
      if (limit.max) check(limit, {*limit.max, true});
    }
    tally_.review = Review::Done;
    conclude();
  }

 private:
  void compare(const Limit& limit) {
    const auto* series = seriesOf(tally_, limit.measurement, limit.higherIsWorse);
    if (series == nullptr) return;
    const auto& inquiry = member_.status().inquiry;
    const bool wasSlow = inquiry && inquiry->failure.symptom == Symptom::Slow;
    const auto baseline =
        tally_.reviewed->purpose == Purpose::Trial || tally_.reviewed->purpose == Purpose::Replay
            ? peers_.baselineForSuspect(*series, wasSlow)
            : peers_.baselineFor(*series);
    if (!baseline) return noteTooFewPeers(limit);
    const double value = series->values.back();
    const double gap = baseline->gapOf(value);
    const bool isBehind = isGroupBehind(value, *baseline, *limit.worseThanPeers, tally_.groupSize,
                                        isEvidence(*tally_.reviewed));
    // A suspect is cleared only by a run that is well within the limit.
    const double doubtful = *limit.worseThanPeers - (inquiry ? warningLevelOf(*limit.worseThanPeers) : 0);
    if (gap <= doubtful || (!isBehind && limit.severity == Severity::Warn)) return;
    note(limit, *series, isBehind ? Symptom::Slow : Symptom::Doubtful, reasons::kBehindPeers,
         fmt::format("{:.1f}% {} the usual {:g} of like groups", 100 * gap, series->high ? "above" : "below",
                     significant(baseline->usual)));
  }

  void check(const Limit& limit, const Bound& bound) {
    const auto* series = seriesOf(tally_, limit.measurement, bound.isCeiling);
    if (series == nullptr || !bound.isBrokenBy(series->values.back())) return;
    note(limit, *series, Symptom::Slow, bound.isCeiling ? reasons::kAboveCeiling : reasons::kBelowFloor,
         fmt::format("{:g}, {} of {:g}", series->values.back(),
                     bound.isCeiling ? "above the ceiling" : "below the floor", bound.level));
  }

  void note(const Limit& limit, const Series& series, Symptom symptom, const char* warning,
            const std::string& words) {
    const auto message = fmt::format("{} {}", limit.measurement, words);
    if (limit.severity == Severity::Warn) {
      warn(member_, tally_.test, tally_.groupSize,
           {series.device, warning, message, Severity::Warn, {{"measurement", limit.measurement}}});
    } else if (worst_.symptom == Symptom::None ||
               (worst_.symptom == Symptom::Doubtful && symptom == Symptom::Slow)) {
      worst_ = {symptom,
                {reasonForBreaking(series),
                 series.device.empty() ? message : series.device.text() + "'s " + message}};
    }
  }

  /// The top of a ladder never has peers, which is no news unless a user asked for them.
  void noteTooFewPeers(const Limit& limit) {
    const auto& step = context_.step(tally_.step);
    if (limit.required && step.groupSize == tally_.groupSize && step.shape <= Shape::Rung)
      warn(member_, tally_.test, tally_.groupSize, tooFewPeers(tally_.test));
  }

  void conclude() {
    const auto run = std::exchange(tally_.reviewed, nullptr);
    // A slow suspect's many trials would make its speed the usual one.
    if (worst_.symptom != Symptom::None &&
        (run->purpose == Purpose::Trial || run->purpose == Purpose::Partner)) {
      for (auto& series : tally_.series) {
        if (!series.values.empty()) series.values.pop_back();
      }
    }
    // A run that is a little slow neither clears a suspect nor proves a partner.
    const bool counts = worst_.symptom != Symptom::Doubtful || run->purpose != Purpose::Replay;
    judgeGroupRun(context_, member_, *run, counts ? worst_ : Failure{});
  }

  const Context& context_;
  CampaignNode& member_;
  StepTally& tally_;
  GroupPeers& peers_;
  Failure worst_;
};

bool isGroupDue(const ResultStatus& status, const StepTally& tally) {
  return tally.groupSize > 1 && tally.review == Review::Pending && !tally.closed && tally.reviewed &&
         !status.current && (!status.inquiry || isEvidence(*tally.reviewed));
}

}  // namespace

void reviewGroups(const Context& context, const CampaignNodes& members) {
  std::map<std::tuple<int, int, int, bool>, GroupPeers> known;
  for (auto* member : members) {
    // A review may add tallies.
    for (size_t i = 0; i < member->status().runs.size() && !isPastReview(context, *member); ++i) {
      const auto& tally = member->status().runs[i];
      if (!isGroupDue(member->status(), tally)) continue;
      auto& peers = known
                        .try_emplace({member->model, tally.groupSize, tally.step, isOverNvlink(tally)},
                                     context, members, member->model, tally)
                        .first->second;
      if (!comparesWithPeers(limitsFor(context, *member, tally.step, tally.groupSize)) ||
          peers.areEnough(isPlanned(*tally.reviewed))) {
        GroupReviewer{context, *member, member->edit().runs[i], peers}.review();
      } else if (!peers.areEnough(false)) {
        member->heldUp = true;
      }
    }
  }
}

}  // namespace burnin
