#include "core/campaign/judge/peers.hpp"

#include <algorithm>

#include "core/campaign/model/progress.hpp"

namespace burnin {
namespace {

// Their median is not moved by the few that are bad.
constexpr size_t kQuorum = 16;
constexpr size_t kQuorumOfGroups = 8;

std::string powerLimitOf(const StepTally& tally) {
  const auto found = tally.traits->find("powerLimit");
  return found == tally.traits->end() ? "" : found->second;
}

}  // namespace

Peers::Peers(const Context& context, const CampaignNodes& members, int model, const StepTally& tally)
    : groupSize_(static_cast<size_t>(tally.groupSize)) {
  for (const auto* member : members) {
    if (member->model != model) continue;
    const auto& status = member->status();
    const auto* theirs = tallyOf(status, tally.test, tally.groupSize);
    if (theirs != nullptr && theirs->passes > 0) {
      reports_.push_back({powerLimitOf(*theirs), theirs->series});
      for (const auto& [name, value] : *theirs->traits) ++traits_[name][value];
    } else if (status.current && status.current->test == tally.test &&
               status.current->groupSize == tally.groupSize) {
      ++running_;
    } else if (!status.inquiry && isHeadingFor(context, status, {tally.lap, tally.step}) &&
               (theirs == nullptr || theirs->unfinished < 2)) {
      ++later_;
    }
  }
}

size_t Peers::fewest() const { return std::max<size_t>(3, 2 * groupSize_); }

bool Peers::areEnough(bool ofLaterRuns) const {
  const auto outstanding = running_ + (ofLaterRuns ? later_ : 0);
  const auto quorum = std::max(kQuorum, kQuorumOfGroups * groupSize_);
  // In a small fleet every node's report counts. A group's baseline bears slow ones better.
  const auto most = (groupSize_ == 1 ? 4 : 1) * outstanding;
  return outstanding == 0 || reports_.size() >= quorum || reports_.size() >= std::max(fewest(), most);
}

std::vector<std::span<const double>> Peers::valuesLike(const StepTally& tally, const Series& series) const {
  const auto powerLimit = powerLimitOf(tally);
  std::vector<std::span<const double>> nodes;
  for (const auto& report : reports_) {
    for (const auto& theirs : report.series) {
      if (report.powerLimit == powerLimit && theirs.measurement == series.measurement &&
          theirs.high == series.high && !theirs.values.empty()) {
        nodes.emplace_back(theirs.values);
      }
    }
  }
  return nodes;
}

std::optional<Baseline> Peers::baselineFor(const StepTally& tally, const Series& series) {
  const auto [entry, isNew] = baselines_.try_emplace({powerLimitOf(tally), series.measurement, series.high});
  if (isNew)
    entry->second = (groupSize_ == 1 ? baselineOf : groupBaselineOf)(valuesLike(tally, series), series.high);
  return entry->second.nodes >= fewest() ? std::optional{entry->second} : std::nullopt;
}

std::optional<Baseline> Peers::baselineForSuspect(const StepTally& tally, const Series& series,
                                                  bool wasSlow) {
  const auto ofAll = baselineFor(tally, series);
  if (ofAll ? ofAll->nodes >= kQuorum : !wasSlow) return ofAll;
  std::vector<std::vector<double>> others;
  for (const auto theirs : valuesLike(tally, series)) {
    // Every node of a run has the same value for it.
    std::vector<double> values;
    std::ranges::copy_if(theirs, std::back_inserter(values),
                         [&](double value) { return std::ranges::count(series.values, value) == 0; });
    if (!values.empty()) others.push_back(std::move(values));
  }
  return others.size() < (ofAll ? fewest() : groupSize_)
             ? ofAll
             : groupBaselineOf({others.begin(), others.end()}, series.high);
}

std::optional<std::pair<std::string, size_t>> Peers::usualTrait(const std::string& name) const {
  const auto counts = traits_.find(name);
  if (counts == traits_.end()) return std::nullopt;
  size_t total = 0;
  for (const auto& [value, count] : counts->second) total += count;
  for (const auto& [value, count] : counts->second) {
    if (2 * count > total) return {{value, count}};
  }
  return std::nullopt;
}

}  // namespace burnin
