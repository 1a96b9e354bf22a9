#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/output/figures.hpp"
#include "cli/output/limits.hpp"
#include "cli/output/words.hpp"
#include "cli/plan/report.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostNames = 3;
constexpr size_t kMostGroups = 2;

/// To the minute from ten minutes on: they are estimates.
std::string roughly(Seconds time) {
  const double minutes = std::round(time.count() / 60);
  if (minutes < 10) return formatDuration(std::chrono::ceil<std::chrono::seconds>(time));
  if (minutes < 60) return fmt::format("{:.0f}m", minutes);
  if (minutes < 100 * 60)
    return fmt::format("{:.0f}h{:02.0f}m", std::floor(minutes / 60), std::fmod(minutes, 60));
  return fmt::format("{:.1f} days", minutes / 60 / 24);
}

Table modelTable(const Forecast& forecast) {
  Table table{.columns = {{"MODEL"}, {"GPUS PER NODE", true}, {"NODES", true}, {"NAMES"}}};
  for (const auto& [model, gpus, nodes] : forecast.models) {
    table.rows.push_back({model, gpus > 0 ? std::to_string(gpus) : "", std::to_string(nodes.size()),
                          listed(nodes, kMostNames)});
  }
  return table;
}

void printNotPassed(const Console& console, const Forecast& forecast) {
  std::map<std::tuple<Verdict, std::string, std::string>, std::vector<std::string>> byCause;
  for (const auto& [node, verdict, cause] : forecast.notPassed)
    byCause[{verdict, cause.reason, cause.message}].push_back(node);
  if (!byCause.empty()) console.print();
  for (const auto& [key, nodes] : byCause) {
    const auto& [verdict, reason, message] = key;
    console.print({counted(std::ssize(nodes), "node") + " would be ", spanOf(verdict),
                   fmt::format(" ({}): {}", reason, listed(nodes, kMostNames))});
    console.print({"  ", message});
  }
}

std::string someGroups(const Round& round) {
  std::string text;
  for (size_t i = 0; i < round.groups.size(); ++i) {
    if (i == (round.groupSize > 2 ? 1 : kMostGroups)) return text + "...";
    text += fmt::format("[{}] ", listed(round.groups[i], kMostNames));
  }
  return text;
}

Table roundTable(const Forecast& forecast) {
  Table table{.columns = {{"TEST"},
                          {"MODEL"},
                          {"NODES PER JOB", true},
                          {"ITERATIONS", true},
                          {"JOBS", true},
                          {"TIME PER JOB", true},
                          {"TOTAL TIME", true},
                          {"EXAMPLE GROUPS"}}};
  for (const auto& [key, round] : forecast.rounds) {
    table.rows.push_back({round.test->name, forecast.models.size() > 1 ? round.model : "",
                          std::to_string(round.groupSize), std::to_string(round.test->iterations),
                          std::to_string(round.jobs), roughly(round.jobTime), roughly(round.time),
                          someGroups(round)});
  }
  return table;
}

Table limitTable(const Forecast& forecast) {
  LimitTable limits;
  for (const auto& [key, round] : forecast.rounds) {
    for (const auto& limit : round.limits)
      limits.add(round.test->name, round.groupSize, limit, forecast.models.size() > 1 ? round.model : "");
  }
  return limits.table();
}

const char* explain(Method method) {
  if (method == Method::Simulation)
    return "The whole campaign was simulated. A real run forms other groups, by the same rules.";
  return "The times come from arithmetic, without forming groups. --method simulation is slower and more "
         "exact.";
}

void printTotal(const Console& console, const PlanReport& report) {
  const auto& forecast = report.forecast;
  if (const auto& refusal = forecast.refusal) {
    return console.print(
        {{"Refused", Style::Bad}, fmt::format(" ({}): {}", refusal->reason, refusal->message)});
  }
  if (forecast.rounds.empty()) return console.print({{"Nothing would run.", Style::Bad}});
  console.print(
      {{"About " + roughly(forecast.time), Style::Heading},
       fmt::format(": {}{}, on at most {} at once.", counted(forecast.jobs(), "job"),
                   forecast.laps > 1 ? " in " + counted(forecast.laps, "lap") + " of the tests" : "",
                   counted(forecast.mostNodesAtOnce, "node"))});
  if (const auto& deadline = report.file.settings->deadline; deadline && forecast.missesDeadline) {
    console.print(
        {{fmt::format("The deadline of {} comes first", formatDuration(*deadline)), Style::Doubtful},
         ": nodes that have not finished by then do not pass."});
  }
  console.print(
      {"Times are estimates for free, healthy nodes. Image pulls, pod starts and repeats add to them."});
  console.print({explain(forecast.method)});
}

}  // namespace

std::string percentage(double share) { return fmt::format("{:g}%", 100 * share); }

// The total comes last, so that it is what stays on the screen.
void printPlan(const PlanReport& report) {
  const Console console{stdout};
  console.print({{"Campaign " + report.file.name, Style::Heading}, " on " + report.fleet.description});
  if (const auto lines = profileAsYaml(report.file); !lines.empty()) {
    console.print();
    console.print({"Its profile stands for these lines of the spec:"});
    for (const auto& line : lines) console.print({line});
  }
  printSection(console, modelTable(report.forecast));
  printSection(console, roundTable(report.forecast));
  printSection(console, limitTable(report.forecast));
  printNotPassed(console, report.forecast);
  console.print();
  printTotal(console, report);
}

}  // namespace burnin::cli
