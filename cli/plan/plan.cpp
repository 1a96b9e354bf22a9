#include "cli/plan/plan.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/cluster/cluster.hpp"
#include "cli/output/console.hpp"
#include "cli/output/words.hpp"
#include "cli/plan/forecaster.hpp"
#include "cli/plan/hpl_checks.hpp"
#include "cli/plan/report.hpp"
#include "cli/plan/survey.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

using namespace std::chrono_literals;

bool isGiven(const FleetShape& shape) { return shape.nodes || shape.gpus || !shape.domainSizes.empty(); }

/// Why nothing would run, if so.
std::optional<Cause> whyIdle(const CampaignSpec& spec, const Fleet& fleet) {
  const auto forecast = forecastOf(spec, fleet, Method::Arithmetic);
  if (forecast.refusal || !forecast.rounds.empty()) return forecast.refusal;
  return forecast.notPassed.at(0).cause;
}

std::string sayIdle(const Fleet& fleet, const Cause& cause) {
  return fmt::format("nothing would run on {}: {}: {}", fleet.description, cause.reason, cause.message);
}

/// With no word on the nodes, the first fleet that the campaign would run on.
Fleet likeliestFleet(const CampaignSpec& spec, std::vector<std::string>& notes) {
  if (hasKubeconfig()) {
    try {
      auto cluster = fleetFromCluster({}, 5s);
      const auto cause = whyIdle(spec, cluster);
      if (!cause) return cluster;
      notes.push_back(sayIdle(cluster, *cause));
    } catch (const UsageError& error) {
      notes.emplace_back(error.what());
    }
  }
  notes.emplace_back("the fleet is made up; give yours with --nodes, --nodes-file or --kubeconfig");
  auto usual = exampleFleet(spec, {});
  const auto cause = whyIdle(spec, usual);
  if (!cause) return usual;
  auto small = exampleFleet(spec, shapeWithinCaps(spec));
  if (whyIdle(spec, small)) return usual;
  notes.push_back(sayIdle(usual, *cause));
  return small;
}

Fleet chosenFleet(const PlanningOptions& options, const CampaignSpec& spec, std::vector<std::string>& notes) {
  if (!options.nodesFile.empty()) return fleetFromFile(options.nodesFile);
  if (!options.cluster.kubeconfig.empty() || !options.cluster.context.empty()) {
    return fleetFromCluster(options.cluster, 60s);
  }
  return isGiven(options.shape) ? exampleFleet(spec, options.shape) : likeliestFleet(spec, notes);
}

void noteTimes(const CampaignSpec& spec, const Forecast& forecast, std::vector<std::string>& notes) {
  std::set<std::string> planned;
  std::set<std::string> noted;
  for (const auto& [key, round] : forecast.rounds) {
    const auto& test = *round.test;
    planned.insert(test.name);
    const auto usual = test.kind->usualDuration(round.groupSize);
    const auto timeout = test.timeoutFor(round.groupSize);
    const bool isKnown = hasUsualTime(test, round.groupSize);
    if ((isKnown && usual <= timeout) || !noted.insert(test.name).second) continue;
    const auto why = isKnown ? fmt::format("a full-sized run on {} usually takes {}",
                                           counted(round.groupSize, "node"), formatDuration(usual))
                             : "how long it takes is not known";
    notes.push_back(
        fmt::format("test {} is counted at its timeout of {}: {}", test.name, formatDuration(timeout), why));
  }
  if (forecast.rounds.empty() || forecast.missesDeadline) return;
  for (const auto& step : spec.steps) {
    // Most fleets have no NVLink between nodes, which is no news.
    if (planned.insert(step.test->name).second && step.test->medium != Medium::NVLink)
      notes.push_back("test " + step.test->name + " runs on no node");
  }
}

}  // namespace

Method parseMethod(const std::string& name) {
  const auto* found = std::ranges::find(kMethodNames, name);
  if (found == kMethodNames.end())
    throw std::invalid_argument("'" + name + "' is neither simulation nor arithmetic");
  return static_cast<Method>(found - kMethodNames.begin());
}

std::pair<std::string, int> parseDomainSize(const std::string& text) {
  const auto equals = text.find('=');
  const int size = equals == std::string::npos ? 0 : numberIn<int>(text.substr(equals + 1)).value_or(0);
  if (equals == 0 || size < 1 || size > kMostPlannedNodes) {
    throw std::invalid_argument(
        fmt::format("'{}' is not a label and the nodes in each of its domains, from 1 to {}, such as rack=8",
                    text, kMostPlannedNodes));
  }
  return {text.substr(0, equals), size};
}

ExitCode plan(const PlanningOptions& options) {
  if (options.file == "-" && options.nodesFile == "-") {
    throw UsageError("standard input can hold the campaign or the nodes, but not both");
  }
  PlanReport report{.file = readCampaignFile(options.file, options.campaign)};
  auto& notes = report.notes = report.file.notes;
  auto spec = *report.file.settings;
  if (std::exchange(spec.suspend, false))
    notes.emplace_back("the campaign is suspended; this is what it does once resumed");
  if (spec.drill) notes.push_back("the drill on " + spec.drill->node + " is not simulated");
  if (!std::exchange(spec.nodes.expect, {}).empty())
    notes.emplace_back("the nodes are taken to meet nodes.expect, which the health test checks");
  report.fleet = chosenFleet(options, spec, notes);
  report.forecast = forecastOf(spec, report.fleet, options.method);
  checkHplInputs(report.forecast, report.fleet);
  noteTimes(spec, report.forecast, notes);

  std::ranges::for_each(notes, printNote);
  (options.format == Format::Json ? printPlanAsJson : printPlan)(report);
  return report.forecast.rounds.empty() ? ExitCode::Inconclusive : ExitCode::Passed;
}

}  // namespace burnin::cli
