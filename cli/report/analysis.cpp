#include "cli/report/analysis.hpp"

#include <algorithm>
#include <cmath>

#include "cli/report/facts.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/rules/speed.hpp"

namespace burnin::cli {
namespace {

/// Of a measurement without a limit, which may be as noisy as it likes.
constexpr double kDeviationsOut = 5;
constexpr size_t kFewestForOutliers = 3;
constexpr size_t kKeysWithoutLimits = 2;

Worse worseFor(std::string_view name) {
  if (isSpeed(name)) return Worse::Lower;
  const auto unit = unitOf(name);
  return unit == "s" || unit == "ms" || unit == "°C" ? Worse::Higher : Worse::Either;
}

std::string_view kindOf(const StoredResult& result) { return result.spec.product; }

std::optional<double> peerLimitIn(const std::vector<Limit>& limits) {
  const auto found =
      std::ranges::find_if(limits, [](const Limit& limit) { return limit.worseThanPeers.has_value(); });
  return found == limits.end() ? std::nullopt : found->worseThanPeers;
}

void summarise(Distribution& distribution) {
  auto& points = distribution.points;
  std::ranges::stable_sort(points, {}, &Point::value);
  std::vector<double> values;
  values.reserve(points.size());
  for (const auto& point : points) values.push_back(point.value);
  const double median = distribution.median = medianOf(values);
  const double deviation = deviationOf(values);
  distribution.reach = std::max(kDeviationsOut * deviation, kUsualWarning * std::abs(median));
  if (const auto limit = peerLimitIn(distribution.limits); limit && median > 0)
    distribution.reach =
        median * SpeedJudge{Baseline{.usual = median, .spread = deviation / median}, *limit}.warningLevel(1);
  for (const auto& point : points) {
    if (distribution.standsOut(point.value)) distribution.outliers.push_back(point);
  }
  std::ranges::stable_sort(distribution.outliers, {},
                           [&](const Point& point) { return -std::abs(point.value - median); });
}

/// A limit against peers also tells which way is worse.
void takeLimits(Distribution& distribution, const Attempt& attempt, const Figure& figure) {
  distribution.worse = worseFor(figure.name);
  const auto* test = testNamed(*attempt.campaign, figure.test);
  if (test == nullptr) return;
  for (const auto& limit : limitsOf(*test, *attempt.result, figure.groupSize)) {
    if (limit.measurement != figure.name) continue;
    distribution.limits.push_back(limit);
    if (limit.worseThanPeers) distribution.worse = limit.higherIsWorse ? Worse::Higher : Worse::Lower;
  }
}

/// How well a measurement tells how a step without limits went; 0 is best. A whole job's speed only repeats
/// that of a node.
int rankOf(const Distribution& distribution) {
  const auto name = distribution.name;
  if (name == "gflopsPerNode" || name.starts_with("bandwidthAll")) return 0;
  if (name == "gflops" || name == "gflopsPerDevice" || name == "bandwidthOfLink") return 3;
  return isSpeed(name) || unitOf(name) == "ms" ? 1 : 2;
}

void chooseKeysOfStep(const std::vector<Distribution*>& step) {
  std::map<std::string_view, Distribution*> finest;
  // A measurement of the devices follows the node's of the same name.
  for (auto* distribution : step) finest[distribution->name] = distribution;
  std::multimap<int, Distribution*> ranked;
  bool hasLimits = false;
  for (const auto& [name, distribution] : finest) {
    distribution->isKey = std::ranges::count(distribution->limits, Severity::Fail, &Limit::severity) > 0;
    hasLimits = hasLimits || distribution->isKey;
    ranked.emplace(rankOf(*distribution), distribution);
  }
  const int best = ranked.begin()->first;
  size_t chosen = 0;
  for (const auto& [rank, distribution] : ranked) {
    if (!hasLimits && rank == best && rank < 2 && chosen++ < kKeysWithoutLimits) distribution->isKey = true;
  }
}

PairMatrix matrixOf(const std::vector<std::pair<const NodeSignOff*, const PairFigures*>>& entries) {
  PairMatrix matrix{.measurement = entries.front().second->measurement};
  std::map<std::string_view, size_t> places;
  for (const auto& [node, figures] : entries) {
    if (places.try_emplace(node->name, matrix.nodes.size()).second) matrix.nodes.push_back(node);
  }
  // Of a pair's figures, that of the latest campaign counts.
  std::map<std::pair<size_t, size_t>, double> values;
  for (const auto& [node, figures] : entries) {
    const auto own = places.at(node->name);
    for (const auto& [partner, value] : figures->byPartner) {
      const auto other = places.find(partner);
      if (other != places.end()) values[std::minmax(own, other->second)] = value;
    }
  }
  std::vector<double> all;
  for (const auto& [pair, value] : values) {
    matrix.pairs.push_back({pair.first, pair.second, value});
    all.push_back(value);
  }
  if (!all.empty()) matrix.median = medianOf(all);
  std::ranges::stable_sort(matrix.pairs, {},
                           [&](const auto& pair) { return -matrix.shortfallOf(pair.value); });
  return matrix;
}

/// Of a measurement of each device, the device at fault speaks for all, or else the worst.
bool speaksForItsStep(const Figure& figure, const Distribution& distribution, const StoredResult& result) {
  const auto failed = [&](const StepTally& run) {
    return run.verdict != Verdict::Passed && run.test == figure.test && run.groupSize == figure.groupSize;
  };
  if (!distribution.isKey || std::ranges::none_of(result.status.runs, failed)) return false;
  if (figure.device.empty()) return true;
  const auto& findings = result.findings;
  if (!findings.empty() && !findings.front().finding.device.empty())
    return findings.front().finding.device == figure.device;
  return std::ranges::none_of(result.figures, [&](const Figure& other) {
    const bool isWorse =
        distribution.worse == Worse::Higher ? other.value > figure.value : other.value < figure.value;
    return other.name == figure.name && other.test == figure.test && other.groupSize == figure.groupSize &&
           !other.device.empty() && (isWorse || (other.value == figure.value && &other < &figure));
  });
}

}  // namespace

bool Distribution::standsOut(double value) const {
  if (points.size() < kFewestForOutliers) return false;
  return (worse != Worse::Higher && value < median - reach) ||
         (worse != Worse::Lower && value > median + reach);
}

std::string Comparison::othersInWords() const {
  if (ofSiblings) return counted(others, "other device") + " in this node";
  return figure.device.empty() ? counted(others, "like node") : counted(others, "device") + " in like nodes";
}

Comparison comparisonOf(const Figure& figure, const Distribution& distribution, const NodeSignOff& node) {
  Comparison comparison{figure};
  std::vector<double> peers;
  std::vector<double> siblings;
  for (const auto& point : distribution.points) {
    if (point.node != &node) peers.push_back(point.value);
    if (point.node == &node && point.device != figure.device) siblings.push_back(point.value);
  }
  comparison.ofSiblings = peers.empty();
  const auto& others = peers.empty() ? siblings : peers;
  comparison.others = others.size();
  if (!others.empty()) comparison.usual = medianOf(others);
  comparison.standsOut = distribution.standsOut(figure.value);
  return comparison;
}

std::map<const NodeSignOff*, double> Distribution::byNode() const {
  std::map<const NodeSignOff*, double> values;
  for (const auto& point : points) {
    if (worse == Worse::Higher || !values.contains(point.node)) values[point.node] = point.value;
  }
  return values;
}

std::string Distribution::step() const {
  return test + (groupSize > 1 ? ", " + std::to_string(groupSize) + " nodes a job" : "") +
         (model.empty() ? "" : ", " + model);
}

double PairMatrix::shortfallOf(double value) const {
  if (median == 0) return 0;
  return (worseFor(measurement) == Worse::Higher ? value - median : median - value) / std::abs(median);
}

Analysis::Analysis(const Report& report) : inventory(report) {
  numberTests(*report.sources);
  std::set<std::string_view> kinds;
  for (const auto& node : report.nodes) {
    for (const auto& attempt : node.attempts) {
      if (!attempt.result->figures.empty()) kinds.insert(kindOf(*attempt.result));
    }
  }
  hasSeveralModels_ = kinds.size() > 1;
  for (const auto& node : report.nodes) addFigures(node);
  for (auto& [key, distribution] : byKey_) {
    summarise(distribution);
    distributions.push_back(&distribution);
  }
  chooseKeys();
  findLadders();
  addMatrices(report);
  addHpl(report);
}

void Analysis::numberTests(const Sources& sources) {
  std::map<std::pair<std::string, std::string>, size_t> bySettings;
  const auto number = [&](const StoredCampaign& campaign, std::string_view test) {
    const auto [entry, isNew] = numbers_.try_emplace({&campaign, interned(test)});
    if (!isNew) return;
    const auto* known = testNamed(campaign, test);
    const std::string name{test};
    entry->second = bySettings.try_emplace({name, known != nullptr ? settingsOf(*known) : ""}, labels_.size())
                        .first->second;
    if (entry->second == labels_.size())
      labels_.push_back(std::ranges::count(labels_, name) > 0 ? name + " of " + campaign.meta.name : name);
  };
  for (const auto& campaign : sources.campaigns) {
    if (campaign.spec)
      std::ranges::for_each(campaign.spec->steps,
                            [&](const Step& step) { number(campaign, step.test->name); });
    // A quarantine keeps the figures of tests that its spec leaves out.
    for (const auto& result : campaign.results) {
      for (const auto& figure : result.figures) number(campaign, figure.test);
      for (const auto& run : result.status.runs) number(campaign, run.test);
      for (const auto& pairs : result.pairs) number(campaign, pairs.test);
    }
  }
}

Analysis::Key Analysis::keyOf(const Attempt& attempt, const Figure& figure) const {
  return {numbers_.at({attempt.campaign, figure.test}), kindOf(*attempt.result), figure.groupSize,
          figure.name, !figure.device.empty()};
}

void Analysis::addFigures(const NodeSignOff& node) {
  std::map<std::pair<size_t, int>, const Attempt*> latest;
  for (auto attempt = node.attempts.rbegin(); attempt != node.attempts.rend(); ++attempt) {
    if (!attempt->ofThisMachine) continue;
    const auto& result = *attempt->result;
    for (const auto& figure : result.figures) {
      const auto key = keyOf(*attempt, figure);
      if (latest.try_emplace({key.test, figure.groupSize}, &*attempt).first->second != &*attempt) continue;
      auto& distribution = byKey_[key];
      distribution.points.push_back({&node, figure.device, figure.value});
      if (distribution.points.size() > 1) continue;
      distribution.test = labels_[key.test];
      distribution.groupSize = figure.groupSize;
      distribution.model = hasSeveralModels_ ? kindInWords(result) : "";
      distribution.name = figure.name;
      distribution.ofDevices = !figure.device.empty();
      takeLimits(distribution, *attempt, figure);
    }
  }
}

void Analysis::chooseKeys() {
  std::map<std::tuple<size_t, std::string_view, int>, std::vector<Distribution*>> steps;
  for (auto& [key, distribution] : byKey_) {
    steps[{key.test, key.nodeKind, distribution.groupSize}].push_back(&distribution);
  }
  for (const auto& [key, step] : steps) chooseKeysOfStep(step);
}

void Analysis::findLadders() {
  std::map<std::tuple<size_t, std::string_view, std::string_view>, Ladder> all;
  for (const auto& [key, distribution] : byKey_) {
    if (!distribution.ofDevices) all[{key.test, key.nodeKind, distribution.name}].push_back(&distribution);
  }
  for (const auto& [key, ladder] : all) {
    if (ladder.size() > 1 && std::ranges::any_of(ladder, &Distribution::isKey)) ladders.push_back(ladder);
  }
}

void Analysis::addMatrices(const Report& report) {
  std::map<size_t, std::vector<std::pair<const NodeSignOff*, const PairFigures*>>> byTest;
  for (const auto& node : report.nodes) {
    for (const auto& attempt : node.attempts) {
      for (const auto& pairs : attempt.result->pairs) {
        if (attempt.ofThisMachine)
          byTest[numbers_.at({attempt.campaign, pairs.test})].emplace_back(&node, &pairs);
      }
    }
  }
  for (const auto& [number, entries] : byTest) {
    auto matrix = matrixOf(entries);
    matrix.test = labels_[number];
    if (!matrix.pairs.empty()) matrices.push_back(std::move(matrix));
  }
}

namespace {

bool isHpl(const Test* test) { return test != nullptr && test->kind->name() == "hpl"; }

}  // namespace

void Analysis::addHpl(const Report& report) {
  struct Jobs {
    HplRow row;
    std::vector<HplReport> reports;
    std::set<std::string> notPassed;
  };
  std::map<std::tuple<size_t, std::string_view, int>, Jobs> steps;
  for (const auto& node : report.nodes) {
    std::set<std::pair<size_t, int>> seen;
    for (auto latest = node.attempts.rbegin(); latest != node.attempts.rend(); ++latest) {
      const auto& attempt = *latest;
      const auto& result = *attempt.result;
      for (const auto& record : result.status.runs) {
        const auto* test = testNamed(*attempt.campaign, record.test);
        if (!isHpl(test)) continue;
        const auto number = numbers_.at({attempt.campaign, record.test});
        if (!seen.emplace(number, record.groupSize).second) continue;
        auto& [row, reports, notPassed] = steps[{number, kindOf(result), record.groupSize}];
        row = {labels_[number], hasSeveralModels_ ? kindInWords(result) : "", record.groupSize,
               peerLimitIn(limitsOf(*test, result, record.groupSize)).value_or(kUsualLimit)};
        if (record.verdict != Verdict::Passed) notPassed.insert(node.name);
        reports.push_back(jobsOf(result, record));
      }
    }
  }
  for (const auto& [key, step] : steps) {
    for (auto& row : rowsOf(step.row, step.reports, step.notPassed)) hpl.push_back(std::move(row));
  }
}

const Distribution* Analysis::distributionOf(const Attempt& attempt, const Figure& figure) const {
  const auto found = byKey_.find(keyOf(attempt, figure));
  return found == byKey_.end() ? nullptr : &found->second;
}

std::vector<Comparison> Analysis::compare(const NodeSignOff& node, const Attempt& attempt, bool all) const {
  std::vector<Comparison> comparisons;
  for (const auto& figure : attempt.result->figures) {
    const auto* found = distributionOf(attempt, figure);
    if (found == nullptr) continue;
    const auto& distribution = *found;
    if (!all && !distribution.standsOut(figure.value) &&
        !speaksForItsStep(figure, distribution, *attempt.result))
      continue;
    const auto comparison = comparisonOf(figure, distribution, node);
    if (comparison.others > 0) comparisons.push_back(comparison);
  }
  if (!all) std::ranges::stable_partition(comparisons, &Comparison::standsOut);
  return comparisons;
}

}  // namespace burnin::cli
