#include "core/campaign/judge/group_peers.hpp"

#include <algorithm>

#include "core/campaign/model/progress.hpp"

namespace burnin {
namespace {

// Their faster half is not moved by the few that are bad.
constexpr size_t kQuorumOfGroups = 8;
constexpr size_t kManyNodes = 16;

}  // namespace

bool isOverNvlink(const StepTally& tally) {
  const auto transport = tally.traits->find("transport");
  return transport != tally.traits->end() && transport->second == "NVLink";
}

GroupPeers::GroupPeers(const Context& context, const CampaignNodes& members, int model,
                       const StepTally& tally)
    : groupSize_(static_cast<size_t>(tally.groupSize)) {
  for (const auto* member : members) {
    if (member->model != model) continue;
    const auto& status = member->status();
    const auto* theirs = tallyOf(status, tally.test, tally.groupSize);
    if (theirs != nullptr && theirs->passes > 0) {
      if (isOverNvlink(*theirs) == isOverNvlink(tally)) reports_.push_back(theirs->series);
    } else if (status.current && status.current->test == tally.test &&
               status.current->groupSize == tally.groupSize) {
      ++running_;
    } else if (!status.inquiry && isHeadingFor(context, status, {tally.lap, tally.step}) &&
               (theirs == nullptr || theirs->unfinished < 2)) {
      ++later_;
    }
  }
}

bool GroupPeers::areEnough(bool ofLaterRuns) const {
  const auto outstanding = running_ + (ofLaterRuns ? later_ : 0);
  return outstanding == 0 ||
         reports_.size() >= std::min(kQuorumOfGroups * groupSize_, std::max(fewest(), outstanding));
}

std::vector<std::span<const double>> GroupPeers::valuesLike(const Series& series) const {
  std::vector<std::span<const double>> nodes;
  for (const auto& report : reports_) {
    for (const auto& theirs : report) {
      if (theirs.measurement == series.measurement && theirs.high == series.high && !theirs.values.empty())
        nodes.emplace_back(theirs.values);
    }
  }
  return nodes;
}

std::optional<Baseline> GroupPeers::baselineFor(const Series& series) {
  const auto [entry, isNew] = baselines_.try_emplace({series.measurement, series.high});
  if (isNew) entry->second = groupBaselineOf(valuesLike(series), series.high);
  return entry->second.nodes >= fewest() ? std::optional{entry->second} : std::nullopt;
}

std::optional<Baseline> GroupPeers::baselineForSuspect(const Series& series, bool wasSlow) {
  const auto ofAll = baselineFor(series);
  if (ofAll ? ofAll->nodes >= kManyNodes : !wasSlow) return ofAll;
  std::vector<std::vector<double>> others;
  for (const auto theirs : valuesLike(series)) {
    // Every node of a run has the same value for it.
    std::vector<double> values;
    std::ranges::copy_if(theirs, std::back_inserter(values),
                         [&](double value) { return std::ranges::count(series.values, value) == 0; });
    if (!values.empty()) others.push_back(std::move(values));
  }
  return others.size() < (ofAll && (!wasSlow || groupSize_ == 2) ? fewest() : groupSize_)
             ? ofAll
             : groupBaselineOf({others.begin(), others.end()}, series.high);
}

}  // namespace burnin
