#include "core/api/campaign_json.hpp"

#include "core/api/json_fields.hpp"

namespace burnin {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;
using StringSet = std::set<std::string>;

constexpr std::array<std::string_view, 4> kOperatorNames{"In", "NotIn", "Exists", "DoesNotExist"};
constexpr std::array<std::string_view, 3> kLauncherNames{"Auto", "MPIJob", "Job"};
constexpr std::array<const char*, kVerdicts.size()> kCountNames{"passed", "failed", "inconclusive",
                                                                "untested"};

LabelSelector readSelector(const json& object) {
  LabelSelector selector;
  for (const auto& label : member(object, "matchLabels").items()) {
    selector.push_back({.key = label.key(), .values = {label.value().get<std::string>()}});
  }
  for (const auto& expression : member(object, "matchExpressions")) {
    selector.push_back({.key = field<std::string>(expression, "key"),
                        .op = enumField<LabelRequirement::Operator>(expression, "operator", kOperatorNames),
                        .values = field<Strings>(expression, "values")});
  }
  return selector;
}

NodeChoice readNodeChoice(const json& object) {
  const auto include = field<StringSet>(object, "include");
  NodeChoice nodes{.names = field<StringSet>(object, "names"),
                   .exclude = field<StringSet>(object, "exclude"),
                   .max = optionalField<int>(object, "max"),
                   .expectedDevices = optionalField<int>(object, "expectedDevices"),
                   .includeCordoned = include.contains("Cordoned"),
                   .includeQuarantined = include.contains("Quarantined")};
  if (object.contains("selector")) nodes.selector = readSelector(object.at("selector"));
  nodes.resource = field(object, "resource", nodes.resource);
  if (nodes.resource == "none") nodes.resource.clear();
  nodes.waitTimeout = durationField(object, "waitTimeout", nodes.waitTimeout);
  return nodes;
}

NodeCap readCap(const json& value) {
  if (value.is_null()) return {};
  if (value.is_number()) return {.amount = value.get<int>(), .isPercentage = false};
  const auto text = value.get<std::string>();
  return {.amount = std::stoi(text), .isPercentage = text.ends_with('%')};
}

std::vector<Step> readSteps(const json& spec) {
  std::vector<Step> steps;
  for (const auto& object : member(spec, "tests")) {
    auto test = std::make_shared<Test>();
    test->name = field<std::string>(object, "name");
    test->kind = readTestKind(object);
    test->timeout = durationField(object, "timeout", test->kind->defaultTimeout());
    for (const auto* owner : {&spec, &object}) {
      if (owner->contains("pod")) test->podSettings.push_back(owner->at("pod").dump());
    }
    for (const int size : field<std::vector<int>>(member(object, "groups"), "sizes", {1})) {
      steps.push_back({test, size});
    }
  }
  if (steps.empty()) throw std::invalid_argument("it has no tests");
  return steps;
}

CampaignStatus readStatus(const json& object) {
  const auto& summary = member(object, "summary");
  CampaignStatus status{.phase = enumField<Phase>(object, "phase", kPhaseNames),
                        .observedGeneration = field<int64_t>(object, "observedGeneration"),
                        .started = timeField(object, "startTime"),
                        .completed = timeField(object, "completionTime"),
                        .summary = {.total = field<int>(summary, "total")}};
  for (size_t i = 0; i < kCountNames.size(); ++i) {
    status.summary.byVerdict.at(i) = field<int>(summary, kCountNames.at(i));
  }
  for (const auto& node : member(object, "notPassed")) {
    status.notPassed.push_back({field<std::string>(node, "node"),
                                verdictField(node).value_or(Verdict::Untested), causeFields(node)});
  }
  for (const auto& condition : member(object, "conditions")) {
    status.conditions.push_back({field<std::string>(condition, "type"),
                                 field<std::string>(condition, "status"), causeFields(condition),
                                 timeField(condition, "lastTransitionTime").value_or(Time{})});
  }
  return status;
}

}  // namespace

CampaignSpec readCampaignSpec(const json& spec) {
  CampaignSpec read{.nodes = readNodeChoice(member(spec, "nodes")),
                    .maxNodes = readCap(member(member(spec, "concurrency"), "maxNodes")),
                    .taintFailures = field<std::string>(spec, "onFailure") != "Report",
                    .launcher = enumField<LauncherChoice>(spec, "launcher", kLauncherNames),
                    .suspend = field<bool>(spec, "suspend"),
                    .steps = readSteps(spec)};
  if (const auto& drill = member(spec, "drill"); !drill.is_null()) {
    read.drill = {field<std::string>(drill, "node"), field<std::string>(drill, "fault", "bitflip")};
  }
  return read;
}

Campaign readCampaign(Meta meta, const json& object) {
  const auto& metadata = member(object, "metadata");
  Campaign campaign{.meta = std::move(meta),
                    .generation = field<int64_t>(metadata, "generation"),
                    .finalizers = field<Strings>(metadata, "finalizers"),
                    .status = readStatus(member(object, "status"))};
  try {
    campaign.spec = std::make_shared<CampaignSpec>(readCampaignSpec(member(object, "spec")));
  } catch (const std::exception& error) {
    campaign.specError = error.what();
  }
  return campaign;
}

json statusPatch(const CampaignStatus& status) {
  json patch{{"phase", nameOf(status.phase)},
             {"observedGeneration", status.observedGeneration},
             {"startTime", timeOrNull(status.started)},
             {"completionTime", timeOrNull(status.completed)},
             {"summary", {{"total", status.summary.total}}},
             {"notPassed", nullptr},
             {"conditions", nullptr}};
  for (size_t i = 0; i < kCountNames.size(); ++i) {
    patch["summary"][kCountNames.at(i)] = status.summary.byVerdict.at(i);
  }
  for (const auto& [node, verdict, cause] : status.notPassed) {
    patch["notPassed"].push_back(
        {{"node", node}, {"verdict", nameOf(verdict)}, {"reason", cause.reason}, {"message", cause.message}});
  }
  for (const auto& condition : status.conditions) patch["conditions"].push_back(toJson(condition));
  return patch;
}

}  // namespace burnin
