#include "core/campaign/judge/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/isolate/trials.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/judge/peers.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/purposes.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

/// How far a tally is past one bound of one limit.
struct Breach {
  Speed speed = Speed::Fine;
  Finding finding;
};

/// Too low a throughput, or too long a time.
bool showsSlowness(const Series& series) {
  const auto unit = unitOf(series.measurement);
  return series.high ? unit == "s" || unit == "ms" : isSpeed(series.measurement);
}

class Reviewer {
 public:
  Reviewer(const Context& context, CampaignNode& member, StepTally& tally, Peers& peers)
      : context_(context), member_(member), tally_(tally), peers_(peers) {}

  void review() {
    for (const auto& limit : limitsFor(context_, member_, tally_.step, tally_.groupSize)) {
      if (limit.worseThanPeers) compare(limit);
      if (limit.min) bound(limit, false, *limit.min);
      if (limit.max) bound(limit, true, *limit.max);
    }
    tally_.review = Review::Done;
    if (tally_.groupSize > 1) return concludeGroup();
    compareTraits();
    if (worst_.speed == Speed::Off) return failStep(context_, member_, tally_, worst_.finding);
    if (worst_.speed == Speed::Repeat) tally_.review = Review::Repeating;
    if (worst_.speed != Speed::OffAtTimes) return;
    auto& reason = worst_.finding.reason;
    reason = reason == reasons::kSlow ? reasons::kSlowAtTimes : reasons::kOutOfLimitsAtTimes;
    addWarning(worst_.finding);
  }

 private:
  /// A group's run is judged alone, since the next has other nodes.
  std::span<const double> valuesOf(const Series& series) const {
    return std::span{series.values}.last(tally_.groupSize == 1 ? series.values.size() : 1);
  }

  std::string inRuns(size_t count, size_t runs) const {
    return tally_.groupSize == 1 ? fmt::format(" in {} of {} runs", count, runs) : "";
  }

  std::string peersOf(const Baseline& baseline) const {
    return tally_.groupSize == 1 ? fmt::format("the median of {} peers", baseline.nodes - 1)
                                 : fmt::format("the usual {:g} of like groups", significant(baseline.usual));
  }

  void compare(const Limit& limit) {
    const auto* series = seriesOf(tally_, limit.measurement, limit.higherIsWorse);
    if (series == nullptr) return;
    const auto& inquiry = member_.status().inquiry;
    const bool wasSlow = inquiry && inquiry->failure.symptom == Symptom::Slow;
    const bool isTrial = tally_.groupSize > 1 && tally_.reviewed->purpose == Purpose::Trial;
    const auto peers =
        isTrial ? peers_.baselineForSuspect(tally_, *series, wasSlow) : peers_.baselineFor(tally_, *series);
    if (!peers) noteTooFewPeers(limit);
    if (!peers && (!series->siblings || tally_.groupSize > 1)) return;
    const auto baseline =
        peers ? *peers : Baseline{.usual = *series->siblings, .higherIsWorse = series->high};

    const auto values = valuesOf(*series);
    std::vector<double> gaps;
    for (const double value : values) {
      if (baseline.gapOf(value) > *limit.worseThanPeers) gaps.push_back(baseline.gapOf(value));
    }
    if (gaps.empty()) return;
    auto speed = speedAgainstPeers(values, baseline, *limit.worseThanPeers);
    if (tally_.groupSize > 1) {
      const bool asEvidence = isEvidence(*tally_.reviewed);
      speed = isGroupBehind(values.back(), baseline, *limit.worseThanPeers, tally_.groupSize, asEvidence)
                  ? Speed::Off
                  : Speed::Repeat;
    }
    const auto others = peers ? peersOf(baseline) : "the median of its siblings";
    rule(limit, *series, speed, 2 * gaps.size() > values.size(),
         fmt::format("{:.1f}% {} {}{}", 100 * medianOf(gaps), series->high ? "above" : "below", others,
                     inRuns(gaps.size(), values.size())),
         {{"usual", fmt::format("{:g}", baseline.usual)},
          {"spreadPercent", fmt::format("{:.2f}", 100 * baseline.spread)}});
  }

  void bound(const Limit& limit, bool high, double level) {
    const auto* series = seriesOf(tally_, limit.measurement, high);
    if (series == nullptr) return;
    const auto values = valuesOf(*series);
    std::vector<double> broken;
    std::ranges::copy_if(values, std::back_inserter(broken),
                         [&](double value) { return high ? value > level : value < level; });
    if (broken.empty()) return;
    rule(limit, *series, tally_.groupSize > 1 ? Speed::Off : speedAgainstBound(broken.size(), values.size()),
         2 * broken.size() > values.size(),
         fmt::format("{:g}, {} of {:g}{}", medianOf(broken), high ? "above the ceiling" : "below the floor",
                     level, inRuns(broken.size(), values.size())),
         {{high ? "max" : "min", fmt::format("{:g}", level)}});
  }

