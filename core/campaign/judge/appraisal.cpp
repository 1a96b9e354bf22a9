#include "core/campaign/judge/appraisal.hpp"

#include <fmt/core.h>

#include <cctype>
#include <cmath>
#include <cstdlib>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/past_speeds.hpp"

namespace burnin {
namespace {

class Appraiser {
 public:
  using Kind = SpeedRuling::Kind;

  Appraiser(const Context& context, const CampaignNode& member, const StepTally& tally, Peers& peers)
      : member_(member),
        tally_(tally),
        peers_(peers),
        repeats_(context.mayRun() ? Repeats::Possible : Repeats::No) {}

  Appraisal appraise() && {
    for (const auto& limit : peers_.limits()) {
      if (limit.worseThanPeers) compare(limit);
      if (limit.min) check(limit, {*limit.min, false});
      if (limit.max) check(limit, {*limit.max, true});
    }
    compareTraits();
    return std::move(appraisal_);
  }

 private:
  /// A node without peers is held against its sibling devices, or else only against itself.
  struct Reference {
    const SpeedJudge* judge;
    std::string words;
  };

  Reference referenceFor(const Series& series, const Peers::Comparison& comparison, double limit) {
    const auto standIn = [&](double usual, const char* words) {
      return Reference{&standIn_.emplace(Baseline{.usual = usual, .higherIsWorse = series.high}, limit),
                       words};
    };
    if (series.usual && repeats_ == Repeats::No) return standIn(*series.usual, "the median of its peers");
    if (comparison.judge) {
      const auto& baseline = comparison.judge->baseline();
      if (2 * comparison.fromRecords.size() > baseline.nodes)
        appraisal_.usuals.emplace_back(&series - tally_.series.data(), baseline.usual);
      return {&*comparison.judge, ""};
    }
    appraisal_.warnings.push_back(tooFewPeers(tally_.test));
    return series.siblings ? standIn(*series.siblings, "the median of its siblings")
                           : standIn(medianOf(series.values), "its own median");
  }

  static std::string gapInWords(const Series& series, const SpeedRuling& ruling, const std::string& against) {
    return fmt::format("{:.1f}% {} {}", 100 * std::abs(ruling.value / ruling.against - 1),
                       series.high ? "above" : "below", against);
  }

  void compare(const Limit& limit) {
    const auto* series = seriesOf(tally_, limit.measurement, limit.higherIsWorse);
    if (series == nullptr) return;
    const auto& comparison = peers_.comparisonFor(member_, tally_, *series, *limit.worseThanPeers);
    auto [judge, against] = referenceFor(*series, comparison, *limit.worseThanPeers);
    const bool onlyWarns = limit.severity == Severity::Warn;
    const auto ruling = judge->judge({series->values, series->past}, onlyWarns ? Repeats::No : repeats_);
    if (ruling.kind == Kind::Fine || (onlyWarns && judge->isWithinLimit(medianOf(series->values)))) return;

    const auto& baseline = judge->baseline();
    const bool hasPeers = against.empty();
    const auto own = powerLimitOf(tally_);
    const bool isOdd = !comparison.powerLimit.empty() && own != comparison.powerLimit;
    if (hasPeers) against = fmt::format("the median of {} peers", baseline.nodes - (isOdd ? 0 : 1));
    if (ruling.against != baseline.usual)
      against = fmt::format("its own earlier {:g}", significant(ruling.against));
    auto finding = findingOf(*series, ruling, gapInWords(*series, ruling, against));
    finding.details["usual"] = fmt::format("{:g}", baseline.usual);
    finding.details["spreadPercent"] = fmt::format("{:.2f}", 100 * baseline.spread);
    if (onlyWarns) return addWarning(std::move(finding), reasons::kBehindPeers);

    const bool isLimited =
        isOdd && !own.empty() &&
        std::strtod(own.c_str(), nullptr) < std::strtod(comparison.powerLimit.c_str(), nullptr);
    if (isLimited && ruling.kind >= Kind::Behind && ruling.kind != Kind::Repeat) {
      appraisal_.lowPowerLimit = fmt::format("its power limit is {} where most peers have {}, and {}", own,
                                             comparison.powerLimit, finding.message);
    }
    take(*series, ruling, std::move(finding), hasPeers ? &comparison : nullptr);
  }

