#include "cli/input/campaign_file.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/embedded.hpp"
#include "cli/input/schema.hpp"
#include "cli/input/yaml_json.hpp"
#include "cli/output/console.hpp"
#include "cli/output/words.hpp"
#include "core/api/names.hpp"
#include "core/spec/campaign_reader.hpp"
#include "core/spec/schedule_reader.hpp"

namespace burnin::cli {
namespace {

using nlohmann::json;

// The API server's limit for a request.
constexpr size_t kMaxCampaignMebibytes = 3;
constexpr const char* kKind = "BurnInCampaign";
constexpr const char* kScheduleKind = "BurnInSchedule";

// A CRD leaves this part to the API server.
constexpr const char* kMetadataSchema = R"(
type: object
required: [name]
properties:
  name: {type: string, pattern: '^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$'}
  labels: &strings {type: object, additionalProperties: {type: string}}
  annotations: *strings
  namespace: &anything {x-kubernetes-preserve-unknown-fields: true}
  <<: {creationTimestamp: *anything, deletionGracePeriodSeconds: *anything, deletionTimestamp: *anything,
       finalizers: *anything, generateName: *anything, generation: *anything, managedFields: *anything,
       ownerReferences: *anything, resourceVersion: *anything, selfLink: *anything, uid: *anything}
)";

json schemaIn(const char* crd) {
  const auto read = [](const char* text) { return toJson(*parseYaml({"the built-in schema", text}).at(0)); };
  auto schema = read(crd)["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
  schema["required"].push_back("apiVersion");
  schema["required"].push_back("metadata");
  schema["properties"]["apiVersion"]["enum"].push_back(names::kApiVersion);
  schema["properties"]["metadata"] = read(kMetadataSchema);
  return schema;
}

/// The documents, with each List replaced by its items.
YamlDocuments resourcesIn(const Source& source) {
  YamlDocuments resources;
  for (const auto& document : parseYaml(source)) {
    const auto* items = document->find("items");
    if (items != nullptr && document->textAt("kind").ends_with("List")) {
      for (const auto& item : items->value->entries) resources.push_back(item.value);
    } else {
      resources.push_back(document);
    }
  }
  for (const auto& resource : resources) {
    if (!resource->textAt("kind").empty()) continue;
    throw UsageError(fmt::format("{}:{}: kind not set; a campaign has 'apiVersion: {}' and 'kind: {}'",
                                 source.name, resource->line, names::kApiVersion, kKind));
  }
  return resources;
}

std::string resourceName(const YamlValue& resource) {
  const auto* metadata = resource.find("metadata");
  return metadata != nullptr ? metadata->value->textAt("name") : "";
}

std::string describe(const YamlDocuments& resources) {
  constexpr size_t kMostListed = 10;
  std::vector<std::string> items;
  for (const auto& resource : resources) {
    items.push_back(printable(fmt::format("{:.63} \"{:.253}\" (line {})", resource->textAt("kind"),
                                          resourceName(*resource), resource->line)));
  }
  return items.empty() ? "nothing" : listed(items, kMostListed);
}

std::string describe(const Source& source, const YamlValue& campaign, const std::vector<Mistake>& mistakes) {
  std::multimap<int, std::string> byLine;
  for (const auto& [path, message] : mistakes) byLine.emplace(campaign.lineOf(path), printable(message));
  std::string text;
  for (const auto& [line, message] : byLine) text += fmt::format("{}:{}: {}\n", source.name, line, message);
  if (mistakes.size() == SchemaReport::kMaxMistakes) text += "there may be more mistakes\n";
  return text;
}

/// What one of its batches runs. The choice of nodes stays the template's.
CampaignFile templateOf(const json& object, const std::string& name) {
  const auto schedule = readSchedule({.name = name}, object);
  if (!schedule.spec) throw std::invalid_argument(schedule.specError.message);
  const auto settings = std::make_shared<CampaignSpec>(schedule.spec->campaign);
  if (schedule.spec->gate) settings->nodes.gateTaint = schedule.spec->gate->taintKey;
  return {.name = name,
          .spec = std::make_shared<json>(object.at("spec").at("template")),
          .settings = settings,
          .notes = {name + " is a schedule, taken here as one campaign of its template; the operator tests "
                           "its nodes in batches"}};
}

CampaignFile specOf(const json& object, const std::string& name) {
  return {.name = name,
          .spec = std::make_shared<json>(object.at("spec")),
          .settings = std::make_shared<CampaignSpec>(readCampaignSpec(object.at("spec")))};
}

}  // namespace

CampaignFile readCampaignFile(const std::string& path, const std::string& name) {
  const auto source = readSource(path, kMaxCampaignMebibytes);
  YamlDocuments chosen;
  YamlDocuments others;
  const auto resources = resourcesIn(source);
  const auto isWanted = [&](const auto& resource, const char* kind) {
    return resource->textAt("kind") == kind && (name.empty() || resourceName(*resource) == name);
  };
  const bool isSchedule =
      std::ranges::none_of(resources, [&](const auto& each) { return isWanted(each, kKind); });
  for (const auto& resource : resources)
    (isWanted(resource, isSchedule ? kScheduleKind : kKind) ? chosen : others).push_back(resource);
  if (chosen.empty()) {
    throw UsageError(fmt::format("{} has no {}{}; it has {}", source.name, kKind,
                                 name.empty() ? "" : " named " + printable(name), describe(others)));
  }
  if (chosen.size() > 1) {
    throw UsageError(
        fmt::format("{} has {}; {}", source.name, describe(chosen),
                    name.empty() ? "choose one with --campaign NAME" : "their names must differ"));
  }

  auto object = toJson(*chosen.front());
  object.erase("status");
  const auto report = applySchema(schemaIn(isSchedule ? kScheduleCrd : kCampaignCrd), object);
  if (!report.mistakes.empty()) throw UsageError(describe(source, *chosen.front(), report.mistakes));

  CampaignFile file;
  try {
    file = (isSchedule ? templateOf : specOf)(object, resourceName(*chosen.front()));
  } catch (const std::exception& error) {
    throw UsageError(fmt::format("{}: the spec cannot be read: {}", source.name, printable(error.what())));
  }
  if (!others.empty() && name.empty())
    file.notes.push_back("ignored, because only campaigns are read: " + describe(others));
  for (const auto& rule : report.skippedRules) file.notes.push_back("only a cluster checks the rule " + rule);
  return file;
}

}  // namespace burnin::cli
