#include "core/campaign/judge/mending.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/judge/appraisal.hpp"
#include "core/campaign/judge/group_peers.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

std::optional<double> lastMeasured(const ResultStatus& status, const StepTally& tally,
                                   std::string_view name) {
  for (const auto& each : status.measurements.unpack()) {
    if (each.name == name && each.test == tally.test && each.groupSize == tally.groupSize) return each.value;
  }
  return std::nullopt;
}

bool hasFailedALimit(const StepTally& tally) {
  const auto& reason = tally.cause.reason;
  return tally.verdict == Verdict::Failed && tally.passes > 0 &&
         (reason == reasons::kSlow || reason == reasons::kOutOfLimits);
}

class Mender {
 public:
  using Kind = SpeedRuling::Kind;

  Mender(const Context& context, const CampaignNodes& members) : context_(context), members_(members) {}

  bool mend() {
    const auto live = select(members_, [&](const CampaignNode& member) {
      return !whyWithdrawn(context_, member) && !member.status().drill;
    });
    for (auto* member : live) addSamplesOfNewLimits(*member);
    for (auto* member : live) {
      warnings_.clear();
      for (size_t i = 0; i < member->status().runs.size(); ++i) {
        const auto& tally = member->status().runs[i];
        if (tally.passes > 0 && tally.step < context_.stepCount())
          tally.groupSize == 1 ? mendSingle(*member, i) : mendGroup(*member, i);
      }
      dropOldWarnings(*member);
    }
    return changed_;
  }

 private:
  /// Samples are kept only of what has a limit, so a new one has only the last run to go by.
  void addSamplesOfNewLimits(CampaignNode& member) {
    for (size_t i = 0; i < member.status().runs.size(); ++i) {
      const auto tally = member.status().runs[i];
      if (tally.passes == 0 || tally.step >= context_.stepCount()) continue;
      for (const auto& [name, high] : sidesOf(limitsFor(context_, member, tally.step, tally.groupSize))) {
        const auto isIt = [&, &measurement = name, &side = high](const Series& series) {
          return series.measurement == measurement && series.high == side;
        };
        if (std::ranges::any_of(tally.series, isIt)) continue;
        if (const auto value = lastMeasured(member.status(), tally, name)) {
          member.edit().runs[i].series.push_back({name, high, {*value}});
          changed_ = true;
        }
      }
    }
  }

  /// A step that was closed has skipped its larger groups and its later laps, which nothing makes up for.
  bool canBeReopened(const ResultStatus& status, const StepTally& tally) const {
    const auto next = tally.step + 1;
    const bool isLast =
        next == context_.stepCount() || context_.step(next).test != context_.step(tally.step).test;
    return tally.closed && isLast && tally.lap == status.lap;
  }

  /// A domain can also share a fault that its hardware reported.
  static bool sharesALimitsFault(const ResultStatus& status, const StepTally& tally) {
    return std::ranges::any_of(status.sharedFaults, [&](const SharedFault& fault) {
      return fault.cause == tally.cause &&
             (fault.id.starts_with(fmt::format("{}/{}/", tally.test, reasons::kSlow)) ||
              fault.id.starts_with(fmt::format("{}/{}/", tally.test, reasons::kOutOfLimits)));
    });
  }

  /// The peers of other campaigns are known by now only by their median, which must not overturn a verdict.
  static bool isStillSo(const ResultStatus& status, const StepTally& tally, const Appraisal& appraisal) {
    const auto& reason = tally.cause.reason;
    if (hasFailedALimit(tally))
      return appraisal.kind == Kind::Slow ||
             (appraisal.kind == Kind::Unconfirmed && appraisal.runs >= kFewestRuns);
    const bool isOfLimits = reason == reasons::kSharedSlowdown || reason == reasons::kSlowUnconfirmed ||
                            reason == reasons::kPowerLimited || sharesALimitsFault(status, tally);
    return !isOfLimits || appraisal.kind >= Kind::Unconfirmed || !appraisal.lowPowerLimit.empty();
  }

  std::optional<Cause> whyUnmeasured(const CampaignNode& member, const StepTally& tally) const {
    for (const auto& limit : limitsFor(context_, member, tally.step, tally.groupSize)) {
      if (limit.required && std::ranges::count(tally.series, limit.measurement, &Series::name) == 0)
        return {{reasons::kMeasurementMissing,
                 fmt::format("a new limit names {}, of which it has no sample", limit.measurement)}};
    }
    return std::nullopt;
  }

  /// Tells whether that settles the step.
  bool mendMeasurements(CampaignNode& member, size_t index) {
    const auto& tally = member.status().runs[index];
    const auto missing = whyUnmeasured(member, tally);
    if (tally.cause.reason == reasons::kMeasurementMissing) {
      if (!missing && canBeReopened(member.status(), tally)) undo(member, index);
      return true;
    }
    if (!missing || tally.verdict != Verdict::Passed) return false;
    close(member, index, *missing);
    return true;
  }

  void mendSingle(CampaignNode& member, size_t index) {
    if (mendMeasurements(member, index)) return;
    const auto& tally = member.status().runs[index];
    auto& peers = peers_
                      .try_emplace({member.model, tally.step, buildOf(member, context_.test(tally.step))},
                                   context_, members_, member, tally)
                      .first->second;
    const auto appraisal = appraise(context_, member, tally, peers);
    for (const auto& warning : appraisal.warnings) warnings_.insert(warning.reason);
    if ((hasFailedALimit(tally) || canBeReopened(member.status(), tally)) &&
        !isStillSo(member.status(), tally, appraisal))
      undo(member, index);
  }

