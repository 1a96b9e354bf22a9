#include "core/spec/campaign_reader.hpp"

#include <utility>

#include "core/api/campaign_json.hpp"
#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"
#include "core/kinds/kinds.hpp"
#include "core/spec/expect_reader.hpp"
#include "core/spec/limits_reader.hpp"
#include "core/spec/pod_reader.hpp"
#include "core/spec/profiles.hpp"
#include "core/spec/spec_secrets.hpp"

namespace burnin {
namespace {

using nlohmann::json;
using Strings = std::vector<std::string>;
using StringSet = std::set<std::string>;

enum class Pattern { Sizes, Ladder, AllPairs };

constexpr std::array<std::string_view, 4> kOperatorNames{"In", "NotIn", "Exists", "DoesNotExist"};
constexpr std::array<std::string_view, 3> kLauncherNames{"Auto", "MPIJob", "Job"};
constexpr std::array<std::string_view, 3> kPatternNames{"Sizes", "Ladder", "AllPairs"};
constexpr std::array<std::string_view, 3> kPlacementNames{"", "Within", "Across"};
constexpr std::array<std::string_view, 3> kMediumNames{"", "NVLink", "Network"};
// The last power of two below half of the largest fleet.
constexpr int kHighestRung = 2048;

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
                   .expectedDevices = countField(object, "expectedDevices"),
                   .includeCordoned = include.contains("Cordoned"),
                   .includeQuarantined = include.contains("Quarantined")};
  if (object.contains("selector")) nodes.selector = readSelector(object.at("selector"));
  nodes.resource = field(object, "resource", nodes.resource);
  if (nodes.resource == "none") nodes.resource.clear();
  nodes.waitTimeout = durationField(object, "waitTimeout", nodes.waitTimeout);
  nodes.holdUntilPassed = field(object, "holdUntilPassed", nodes.holdUntilPassed);
  nodes.allowedOutages = countField(object, "allowedOutages", 0).value_or(nodes.allowedOutages);
  nodes.gateTaint = field<std::string>(object, "gateTaint");
  nodes.expect = readExpectations(member(object, "expect"));
  nodes.tolerations.clear();
  return nodes;
}

std::string identityOf(json test, const json& spec) {
  for (const auto* harmless : {"name", "iterations"}) test.erase(harmless);
  const auto& nodes = member(spec, "nodes");
  return shortDigest(json::array({test, member(spec, "pod"),
                                  field<std::string>(nodes, "resource", defaults::kNodesResource)})
                         .dump());
}

std::string settingsOf(json test, const json& spec) {
  const json variables{member(member(spec, "pod"), "env"), member(member(test, "pod"), "env")};
  for (const auto* other : {"name", "iterations", "limits", "groups", "timeout", "pod"}) test.erase(other);
  return shortDigest(json::array({test, variables}).dump());
}

std::shared_ptr<Test> readTest(const json& entry, const json& spec) {
  const auto object = withDefaults(entry);
  const auto& groups = member(object, "groups");
  const auto& topology = member(groups, "topology");
  auto test =
      std::make_shared<Test>(Test{.name = field<std::string>(object, "name"),
                                  .kind = readTestKind(object),
                                  .iterations = countField(object, "iterations").value_or(1),
                                  .placement = enumField<Placement>(topology, "policy", kPlacementNames),
                                  .topologyKey = field<std::string>(topology, "key"),
                                  .maxSize = countField(groups, "maxSize"),
                                  .stopsAtCaps = field<bool>(groups, "stopAtCaps")});
  test->asks = readPodAsks(member(spec, "pod"), member(object, "pod"));
  test->testsAdapters = test->kind->invocation({}).testsAdapters;
  test->medium = enumField<Medium>(groups, "over", kMediumNames);
  if (test->medium == Medium::NVLink) test->placement = Placement::Within;
  test->identity = identityOf(object, spec);
  test->settings = settingsOf(object, spec);
  test->hasOwnTimeout = object.contains("timeout");
  test->timeout = durationField(object, "timeout", test->kind->defaultTimeout());
  for (const auto* owner : {&spec, &object}) {
    if (owner->contains("pod")) test->podSettings.push_back(owner->at("pod").dump());
  }
  test->limits = readLimits(object);
  return test;
}

void addSteps(std::vector<Step>& steps, const std::shared_ptr<const Test>& test, const json& groups) {
  const auto pattern = enumField<Pattern>(groups, "pattern", kPatternNames, defaults::kGroupsPattern);
  if (pattern == Pattern::AllPairs) return steps.push_back({test, 2, Shape::AllPairs});
  for (const auto& size : field(groups, "sizes", json::array({1})))
    steps.push_back({test, countInSpec(size, "a group's size")});
  if (pattern != Pattern::Ladder) return;
  for (int size = 2; size <= kHighestRung; size *= 2) steps.push_back({test, size, Shape::Rung});
  steps.push_back({test, 2, Shape::Halves});
  steps.push_back({test, 2, Shape::Whole});
}

