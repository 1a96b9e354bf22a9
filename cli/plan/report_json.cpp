#include <cmath>

#include "cli/output/figures.hpp"
#include "cli/output/json.hpp"
#include "cli/plan/report.hpp"

namespace burnin::cli {
namespace {

constexpr std::array kSourceNames{"example", "file", "cluster"};

/// The campaign's own `repeat` replaces the profile's.
json expandedProfileOf(const CampaignFile& file) {
  auto profile = json::parse(file.settings->expandedProfile);
  if (file.spec->contains("repeat")) profile.erase("repeat");
  return profile;
}

/// In YAML's flow style, with the name first. No text of a profile needs quotes.
std::string flowOf(const json& value) {
  if (!value.is_object()) return value.is_string() ? value.get<std::string>() : value.dump();
  std::string text = value.contains("name") ? "name: " + flowOf(value.at("name")) : "";
  for (const auto& entry : value.items()) {
    if (entry.key() != "name")
      text += (text.empty() ? "" : ", ") + entry.key() + ": " + flowOf(entry.value());
  }
  return "{" + text + "}";
}

/// As a campaign would give it.
json asInSpec(const Limit& limit) {
  json object{{"measurement", limit.measurement}, {"severity", formatSeverity(limit.severity)}};
  if (limit.min) object["min"] = *limit.min;
  if (limit.max) object["max"] = *limit.max;
  if (limit.worseThanPeers) {
    object["worseThanPeers"] = percentage(*limit.worseThanPeers);
    object["worseIs"] = limit.higherIsWorse ? "Higher" : "Lower";
  }
  return object;
}

json toJson(const Round& round) {
  json object{{"test", round.test->name},
              {"model", round.model},
              {"groupSize", round.groupSize},
              {"iterations", round.test->iterations},
              {"jobs", round.jobs},
              {"secondsPerJob", Seconds{round.jobTime}.count()},
              {"seconds", std::round(round.time.count())},
              {"limits", json::array()},
              {"groups", round.groups}};
  for (const auto& limit : round.limits) object["limits"].push_back(asInSpec(limit));
  return object;
}

}  // namespace

std::vector<std::string> profileAsYaml(const CampaignFile& file) {
  if (file.settings->expandedProfile.empty()) return {};
  const auto profile = expandedProfileOf(file);
  std::vector<std::string> lines;
  if (profile.contains("repeat")) lines.push_back("  repeat: " + flowOf(profile.at("repeat")));
  lines.emplace_back("  tests:");
  for (const auto& test : profile.at("tests")) lines.push_back("    - " + flowOf(test));
  return lines;
}

void printPlanAsJson(const PlanReport& report) {
  const auto& [file, fleet, forecast, notes] = report;
  json object{
      {"campaign", file.name},
      {"fleet",
       {{"source", kSourceNames.at(static_cast<size_t>(fleet.source))}, {"description", fleet.description}}},
      {"selected", forecast.selected},
      {"models", json::array()},
      {"notPassed", json::array()},
      {"rounds", json::array()},
      {"laps", forecast.laps},
      {"jobs", forecast.jobs()},
      {"mostNodesAtOnce", forecast.mostNodesAtOnce},
      {"seconds", std::round(forecast.time.count())},
      {"missesDeadline", forecast.missesDeadline},
      {"notes", notes}};
  if (const auto& refusal = forecast.refusal) {
    object["refusal"] = {{"reason", refusal->reason}, {"message", refusal->message}};
  } else {
    object["method"] = kMethodNames.at(static_cast<size_t>(forecast.method));
  }
  if (!file.settings->expandedProfile.empty()) object["expandedProfile"] = expandedProfileOf(file);
  for (const auto& [model, gpus, nodes] : forecast.models) {
    object["models"].push_back({{"model", model}, {"gpus", gpus}, {"nodes", nodes}});
  }
  for (const auto& [node, verdict, cause] : forecast.notPassed) {
    object["notPassed"].push_back(
        {{"node", node}, {"verdict", nameOf(verdict)}, {"reason", cause.reason}, {"message", cause.message}});
  }
  for (const auto& [key, round] : forecast.rounds) object["rounds"].push_back(toJson(round));
  printJson(object);
}

}  // namespace burnin::cli