  void check(const Limit& limit, const Bound& bound) {
    const auto* series = seriesOf(tally_, limit.measurement, bound.isCeiling);
    if (series == nullptr) return;
    const bool onlyWarns = limit.severity == Severity::Warn;
    const auto ruling = bound.judge(series->values, peers_.runsUnder(bound, limit.measurement),
                                    onlyWarns ? Repeats::No : repeats_);
    if (ruling.kind == Kind::Fine || (onlyWarns && 2 * ruling.runs <= series->values.size())) return;
    auto finding =
        findingOf(*series, ruling,
                  fmt::format("{:g}, {} of {:g}", ruling.value,
                              bound.isCeiling ? "above the ceiling" : "below the floor", bound.level));
    finding.details[bound.isCeiling ? "max" : "min"] = fmt::format("{:g}", bound.level);
    if (onlyWarns)
      return addWarning(std::move(finding), bound.isCeiling ? reasons::kAboveCeiling : reasons::kBelowFloor);
    // A floor is the user's own word, which no company excuses.
    if (ruling.kind == Kind::Slow && !hasBrokenBound_) appraisal_.kind = Kind::Fine;
    take(*series, ruling, std::move(finding), nullptr);
    hasBrokenBound_ = hasBrokenBound_ || ruling.kind == Kind::Slow;
  }

  static Finding findingOf(const Series& series, const SpeedRuling& ruling, const std::string& words) {
    return {.device = series.device,
            .reason = reasonForBreaking(series),
            .message = fmt::format("{} {} in {} of {} runs", series.measurement, words, ruling.runs,
                                   series.values.size()),
            .details = {{"measurement", series.measurement}, {"value", fmt::format("{:g}", ruling.value)}}};
  }

  void take(const Series& series, const SpeedRuling& ruling, Finding finding,
            const Peers::Comparison* comparison) {
    const auto kind = ruling.kind;
    const bool isSlowness = finding.reason == reasons::kSlow;
    if (kind == Kind::AtTimes)
      return addWarning(std::move(finding),
                        isSlowness ? reasons::kSlowAtTimes : reasons::kOutOfLimitsAtTimes);
    if (kind == Kind::BelowPast) return addWarning(std::move(finding), reasons::kSlowerThanBefore);
    if (kind == Kind::Behind) return addWarning(std::move(finding), reasons::kBehindPeers);
    if (kind <= appraisal_.kind || hasBrokenBound_) return;
    if (!series.device.empty()) finding.message = series.device.text() + "'s " + finding.message;
    appraisal_.kind = kind;
    appraisal_.runs = ruling.runs;
    appraisal_.finding = std::move(finding);
    appraisal_.series = &series;
    appraisal_.comparison = comparison;
  }

  void compareTraits() {
    for (const auto& [name, value] : *tally_.traits) {
      const auto usual = peers_.usualTrait(name);
      if (!usual || usual->first == value) continue;
      auto reason = "Odd" + name;
      reason[3] = static_cast<char>(std::toupper(static_cast<unsigned char>(reason[3])));
      addWarning({.message = fmt::format("it has {} {} where {} peers have {}", name, value, usual->second,
                                         usual->first),
                  .details = {{"own", value}, {"usual", usual->first}}},
                 reason);
    }
  }

  void addWarning(Finding finding, std::string reason) {
    finding.reason = std::move(reason);
    appraisal_.warnings.push_back(std::move(finding));
  }

  const CampaignNode& member_;
  const StepTally& tally_;
  Peers& peers_;
  Repeats repeats_;
  std::optional<SpeedJudge> standIn_;
  bool hasBrokenBound_ = false;
  Appraisal appraisal_;
};

}  // namespace

Appraisal appraise(const Context& context, const CampaignNode& member, const StepTally& tally, Peers& peers) {
  return Appraiser{context, member, tally, peers}.appraise();
}

}  // namespace burnin