  /// Whether all of `values` break some limit.
  bool isPastALimit(const CampaignNode& member, const StepTally& tally, const auto& valuesOf) {
    auto& peers = groups_
                      .try_emplace({member.model, tally.step, tally.groupSize, isOverNvlink(tally)}, context_,
                                   members_, member.model, tally)
                      .first->second;
    const auto all = [&](const Limit& limit, bool high, const auto& breaks) {
      const std::vector<double> values = valuesOf(limit.measurement, high);
      return !values.empty() && std::ranges::all_of(values, breaks);
    };
    return std::ranges::any_of(
        limitsFor(context_, member, tally.step, tally.groupSize), [&](const Limit& limit) {
          if (limit.severity == Severity::Warn) {
            warnings_.insert({reasons::kBehindPeers, reasons::kBelowFloor, reasons::kAboveCeiling});
            return false;
          }
          const auto baseline = limit.worseThanPeers
                                    ? peers.baselineFor({limit.measurement, limit.higherIsWorse})
                                    : std::nullopt;
          return all(limit, false, [&](double value) { return limit.min && value < *limit.min; }) ||
                 all(limit, true, [&](double value) { return limit.max && value > *limit.max; }) ||
                 all(limit, limit.higherIsWorse, [&](double value) {
                   if (!limit.worseThanPeers) return false;
                   const double share = *limit.worseThanPeers;
                   // As in its trials, only a run that is well within the limit clears a culprit.
                   if (hasFailedALimit(tally))
                     return !baseline || baseline->gapOf(value) > share - warningLevelOf(share);
                   return baseline && isGroupBehind(value, *baseline, share, tally.groupSize, false);
                 });
        });
  }

  /// Without runs in pairs, samples cannot tell whose fault a slow group is, nor clear a culprit for good.
  void mendGroup(CampaignNode& member, size_t index) {
    if (mendMeasurements(member, index)) return;
    const auto& tally = member.status().runs[index];
    if (hasFailedALimit(tally)) {
      const auto lastTrial = [&](const std::string& name, bool /*high*/) {
        const auto value = lastMeasured(member.status(), tally, name);
        return value ? std::vector{*value} : std::vector<double>{};
      };
      if (isPastALimit(member, tally, lastTrial)) return;
      undo(member, index);
      member.edit().inquiry.reset();
      return close(member, index, reasons::causeOf(reasons::kLimitMended));
    }
    const bool isPast = isPastALimit(member, tally, [&](const std::string& name, bool high) {
      const auto* series = seriesOf(tally, name, high);
      return series != nullptr ? series->values : std::vector<double>{};
    });
    if (isPast && tally.verdict == Verdict::Passed && tally.review == Review::Done &&
        !member.status().inquiry) {
      close(member, index, {reasons::kSlowUnconfirmed, "all of its groups break the new limit"});
    } else if (!isPast && tally.cause.reason == reasons::kSlowUnconfirmed &&
               (canBeReopened(member.status(), tally) || (tally.closed && !context_.mayRun()))) {
      undo(member, index);
    }
  }

  void close(CampaignNode& member, size_t index, const Cause& cause) {
    const auto& tally = member.status().runs[index];
    reopen(member);
    closeStep(context_, member, tally.step, tally.groupSize, cause);
    changed_ = true;
  }

  void undo(CampaignNode& member, size_t index) {
    auto& tally = member.edit().runs[index];
    if (tally.verdict == Verdict::Failed && member.status().cause.reason == tally.cause.reason) {
      withdrawVerdict(member);
    } else {
      reopen(member);
    }
    std::erase_if(member.edit().sharedFaults, [&](const SharedFault& fault) {
      return fault.test == tally.test && fault.cause == tally.cause;
    });
    tally.verdict = Verdict::Passed;
    tally.cause = {reasons::kPassed};
    tally.closed = false;
    tally.review = tally.groupSize == 1 ? Review::Pending : Review::Done;
    member.edit().newEvidence.push_back(
        {.test = tally.test, .groupSize = tally.groupSize, .clearsLimits = true});
    changed_ = true;
  }

  void dropOldWarnings(CampaignNode& member) {
    const auto isOld = [&](const Cause& warning) {
      const auto& reason = warning.reason;
      return !warnings_.contains(reason) &&
             (reason == reasons::kBehindPeers || reason == reasons::kBelowFloor ||
              reason == reasons::kAboveCeiling);
    };
    if (member.status().verdict == Verdict::Failed || std::ranges::none_of(member.status().warnings, isOld))
      return;
    auto& status = member.edit();
    std::erase_if(status.warnings, isOld);
    for (const auto& tally : status.runs)
      status.newEvidence.push_back({.test = tally.test, .groupSize = tally.groupSize, .clearsLimits = true});
    // The message of a pass ends with its warnings.
    if (member.status().verdict == Verdict::Passed) concludeFromRuns(member);
    changed_ = true;
  }

  const Context& context_;
  const CampaignNodes& members_;
  std::map<std::tuple<int, int, std::string>, Peers> peers_;
  std::map<std::tuple<int, int, int, bool>, GroupPeers> groups_;
  /// The reasons of those that the member under way still earns.
  std::set<std::string> warnings_;
  bool changed_ = false;
};

}  // namespace

bool undoOldLimits(const Context& context, const CampaignNodes& members) {
  return Mender{context, members}.mend();
}

void concludeWithoutRuns(const Context& context, CampaignNode& member) {
  if (member.status().verdict || !member.result->status.verdict) return;
  if (isThrough(context, member.status())) return concludeFromRuns(member);
  const auto& before = member.result->status;
  if (before.verdict == Verdict::Inconclusive &&
      reasons::about(before.cause.reason).kind != reasons::Class::Slow)
    return concludeInconclusive(member, before.cause);
  concludeInconclusive(member, reasons::causeOf(reasons::kLimitMended));
}

}  // namespace burnin
