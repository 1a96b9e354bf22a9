#include "core/campaign/peers.hpp"

#include <algorithm>

#include "core/campaign/course.hpp"

namespace burnin {
namespace {

// Their median is not moved by the few that are bad.
constexpr size_t kQuorum = 16;
constexpr size_t kQuorumOfGroups = 8;

std::string powerLimitOf(const FinishedRun& record) {
  const auto found = record.traits->find("powerLimit");
  return found == record.traits->end() ? "" : found->second;
}

}  // namespace

Peers::Peers(const Context& context, const Members& members, int model, const FinishedRun& record)
    : groupSize_(static_cast<size_t>(record.groupSize)) {
  for (const auto* member : members) {
    if (member->model != model) continue;
    const auto& status = member->status();
    const auto* theirs = recordOf(status, record.test, record.groupSize);
    if (theirs != nullptr && theirs->passes > 0) {
      reports_.push_back({powerLimitOf(*theirs), theirs->series});
      for (const auto& [name, value] : *theirs->traits) ++traits_[name][value];
    } else if (status.current && status.current->test == record.test &&
               status.current->groupSize == record.groupSize) {
      ++running_;
    } else if (!status.inquiry && isHeadingFor(context, status, {record.lap, record.step}) &&
               (theirs == nullptr || theirs->unfinished < 2)) {
      ++later_;
    }
  }
}

size_t Peers::fewest() const { return std::max<size_t>(3, 2 * groupSize_); }

bool Peers::areEnough(bool ofLaterRuns) const {
  const auto outstanding = running_ + (ofLaterRuns ? later_ : 0);
  const auto quorum = std::max(kQuorum, kQuorumOfGroups * groupSize_);
  // In a small fleet every node's report counts. A group's yardstick bears slow ones better.
  const auto most = (groupSize_ == 1 ? 4 : 1) * outstanding;
  return outstanding == 0 || reports_.size() >= quorum || reports_.size() >= std::max(fewest(), most);
}

std::vector<std::span<const double>> Peers::valuesLike(const FinishedRun& record,
                                                       const Series& series) const {
  const auto powerLimit = powerLimitOf(record);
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

std::optional<Yardstick> Peers::yardstickFor(const FinishedRun& record, const Series& series) {
  const auto [entry, isNew] =
      yardsticks_.try_emplace({powerLimitOf(record), series.measurement, series.high});
  if (isNew)
    entry->second =
        (groupSize_ == 1 ? yardstickOf : groupYardstickOf)(valuesLike(record, series), series.high);
  return entry->second.nodes >= fewest() ? std::optional{entry->second} : std::nullopt;
}

std::optional<Yardstick> Peers::yardstickForSuspect(const FinishedRun& record, const Series& series,
                                                    bool wasSlow) {
  const auto ofAll = yardstickFor(record, series);
  if (ofAll ? ofAll->nodes >= kQuorum : !wasSlow) return ofAll;
  std::vector<std::vector<double>> others;
  for (const auto theirs : valuesLike(record, series)) {
    // Every node of a run has the same value for it.
    std::vector<double> values;
    std::ranges::copy_if(theirs, std::back_inserter(values),
                         [&](double value) { return std::ranges::count(series.values, value) == 0; });
    if (!values.empty()) others.push_back(std::move(values));
  }
  return others.size() < (ofAll ? fewest() : groupSize_)
             ? ofAll
             : groupYardstickOf({others.begin(), others.end()}, series.high);
}

std::optional<std::pair<std::string, size_t>> Peers::usualTrait(const std::string& name) const {
  const auto tally = traits_.find(name);
  if (tally == traits_.end()) return std::nullopt;
  size_t total = 0;
  for (const auto& [value, count] : tally->second) total += count;
  for (const auto& [value, count] : tally->second) {
    if (2 * count > total) return {{value, count}};
  }
  return std::nullopt;
}

}  // namespace burnin
