#include "core/api/campaign_json.hpp"

#include "core/api/json_fields.hpp"

namespace burnin {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;

constexpr std::array<const char*, kVerdicts.size()> kCountNames{"passed", "failed", "inconclusive",
                                                                "untested"};

/// An edited count must not overflow when a percentage is taken of it.
int nodeCountField(const json& object, const char* name) {
  constexpr int kMostNodes = 10'000'000;
  return std::clamp(storedCountField<int>(object, name), 0, kMostNodes);
}

}  // namespace

CampaignStatus readCampaignStatus(const json& object) {
  const auto& summary = member(object, "summary");
  CampaignStatus status{.phase = enumField<Phase>(object, "phase", kPhaseNames),
                        .observedGeneration = field<int64_t>(object, "observedGeneration"),
                        .started = timeField(object, "startTime"),
                        .completed = timeField(object, "completionTime"),
                        .summary = {.total = nodeCountField(summary, "total")}};
  for (size_t i = 0; i < kCountNames.size(); ++i) {
    status.summary.byVerdict.at(i) = nodeCountField(summary, kCountNames.at(i));
  }
  for (const auto& node : member(object, "notPassed")) {
    status.notPassed.push_back({field<std::string>(node, "node"),
                                verdictField(node).value_or(Verdict::Untested), causeFields(node)});
  }
  for (const auto& finding : member(object, "findings")) {
    status.findings.push_back({causeFields(finding), field<std::string>(finding, "test"),
                               field<std::string>(finding, "domain"), field<Strings>(finding, "nodes"),
                               nodeCountField(finding, "nodeCount")});
  }
  for (const auto& warning : member(object, "warnings")) {
    status.warnings.push_back({causeFields(warning), nodeCountField(warning, "nodeCount")});
  }
  if (object.contains("expandedProfile")) status.expandedProfile = object.at("expandedProfile").dump();
  status.failureDomains = field<std::set<std::string>>(object, "failureDomains");
  status.limits = optionalField<std::string>(object, "limits");
  for (const auto& change : member(object, "limitChanges")) {
    status.limitChanges.push_back({timeField(change, "time").value_or(Time{}),
                                   field<int64_t>(change, "generation"), field<std::string>(change, "before"),
                                   field<std::string>(change, "after"), timeField(change, "completionTime"),
                                   field<bool>(change, "pending")});
  }
  for (const auto& condition : member(object, "conditions")) {
    status.conditions.push_back({field<std::string>(condition, "type"),
                                 field<std::string>(condition, "status"), causeFields(condition),
                                 timeField(condition, "lastTransitionTime").value_or(Time{})});
  }
  return status;
}

json statusPatch(const CampaignStatus& status) {
  json patch{{"phase", nameOf(status.phase)},
             {"observedGeneration", status.observedGeneration},
             {"startTime", timeOrNull(status.started)},
             {"completionTime", timeOrNull(status.completed)},
             {"summary", {{"total", status.summary.total}}},
             {"notPassed", nullptr},
             {"findings", nullptr},
             {"warnings", nullptr},
             {"conditions", nullptr}};
  for (size_t i = 0; i < kCountNames.size(); ++i) {
    patch["summary"][kCountNames.at(i)] = status.summary.byVerdict.at(i);
  }
  for (const auto& [node, verdict, cause] : status.notPassed) {
    patch["notPassed"].push_back(
        {{"node", node}, {"verdict", nameOf(verdict)}, {"reason", cause.reason}, {"message", cause.message}});
  }
  for (const auto& [cause, test, domain, nodes, nodeCount] : status.findings) {
    patch["findings"].push_back({{"reason", cause.reason},
                                 {"message", cause.message},
                                 {"test", test},
                                 {"nodes", nodes},
                                 {"nodeCount", nodeCount}});
    if (!domain.empty()) patch["findings"].back()["domain"] = domain;
  }
  for (const auto& [cause, nodeCount] : status.warnings) {
    patch["warnings"].push_back(
        {{"reason", cause.reason}, {"message", cause.message}, {"nodeCount", nodeCount}});
  }
  if (!status.expandedProfile.empty()) patch["expandedProfile"] = json::parse(status.expandedProfile);
  if (!status.failureDomains.empty()) patch["failureDomains"] = status.failureDomains;
  patch["limits"] = status.limits ? json(*status.limits) : json();
  for (const auto& change : status.limitChanges) {
    patch["limitChanges"].push_back({{"time", formatTime(change.time)},
                                     {"generation", change.generation},
                                     {"before", change.before},
                                     {"after", change.after},
                                     {"pending", change.pending}});
    if (change.finished) patch["limitChanges"].back()["completionTime"] = formatTime(*change.finished);
  }
  for (const auto& condition : status.conditions) patch["conditions"].push_back(toJson(condition));
  return patch;
}

}  // namespace burnin
