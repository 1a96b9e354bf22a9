#include "core/campaign/review.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/api/statistics.hpp"
#include "core/campaign/course.hpp"
#include "core/campaign/limits.hpp"
#include "core/campaign/obstacles.hpp"
#include "core/campaign/peers.hpp"
#include "core/campaign/purposes.hpp"
#include "core/campaign/reasons.hpp"
#include "core/campaign/trials.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

/// How far a record is past one bound of one limit.
struct Breach {
  Pace pace = Pace::Fine;
  Finding finding;
};

/// Too low a throughput, or too long a time.
bool showsSlowness(const Series& series) {
  const auto unit = unitOf(series.measurement);
  return series.high ? unit == "s" || unit == "ms" : isSpeed(series.measurement);
}

class Reviewer {
 public:
  Reviewer(const Context& context, Member& member, FinishedRun& record, Peers& peers)
      : context_(context), member_(member), record_(record), peers_(peers) {}

  void review() {
    for (const auto& limit : limitsFor(context_, member_, record_.step, record_.groupSize)) {
      if (limit.worseThanPeers) compare(limit);
      if (limit.min) bound(limit, false, *limit.min);
      if (limit.max) bound(limit, true, *limit.max);
    }
    record_.review = Review::Done;
    if (record_.groupSize > 1) return concludeGroup();
    compareTraits();
    if (worst_.pace == Pace::Off) return blame(context_, member_, record_, worst_.finding);
    if (worst_.pace == Pace::Repeat) record_.review = Review::Repeating;
    if (worst_.pace != Pace::OffAtTimes) return;
    worst_.finding.reason += "AtTimes";
    addWarning(worst_.finding);
  }

 private:
  /// A group's run is judged alone, since the next has other nodes.
  std::span<const double> valuesOf(const Series& series) const {
    return std::span{series.values}.last(record_.groupSize == 1 ? series.values.size() : 1);
  }

  std::string inRuns(size_t count, size_t runs) const {
    return record_.groupSize == 1 ? fmt::format(" in {} of {} runs", count, runs) : "";
  }

  std::string peersOf(const Yardstick& yardstick) const {
    return record_.groupSize == 1
               ? fmt::format("the median of {} peers", yardstick.nodes - 1)
               : fmt::format("the usual {:g} of like groups", significant(yardstick.usual));
  }

  void compare(const Limit& limit) {
    const auto* series = seriesOf(record_, limit.measurement, limit.higherIsWorse);
    if (series == nullptr) return;
    const auto& inquiry = member_.status().inquiry;
    const bool wasSlow = inquiry && inquiry->failure.symptom == Symptom::Slow;
    const bool isTrial = record_.groupSize > 1 && record_.reviewed->purpose == Purpose::Trial;
    const auto peers = isTrial ? peers_.yardstickForSuspect(record_, *series, wasSlow)
                               : peers_.yardstickFor(record_, *series);
    if (!peers) noteTooFewPeers(limit);
    if (!peers && (!series->siblings || record_.groupSize > 1)) return;
    const auto yardstick =
        peers ? *peers : Yardstick{.usual = *series->siblings, .higherIsWorse = series->high};

    const auto values = valuesOf(*series);
    std::vector<double> gaps;
    for (const double value : values) {
      if (yardstick.gapOf(value) > *limit.worseThanPeers) gaps.push_back(yardstick.gapOf(value));
    }
    if (gaps.empty()) return;
    auto pace = paceAgainstPeers(values, yardstick, *limit.worseThanPeers);
    if (record_.groupSize > 1) {
      const bool asEvidence = isEvidence(*record_.reviewed);
      pace = isGroupBehind(values.back(), yardstick, *limit.worseThanPeers, record_.groupSize, asEvidence)
                 ? Pace::Off
                 : Pace::Repeat;
    }
    const auto others = peers ? peersOf(yardstick) : "the median of its siblings";
    rule(limit, *series, pace, 2 * gaps.size() > values.size(),
         fmt::format("{:.1f}% {} {}{}", 100 * medianOf(gaps), series->high ? "above" : "below", others,
                     inRuns(gaps.size(), values.size())),
         {{"usual", fmt::format("{:g}", yardstick.usual)},
          {"spreadPercent", fmt::format("{:.2f}", 100 * yardstick.spread)}});
  }