void readConcurrency(CampaignSpec& spec, const json& object) {
  spec.maxNodes = readNodeCap(member(object, "maxNodes"));
  spec.startInterval = durationField(object, "startInterval", {});
  for (const auto& cap : member(object, "perDomain")) {
    spec.domainCaps.push_back({field<std::string>(cap, "topologyKey"), field<int>(cap, "maxNodes")});
    spec.failureDomains.insert(spec.domainCaps.back().key);
  }
}

std::string workOf(const json& spec, const json& tests, const json& repeat) {
  json work{{"tests", tests}};
  if (!repeat.is_null()) work["repeat"] = repeat;
  for (const auto* name : {"pod", "launcher", "retries", "onFailure"}) {
    if (spec.contains(name)) work[name] = spec.at(name);
  }
  work["nodes"] = json::object();
  for (const auto* name : {"resource", "expectedDevices", "allowedOutages", "expect"}) {
    if (const auto& value = member(member(spec, "nodes"), name); !value.is_null())
      work["nodes"][name] = value;
  }
  return work.dump();
}

}  // namespace

NodeCap readNodeCap(const json& value) {
  if (value.is_null()) return {};
  if (value.is_number()) return {.amount = countInSpec(value, "maxNodes"), .isPercentage = false};
  const auto text = value.get<std::string>();
  const NodeCap cap{.amount = countInSpec(std::stoi(text), "maxNodes"), .isPercentage = text.ends_with('%')};
  if (cap.isPercentage && cap.amount > 100) throw std::invalid_argument("maxNodes cannot be " + text);
  return cap;
}

CampaignSpec readCampaignSpec(const json& spec, std::string expandedProfile) {
  if (expandedProfile.empty() && spec.contains("profile")) {
    expandedProfile = expandProfile(field<std::string>(spec, "profile"), member(spec, "tests")).dump();
  }
  auto work = expandedProfile.empty() ? spec : json::parse(expandedProfile);
  if (!expandedProfile.empty()) takeLimits(work["tests"], member(spec, "tests"));
  const auto& repeat = member(spec.contains("repeat") ? spec : work, "repeat");
  CampaignSpec read{
      .nodes = readNodeChoice(member(spec, "nodes")),
      .repeat = {countField(repeat, "count").value_or(1), optionalDuration(repeat, "duration")},
      .deadline = optionalDuration(spec, "deadline"),
      .failureDomains = field<StringSet>(spec, "failureDomains"),
      .taintFailures = field<std::string>(spec, "onFailure", defaults::kOnFailure) != "Report",
      .continueIfSuspect = field<std::string>(spec, "onSuspectTest", defaults::kOnSuspectTest) == "Continue",
      .launcher = enumField<LauncherChoice>(spec, "launcher", kLauncherNames, defaults::kLauncher),
      .suspend = field(spec, "suspend", defaults::kSuspend) && !field<bool>(spec, "stop"),
      .stop = field<bool>(spec, "stop"),
      .yields = field(spec, "yield", defaults::kYield),
      .timeToLive = optionalDuration(spec, "ttlAfterFinished"),
      .work = workOf(spec, member(work, "tests"), repeat),
      .expandedProfile = std::move(expandedProfile)};
  read.retries = countField(spec, "retries", 0).value_or(read.retries);
  readConcurrency(read, member(spec, "concurrency"));
  for (const auto& object : member(work, "tests")) {
    const auto test = readTest(object, spec);
    if (!test->topologyKey.empty()) read.failureDomains.insert(test->topologyKey);
    if (auto& lists = read.nodes.tolerations; std::ranges::count(lists, test->asks.tolerations) == 0)
      lists.push_back(test->asks.tolerations);
    addSteps(read.steps, test, member(object, "groups"));
  }
  if (read.steps.empty()) throw std::invalid_argument("it has no tests");
  read.limits = describeLimits(read.steps);
  read.inspection = {readTest({{"name", "inspection"}, {"health", json::object()}}, spec)};
  const auto& nodes = read.nodes;
  read.identity = shortDigest(
      json::array({nodes.resource, nodes.expectedDevices.value_or(0), nodes.allowedOutages}).dump());
  read.secrets = std::make_shared<Secrets>(secretsOf(spec));
  if (const auto& drill = member(spec, "drill"); !drill.is_null()) {
    read.drill = {field<std::string>(drill, "node"),
                  field<std::string>(drill, "fault", defaults::kDrillFault)};
  }
  if (const auto& retest = member(spec, "retest"); !retest.is_null()) {
    read.retest = {field<std::string>(retest, "node"), field<std::string>(retest, "resultUID")};
  }
  return read;
}

Campaign readCampaign(Meta meta, const json& object) {
  const auto& metadata = member(object, "metadata");
  Campaign campaign{.meta = std::move(meta),
                    .generation = field<int64_t>(metadata, "generation"),
                    .finalizers = field<Strings>(metadata, "finalizers"),
                    .status = readCampaignStatus(member(object, "status")),
                    .schedule = field<std::string>(member(metadata, "labels"), names::kScheduleLabel),
                    .trigger = field<std::string>(member(metadata, "labels"), names::kTriggerLabel)};
  try {
    campaign.spec = std::make_shared<CampaignSpec>(
        readCampaignSpec(member(object, "spec"), campaign.status.expandedProfile));
  } catch (const std::exception& error) {
    campaign.specError = error.what();
  }
  return campaign;
}

}  // namespace burnin