  /// A limit that only warns is worth no repeat.
  void rule(const Limit& limit, const Series& series, Speed speed, bool inMostRuns, const std::string& words,
            std::map<std::string, std::string> details) {
    const auto& name = limit.measurement;
    const bool isBound = !details.contains("usual");
    details["measurement"] = name;
    details["value"] = fmt::format("{:g}", series.values.back());
    Finding finding{.device = series.device,
                    .reason = showsSlowness(series) ? reasons::kSlow : reasons::kOutOfLimits,
                    .message = fmt::format("{} {}", name, words),
                    .details = std::move(details)};
    if (limit.severity == Severity::Fail) {
      if (!series.device.empty()) finding.message = series.device + "'s " + finding.message;
      if (speed > worst_.speed) worst_ = {speed, std::move(finding)};
    } else if (inMostRuns && speed != Speed::Fine) {
      finding.reason = !isBound      ? reasons::kBehindPeers
                       : series.high ? reasons::kAboveCeiling
                                     : reasons::kBelowFloor;
      addWarning(finding);
    }
  }

  /// The top of a ladder never has peers, which is no news unless a user asked for them.
  void noteTooFewPeers(const Limit& limit) {
    if (tally_.groupSize > 1 &&
        (!limit.required || context_.step(tally_.step).groupSize != tally_.groupSize ||
         context_.step(tally_.step).shape > Shape::Rung)) {
      return;
    }
    addWarning(
        {.reason = reasons::kTooFewPeers,
         .message = fmt::format("too few like nodes ran {} for their speeds to be compared", tally_.test)});
  }

  void compareTraits() {
    for (const auto& [name, value] : *tally_.traits) {
      const auto usual = peers_.usualTrait(name);
      if (!usual || usual->first == value) continue;
      auto reason = "Odd" + name;
      reason[3] = static_cast<char>(std::toupper(static_cast<unsigned char>(reason[3])));
      addWarning({.reason = reason,
                  .message = fmt::format("it has {} {} where {} peers have {}", name, value, usual->second,
                                         usual->first),
                  .details = {{"own", value}, {"usual", usual->first}}});
    }
  }

  void concludeGroup() {
    const auto run = std::exchange(tally_.reviewed, nullptr);
    if (worst_.speed == Speed::Fine) return judgeGroupRun(context_, member_, *run, {});
    // A slow suspect's many trials would make its speed the usual one.
    if (run->purpose == Purpose::Trial || run->purpose == Purpose::Partner) {
      for (auto& series : tally_.series) {
        if (!series.values.empty()) series.values.pop_back();
      }
    }
    // A run that is a little slow neither clears a suspect nor proves a partner.
    const auto symptom = worst_.speed == Speed::Off ? Symptom::Slow : Symptom::Doubtful;
    if (symptom == Symptom::Doubtful && run->purpose == Purpose::Replay)
      return judgeGroupRun(context_, member_, *run, {});
    judgeGroupRun(context_, member_, *run, {symptom, {worst_.finding.reason, worst_.finding.message}});
  }

  void addWarning(const Finding& finding) { warn(member_, tally_.test, tally_.groupSize, finding); }

  const Context& context_;
  CampaignNode& member_;
  StepTally& tally_;
  Peers& peers_;
  Breach worst_;
};

bool isDue(const ResultStatus& status, const StepTally& tally) {
  if (tally.review != Review::Pending || tally.closed) return false;
  if (tally.groupSize > 1) {
    return tally.reviewed && !status.current && (!status.inquiry || isEvidence(*tally.reviewed));
  }
  const bool hasTurnsLeft = status.nextStep == tally.step && status.turn > 0;
  return !hasTurnsLeft || std::ranges::any_of(tally.series, [](const Series& series) {
    return series.values.size() >= kWindow;
  });
}

/// Floors and ceilings need nobody else.
bool needsPeers(const Context& context, const CampaignNode& member, const StepTally& tally) {
  return (tally.groupSize == 1 && !tally.traits.empty()) ||
         std::ranges::any_of(limitsFor(context, member, tally.step, tally.groupSize),
                             [](const Limit& limit) { return limit.worseThanPeers.has_value(); });
}

bool isOver(const Context& context, const CampaignNode& member) {
  const auto& status = member.status();
  return whyWithdrawn(context, member) || awaitsDomain(status) ||
         (status.verdict && (status.verdict == Verdict::Failed || !isThrough(context, status)));
}

}  // namespace

void reviewMeasurements(const Context& context, const CampaignNodes& members) {
  std::map<std::tuple<int, std::string, int, int>, Peers> known;
  for (auto* member : members) {
    // A review may add tallies.
    for (size_t i = 0; i < member->status().runs.size() && !isOver(context, *member); ++i) {
      const auto& tally = member->status().runs[i];
      if (!isDue(member->status(), tally)) continue;
      auto& peers = known
                        .try_emplace({member->model, tally.test, tally.groupSize, tally.step}, context,
                                     members, member->model, tally)
                        .first->second;
      const bool canWait = tally.groupSize == 1 || isPlanned(*tally.reviewed);
      if (!needsPeers(context, *member, tally) || peers.areEnough(canWait)) {
        Reviewer{context, *member, member->edit().runs[i], peers}.review();
      } else if (tally.groupSize > 1 && !peers.areEnough(false)) {
        member->heldUp = true;
      }
    }
  }
}

}  // namespace burnin
