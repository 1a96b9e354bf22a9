#include "core/campaign/judge/peers.hpp"

#include <algorithm>

#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin {
namespace {

// Their median is not moved by the few that are bad.
constexpr size_t kQuorum = 16;
constexpr size_t kFewestPeers = 3;
/// Long enough for a monthly schedule.
constexpr std::chrono::days kRecent{60};

bool hasMoreToCome(const Context& context, const ResultStatus& status, const StepTally* theirs,
                   const StepTally& step) {
  if (!context.mayRun() || hasStopped(status)) return false;
  if (status.current && status.current->test == step.test && status.current->groupSize == 1) return true;
  if (status.inquiry || (theirs != nullptr && theirs->passes == 0 && theirs->unfinished >= 2)) return false;
  return (theirs != nullptr && stepToRepeat(status) == theirs) ||
         isHeadingFor(context, status, {step.lap, step.step});
}

}  // namespace

Peers::Peers(const Context& context, const CampaignNodes& members, const CampaignNode& one,
             const StepTally& tally)
    : context_(context), members_(members), limits_(limitsFor(context, one, tally.step, 1)) {
  const auto& test = context.test(tally.step);
  const auto build = buildOf(one, test);
  for (auto* member : members) {
    if (member->model != one.model ||
        (!member->status().inventory.empty() && buildOf(*member, test) != build))
      continue;
    const auto* theirs = tallyOf(member->status(), tally.test, 1);
    const bool isComing = hasMoreToCome(context, member->status(), theirs, tally);
    coming_ += isComing ? 1 : 0;
    if (theirs != nullptr && theirs->passes > 0) {
      reports_.push_back({member, theirs, isComing});
      for (const auto& [name, value] : *theirs->traits) ++traits_[name][value];
    } else if (isComing) {
      ++unreported_;
    }
  }
}

bool areEnoughReports(size_t reported, size_t toCome) {
  // In a small fleet every node's report counts.
  return toCome == 0 || reported >= std::min(kQuorum, std::max(kFewestPeers, 4 * toCome));
}

bool isRecent(const Context& context, Time time) { return context.now - time <= kRecent; }

bool Peers::areEnough() const { return areEnoughReports(reports_.size(), unreported_); }

std::vector<const PastSpeed*> Peers::fromRecords(const std::string& key, const std::string& software) const {
  std::vector<const PastSpeed*> speeds;
  // Both are in the order of their names. A member speaks for itself, even if it has yet to run.
  auto member = members_.begin();
  for (const auto& [name, record] : context_.observed.records) {
    while (member != members_.end() && (*member)->name() < name) ++member;
    if (member != members_.end() && (*member)->name() == name && !context_.spec.isPartner(name)) continue;
    const auto* speed = findSpeed(&record, key);
    if (speed != nullptr && speed->software == software && isRecent(context_, speed->time))
      speeds.push_back(speed);
  }
  return speeds;
}

const Peers::Comparison& Peers::comparisonFor(const CampaignNode& member, const StepTally& tally,
                                              const Series& series, double limit) {
  // Records have moved on since a finished campaign, whose samples keep what they were held against.
  const bool usesRecords = context_.mayRun() && !context_.observed.records.empty();
  const auto software = usesRecords ? softwareOf(*member.node, tally) : "";
  const auto [entry, isNew] = comparisons_.try_emplace({series.measurement, series.high, limit, software});
  auto& comparison = entry->second;
  if (!isNew) return comparison;

  if (usesRecords)
    comparison.fromRecords = fromRecords(speedKeyOf(member, context_.test(tally.step), series), software);
  auto powerLimits = traits_["powerLimit"];
  for (const auto* speed : comparison.fromRecords) {
    if (!speed->powerLimit.empty()) ++powerLimits[speed->powerLimit];
  }
  if (const auto usual = majorityOf(powerLimits)) comparison.powerLimit = usual->first;
  const auto isOdd = [&](const std::string& own) {
    return !comparison.powerLimit.empty() && own != comparison.powerLimit;
  };
  std::erase_if(comparison.fromRecords, [&](const PastSpeed* speed) { return isOdd(speed->powerLimit); });

  std::vector<Samples> fleet;
  fleet.reserve(comparison.fromRecords.size() + reports_.size());
  std::vector<Samples> aboutToRepeat;
  for (const auto* speed : comparison.fromRecords)
    fleet.push_back({.values = {&speed->value, 1}, .isSummary = true});
  for (const auto& report : reports_) {
    const auto* theirs = seriesOf(*report.tally, series.measurement, series.high);
    if (theirs == nullptr || isOdd(powerLimitOf(*report.tally))) continue;
    fleet.push_back({theirs->values});
    // One that has been judged is looked at again only once it is through, and may be waiting for these.
    const bool isUpForReview =
        report.tally->review != Review::Done || isThrough(context_, report.member->status());
    if (context_.mayRun() && isUpForReview && !report.isComing && !report.tally->closed &&
        !report.member->status().inquiry && !hasStopped(report.member->status()))
      aboutToRepeat.push_back(fleet.back());
  }
  if (fleet.size() < kFewestPeers) return comparison;
  const auto& judge = comparison.judge.emplace(fleet, limit, series.high, unreported_);
  comparison.undecided = static_cast<size_t>(
      std::ranges::count_if(aboutToRepeat, [&](const Samples& node) { return judge.isUnsettled(node); }));
  return comparison;
}

RunCounts Peers::runsUnder(const Bound& bound, const std::string& measurement) {
  const auto [entry, isNew] = bounds_.try_emplace({measurement, bound.isCeiling, bound.level});
  for (size_t i = 0; isNew && i < reports_.size(); ++i) {
    if (const auto* series = seriesOf(*reports_[i].tally, measurement, bound.isCeiling))
      entry->second = entry->second + bound.countsOf(series->values);
  }
  return entry->second;
}

std::optional<std::pair<std::string, size_t>> Peers::majorityOf(const Counts& counts) {
  size_t total = 0;
  for (const auto& [value, count] : counts) total += count;
  for (const auto& [value, count] : counts) {
    if (2 * count > total) return {{value, count}};
  }
  return std::nullopt;
}

std::optional<std::pair<std::string, size_t>> Peers::usualTrait(const std::string& name) const {
  const auto counts = traits_.find(name);
  return counts == traits_.end() ? std::nullopt : majorityOf(counts->second);
}

}  // namespace burnin
