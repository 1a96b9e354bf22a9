#include "cli/explain/readings.hpp"

#include <algorithm>

#include "cli/output/json.hpp"
#include "cli/output/limits.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/tables.hpp"
#include "core/api/statistics.hpp"
#include "core/fleet/retest_spec.hpp"

namespace burnin::cli {
namespace {

/// Such as "9.1% below".
std::string distanceOf(double value, double other) {
  if (other == 0) return value == 0 ? "the same as" : "unlike";
  const double percent = 100 * (value - other) / std::abs(other);
  if (std::abs(percent) < 0.05) return "the same as";
  return fmt::format("{:.1f}% {}", std::abs(percent), percent < 0 ? "below" : "above");
}

bool isSameFigure(const Figure& one, const Figure& other) {
  return one.name == other.name && one.groupSize == other.groupSize && one.device == other.device;
}

void recallFromRecord(Reading& reading, const Sources& sources, const Attempt& attempt) {
  const auto& figure = reading.comparison.figure;
  const auto* record = findByName(sources.records, attempt.result->spec.node);
  if (record == nullptr || !attempt.campaign->spec || record->nodeUid != attempt.result->spec.nodeUid) return;
  const auto settings = settingsOfTests(*attempt.campaign->spec)[std::string{figure.test}];
  const auto isTested = [](const StandingRecord::Entry& entry) {
    return verdictNamed(entry.event).has_value();
  };
  const auto first = std::ranges::find_if(record->history, isTested);
  // Then the record's first figure is this very one.
  if (first == record->history.end() || first->campaign == attempt.name()) return;
  for (const auto& known : record->figures) {
    if (known.settings != settings || !isSameFigure(known.figure, figure) ||
        significant(known.first) == significant(figure.value))
      continue;
    reading.past = known.first;
    reading.whenPast = "when it was first measured";
  }
}

/// From the nearest source: an earlier campaign of the sign-off, what the judge held it against, its record.
void recallPast(Reading& reading, const Sources& sources, const NodeSignOff& node, const Attempt& attempt,
                const StepTally& step) {
  const auto& figure = reading.comparison.figure;
  for (const auto* earlier = node.attempts.data(); earlier != &attempt; ++earlier) {
    for (const auto& old : earlier->result->figures) {
      if (!earlier->ofThisMachine || old.test != figure.test || !isSameFigure(old, figure)) continue;
      reading.past = old.value;
      reading.whenPast = "in campaign " + earlier->name();
    }
  }
  const auto series = std::ranges::find(step.series, figure.name, &Series::name);
  if (!reading.past && series != step.series.end() && series->past) {
    reading.past = series->past;
    reading.whenPast = "before these runs";
  }
  if (!reading.past) recallFromRecord(reading, sources, attempt);
}

/// Whether it says more than `other`, of the same measurement.
bool isMoreTelling(const Figure& figure, const Figure& other, Worse worse) {
  if (figure.device.empty() != other.device.empty()) return other.device.empty();
  return worse == Worse::Lower ? figure.value < other.value : figure.value > other.value;
}

}  // namespace

std::vector<std::string> Reading::sentences() const {
  const auto& [figure, usual, others, ofSiblings, standsOut] = comparison;
  const auto shown = [&name = figure.name](double value) { return formatFigure(name, value); };
  std::vector<std::string> said{fmt::format(
      "{} was {}{}.", figure.name, shown(figure.value),
      figure.device.empty() ? "" : fmt::format(" on {}, the node's worst device", figure.device))};
  if (others == 0) {
    said.emplace_back("No like node has a value to compare.");
  } else {
    said.push_back(fmt::format("That is {} {}, the median of {}.", distanceOf(figure.value, usual),
                               shown(usual), comparison.othersInWords()));
  }
  for (const auto& limit : limits)
    said.push_back(fmt::format(
        "{} {}.", limit.severity == Severity::Warn ? "To avoid a warning, it must be" : "To pass, it must be",
        boundsOf(limit)));
  if (limits.empty()) said.emplace_back("No limit applies to it.");
  if (past)
    said.push_back(
        fmt::format("It is {} its own {} {}.", distanceOf(figure.value, *past), shown(*past), whenPast));
  return said;
}

json Reading::asJson() const {
  const auto& figure = comparison.figure;
  return {{"name", figure.name},
          {"device", figure.device},
          {"value", figure.value},
          {"unit", unitOf(figure.name)},
          {"usual", comparison.others > 0 ? json(comparison.usual) : json()},
          {"peers", comparison.others},
          {"past", orNull(past)},
          {"limits", arrayOf(limits, boundsOf)},
          {"message", joined(sentences(), " ")}};
}

std::vector<Reading> readingsOf(const Sources& sources, const Analysis& analysis, const NodeSignOff& node,
                                const Attempt& attempt, const StepTally& step) {
  std::map<std::string_view, const Figure*> worst;
  for (const auto& figure : attempt.result->figures) {
    if (figure.test != step.test || figure.groupSize != step.groupSize) continue;
    const auto* distribution = analysis.distributionOf(attempt, figure);
    if (distribution == nullptr) continue;
    auto& kept = worst[figure.name];
    if (kept == nullptr || isMoreTelling(figure, *kept, distribution->worse)) kept = &figure;
  }
  const auto* test = testNamed(*attempt.campaign, step.test);
  const auto limits =
      test != nullptr ? limitsOf(*test, *attempt.result, step.groupSize) : std::vector<Limit>{};
  std::vector<Reading> readings;
  for (const auto& [name, figure] : worst) {
    const auto& distribution = *analysis.distributionOf(attempt, *figure);
    Reading reading{comparisonOf(*figure, distribution, node), limits};
    std::erase_if(reading.limits,
                  [&wanted = name](const Limit& limit) { return limit.measurement != wanted; });
    const bool isOddCounter = reading.comparison.standsOut && !isSpeed(name) && name != "seconds";
    if (reading.limits.empty() && !distribution.isKey && !isOddCounter) continue;
    recallPast(reading, sources, node, attempt, step);
    readings.push_back(std::move(reading));
  }
  return readings;
}

}  // namespace burnin::cli