  void bound(const Limit& limit, bool high, double level) {
    const auto* series = seriesOf(record_, limit.measurement, high);
    if (series == nullptr) return;
    const auto values = valuesOf(*series);
    std::vector<double> broken;
    std::ranges::copy_if(values, std::back_inserter(broken),
                         [&](double value) { return high ? value > level : value < level; });
    if (broken.empty()) return;
    rule(limit, *series, record_.groupSize > 1 ? Pace::Off : paceAgainstBound(broken.size(), values.size()),
         2 * broken.size() > values.size(),
         fmt::format("{:g}, {} of {:g}{}", medianOf(broken), high ? "above the ceiling" : "below the floor",
                     level, inRuns(broken.size(), values.size())),
         {{high ? "max" : "min", fmt::format("{:g}", level)}});
  }

  /// A limit that only warns is worth no repeat.
  void rule(const Limit& limit, const Series& series, Pace pace, bool inMostRuns, const std::string& words,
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
      if (pace > worst_.pace) worst_ = {pace, std::move(finding)};
    } else if (inMostRuns && pace != Pace::Fine) {
      finding.reason = !isBound ? "BehindPeers" : series.high ? "AboveCeiling" : "BelowFloor";
      addWarning(finding);
    }
  }

  /// The top of a ladder never has peers, which is no news unless a user asked for them.
  void noteTooFewPeers(const Limit& limit) {
    if (record_.groupSize > 1 &&
        (!limit.required || context_.step(record_.step).groupSize != record_.groupSize ||
         context_.step(record_.step).shape > Shape::Rung)) {
      return;
    }
    addWarning(
        {.reason = "TooFewPeers",
         .message = fmt::format("too few like nodes ran {} for their speeds to be compared", record_.test)});
  }

  void compareTraits() {
    for (const auto& [name, value] : *record_.traits) {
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
    const auto run = std::exchange(record_.reviewed, nullptr);
    if (worst_.pace == Pace::Fine) return judgeGroupRun(context_, member_, *run, {});
    // A slow suspect's many trials would make its speed the usual one.
    if (run->purpose == Purpose::Trial || run->purpose == Purpose::Partner) {
      for (auto& series : record_.series) {
        if (!series.values.empty()) series.values.pop_back();
      }
    }
    // A run that is a little slow neither clears a suspect nor proves a partner.
    const auto symptom = worst_.pace == Pace::Off ? Symptom::Slow : Symptom::Doubtful;
    if (symptom == Symptom::Doubtful && run->purpose == Purpose::Replay)
      return judgeGroupRun(context_, member_, *run, {});
    judgeGroupRun(context_, member_, *run, {symptom, {worst_.finding.reason, worst_.finding.message}});
  }

  void addWarning(const Finding& finding) { warn(member_, record_.test, record_.groupSize, finding); }

  const Context& context_;
  Member& member_;
  FinishedRun& record_;
  Peers& peers_;
  Breach worst_;
};

bool isDue(const ResultStatus& status, const FinishedRun& record) {
  if (record.review != Review::Pending || record.closed) return false;
  if (record.groupSize > 1) {
    return record.reviewed && !status.current && (!status.inquiry || isEvidence(*record.reviewed));
  }
  const bool hasTurnsLeft = status.nextStep == record.step && status.turn > 0;
  return !hasTurnsLeft || std::ranges::any_of(record.series, [](const Series& series) {
    return series.values.size() >= kWindow;
  });
}

/// Floors and ceilings need nobody else.
bool needsPeers(const Context& context, const Member& member, const FinishedRun& record) {
  return (record.groupSize == 1 && !record.traits.empty()) ||
         std::ranges::any_of(limitsFor(context, member, record.step, record.groupSize),
                             [](const Limit& limit) { return limit.worseThanPeers.has_value(); });
}

bool isOver(const Context& context, const Member& member) {
  const auto& status = member.status();
  return whyWithdrawn(context, member) || isAccused(status) ||
         (status.verdict && (status.verdict == Verdict::Failed || !isThrough(context, status)));
}

}  // namespace

void reviewMeasurements(const Context& context, const Members& members) {
  std::map<std::tuple<int, std::string, int, int>, Peers> known;
  for (auto* member : members) {
    // A review may add records.
    for (size_t i = 0; i < member->status().runs.size() && !isOver(context, *member); ++i) {
      const auto& record = member->status().runs[i];
      if (!isDue(member->status(), record)) continue;
      auto& peers = known
                        .try_emplace({member->model, record.test, record.groupSize, record.step}, context,
                                     members, member->model, record)
                        .first->second;
      const bool canWait = record.groupSize == 1 || isPlanned(*record.reviewed);
      if (!needsPeers(context, *member, record) || peers.areEnough(canWait)) {
        Reviewer{context, *member, member->edit().runs[i], peers}.review();
      } else if (record.groupSize > 1 && !peers.areEnough(false)) {
        member->heldUp = true;
      }
    }
  }
}

}  // namespace burnin
