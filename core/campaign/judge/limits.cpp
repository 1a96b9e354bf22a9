#include "core/campaign/judge/limits.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/speed.hpp"

namespace burnin {
namespace {

// Each of a group's runs is judged alone, and the earlier ones only show what is usual.
constexpr size_t kGroupWindow = 5;
constexpr int kFewestSiblings = 3;

void addSample(StepTally& tally, const std::string& measurement, bool high, const ResultDocument& report) {
  const auto whole = report.measurements.find(measurement);
  const auto range = report.ranges.find(measurement);
  if (whole == report.measurements.end() && range == report.ranges.end()) return;
  auto series = std::ranges::find_if(tally.series, [&](const Series& known) {
    return known.measurement == measurement && known.high == high;
  });
  if (series == tally.series.end()) series = tally.series.insert(series, {measurement, high});
  auto& values = series->values;
  if (values.size() >= (tally.groupSize == 1 ? kWindow : kGroupWindow)) values.erase(values.begin());
  if (range == report.ranges.end() || (whole != report.measurements.end() && tally.groupSize > 1)) {
    return values.push_back(significant(whole->second));
  }
  const auto& devices = range->second;
  values.push_back(high ? devices.highest : devices.lowest);
  if (values.back() == (high ? std::ranges::max(values) : std::ranges::min(values)))
    series->device = high ? devices.highestDevice : devices.lowestDevice;
  if (devices.devices >= kFewestSiblings) series->siblings = devices.median;
}

}  // namespace

std::vector<Limit> limitsFor(const Context& context, const CampaignNode& member, int step, int groupSize) {
  return context.test(step).limitsOn(hardwareOf(context, member), groupSize);
}

bool comparesWithPeers(const std::vector<Limit>& limits) {
  return std::ranges::any_of(limits, [](const Limit& limit) { return limit.worseThanPeers.has_value(); });
}

Finding tooFewPeers(const std::string& test) {
  return {.reason = reasons::kTooFewPeers,
          .message = fmt::format("too few like nodes ran {} for their speeds to be compared", test)};
}

std::vector<std::string> namesOf(const std::vector<Limit>& limits) {
  std::set<std::string> names;
  for (const auto& limit : limits) names.insert(limit.measurement);
  return {names.begin(), names.end()};
}

std::optional<Cause> whyUnmeasured(const std::vector<Limit>& limits, const ResultDocument& report) {
  if (report.verdict != Verdict::Passed) return std::nullopt;
  for (const auto& limit : limits) {
    const auto& name = limit.measurement;
    if (!limit.required || report.measurements.contains(name) || report.ranges.contains(name)) continue;
    std::string known;
    for (const auto& [other, value] : report.measurements) known += (known.empty() ? "" : ", ") + other;
    return {{reasons::kMeasurementMissing,
             fmt::format("a limit names {}, which the run did not measure; it has {}", name, known)}};
  }
  return std::nullopt;
}

std::set<std::pair<std::string, bool>> sidesOf(const std::vector<Limit>& limits) {
  std::set<std::pair<std::string, bool>> sides;
  for (const auto& limit : limits) {
    if (limit.worseThanPeers) sides.emplace(limit.measurement, limit.higherIsWorse);
    if (limit.min) sides.emplace(limit.measurement, false);
    if (limit.max) sides.emplace(limit.measurement, true);
  }
  return sides;
}

void recallPast(const Context& context, const CampaignNode& member, StepTally& tally) {
  const auto* record = member.node != nullptr ? recordOf(context.observed, *member.node) : nullptr;
  if (record == nullptr || tally.passes > 1) return;
  for (auto& series : tally.series) {
    if (const auto* kept = findSpeed(record, speedKeyOf(member, context.test(tally.step), series)))
      series.past = kept->value;
  }
}

void addSamples(StepTally& tally, const std::vector<Limit>& limits, const ResultDocument& report) {
  for (auto& series : tally.series) {
    if (tally.groupSize > 1 || tally.review != Review::Done || series.values.empty()) continue;
    series.past = series.past.value_or(significant(medianOf(series.values)));
    series.values.clear();
  }
  for (const auto& [measurement, high] : sidesOf(limits)) addSample(tally, measurement, high, report);
  tally.traits = report.traits;
  if (!tally.series.empty() || (tally.groupSize == 1 && !tally.traits.empty()))
    tally.review = Review::Pending;
}

bool putWorseRunLast(StepTally& tally, const std::vector<Limit>& limits) {
  // How much worse the earlier run is, in the measurement in which they differ most.
  double widest = 0;
  for (const auto& series : tally.series) {
    const auto& values = series.values;
    const auto canFail = [&](const Limit& limit) {
      return limit.measurement == series.measurement && limit.severity == Severity::Fail;
    };
    if (values.size() < 2 || std::ranges::none_of(limits, canFail)) continue;
    const double earlier = values[values.size() - 2];
    const double later = values.back();
    if (earlier == later) continue;
    const double gap =
        (series.high ? earlier - later : later - earlier) / std::max(std::abs(earlier), std::abs(later));
    if (std::abs(gap) > std::abs(widest)) widest = gap;
  }
  if (widest <= 0) return false;
  for (auto& series : tally.series) {
    if (series.values.size() >= 2) std::swap(series.values.back(), series.values[series.values.size() - 2]);
  }
  return true;
}

const char* reasonForBreaking(const Series& series) {
  const auto unit = unitOf(series.measurement);
  const bool isSlowness =
      series.high ? unit == "s" || unit == "ms" || unit == "µs" || unit == "ns" : isSpeed(series.measurement);
  return isSlowness ? reasons::kSlow : reasons::kOutOfLimits;
}

const Series* seriesOf(const StepTally& tally, std::string_view measurement, bool high) {
  const auto found = std::ranges::find_if(tally.series, [&](const Series& series) {
    return series.measurement == measurement && series.high == high && !series.values.empty();
  });
  return found == tally.series.end() ? nullptr : &*found;
}

}  // namespace burnin
