#include "cli/cluster/stored.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/cluster/secrets.hpp"
#include "core/api/names.hpp"
#include "core/api/result_json.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/formats/credentials.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"

namespace burnin::cli {
namespace {

using kube::Element;

constexpr auto kVersionFields =
    std::to_array<std::pair<const char*, const char*>>({{"kernelVersion", "kernel"},
                                                        {"osImage", "system"},
                                                        {"kubeletVersion", "kubelet"},
                                                        {"containerRuntimeVersion", "containerRuntime"}});

Time timeOf(const Element& time) { return time.view().empty() ? Time{} : parseTime(time.view()); }

std::map<std::string, std::string> textsOf(const Element& object) {
  std::map<std::string, std::string> texts;
  object.forEachField([&](std::string_view key, const Element& value) { texts.emplace(key, value.text()); });
  return texts;
}

/// Names are interned, since a fleet repeats a few hundred of them a million times.
void keep(StoredResult& result, StoredEvidence evidence, Depth depth) {
  result.findings = std::move(evidence.findings);
  result.omittedFindings = evidence.omittedFindings;
  result.devices = std::move(evidence.devices);
  result.log = std::move(evidence.log);
  if (depth == Depth::Outputs) result.outputs = std::move(evidence.outputs);
  result.figures.reserve(evidence.measurements.size());
  for (const auto& each : evidence.measurements) {
    result.figures.push_back(
        {interned(each.test), each.groupSize, interned(each.name), interned(each.device), each.value});
  }
  for (const auto& [test, measurement, byPartner] : evidence.pairs) {
    auto& pairs = result.pairs.emplace_back(PairFigures{test, measurement});
    for (const auto& [partner, value] : byPartner) pairs.byPartner.emplace_back(interned(partner), value);
  }
}

void forEachText(StoredResult& result, const auto& visit) {
  auto& status = result.status;
  visit(status.cause.message);
  visit(result.log);
  for (auto& output : result.outputs) visit(output.text);
  if (status.waiting) visit(status.waiting->cause.message);
  for (auto& warning : status.warnings) visit(warning.message);
  for (auto& difference : status.differences) visit(difference.message);
  if (std::ranges::count(*status.inventory, kCustomPart, &Parts::kind) > 0) {
    auto inventory = *status.inventory;
    for (auto& [name, value] : std::ranges::find(inventory, kCustomPart, &Parts::kind)->values) visit(value);
    status.inventory = std::move(inventory);
  }
  for (auto& run : status.runs) {
    visit(run.cause.message);
    auto parameters = *run.parameters;
    for (auto& [name, value] : parameters) {
      if (name != "image") visit(value);
    }
    run.parameters = std::move(parameters);
  }
  for (auto& stored : result.findings) {
    visit(stored.finding.message);
    for (auto& [name, value] : stored.finding.details) visit(value);
  }
}

/// An object around `spec` and `status`, so that the decoders of whole resources can read them.
kube::Document wrapped(const Element& spec, const Element& status) {
  return kube::Document{fmt::format(R"({{"metadata":{{"resourceVersion":"1"}},"spec":{},"status":{}}})",
                                    spec ? spec.json() : "{}", status ? status.json() : "{}")};
}

StoredCampaign decodeQuarantine(const Element& record) {
  const auto quarantine = record["status"]["quarantine"];
  auto campaign = storedCampaignOf(wrapped(quarantine["retestSpec"], {}).root());
  campaign.meta = {.name = quarantine["campaign"].text(), .created = timeOf(quarantine["time"])};
  campaign.status.completed = campaign.meta.created;
  auto result = storedResultOf(wrapped({}, quarantine["evidence"]).root(), Depth::Evidence);
  result.meta.uid = quarantine["resultUID"].text();
  result.spec = {.campaign = campaign.meta.name,
                 .node = record["metadata"]["name"].text(),
                 .nodeUid = record["spec"]["nodeUID"].text()};
  result.status.verdict = Verdict::Failed;
  result.status.cause = {quarantine["reason"].text(), quarantine["message"].text()};
  result.status.drill = quarantine["drill"].isTrue();
  campaign.results.push_back(std::move(result));
  hideSecrets(campaign);
  return campaign;
}

}  // namespace

std::string_view interned(std::string_view text) {
  static std::set<std::string, std::less<>> known;
  const auto found = known.find(text);
  return found != known.end() ? *found : *known.emplace(text).first;
}

const StoredResult* StoredCampaign::resultOf(std::string_view node) const {
  const auto found =
      std::ranges::find(results, node, [](const Result& each) { return std::string_view{each.spec.node}; });
  return found == results.end() ? nullptr : &*found;
}

void hideSecrets(StoredCampaign& campaign) {
  const auto hide = [&](std::string& text) { hideCredentials(text, campaign.secrets); };
  for (auto& finding : campaign.status.findings) hide(finding.cause.message);
  for (auto& warning : campaign.status.warnings) hide(warning.cause.message);
  for (auto& condition : campaign.status.conditions) hide(condition.cause.message);
  for (auto& result : campaign.results) forEachText(result, hide);
}

StoredCampaign storedCampaignOf(const Element& object) {
  StoredCampaign campaign{kube::decodeCampaign(object), privateValuesOf(object["spec"])};
  hideSecrets(campaign);
  return campaign;
}

StoredResult storedResultOf(const Element& object, Depth depth) {
  if (depth == Depth::Progress) return {kube::decodeResult(object)};
  nlohmann::json parts;
  for (const auto* part : {"spec", "status"}) parts[part] = object[part].copy();
  StoredResult result{readResult(kube::decodeMeta(object), parts)};
  keep(result, readEvidence(parts["status"]), depth);
  return result;
}

StoredNode storedNodeOf(const Element& object) {
  StoredNode node{kube::decodeNode(object), textsOf(object["metadata"]["labels"])};
  const auto add = [&](const char* name, const Element& value) {
    if (!value.view().empty()) node.versions[name] = value.text();
  };
  for (const auto& [field, name] : kVersionFields) add(name, object["status"]["nodeInfo"][field]);
  for (const auto& [label, name] : versionLabels()) add(name, object["metadata"]["labels"][label]);
  node.retestAnswer = object["metadata"]["annotations"][names::kRetestAnswerAnnotation].text();
  return node;
}

Cause standingCauseOf(const Node& node) {
  const auto* taint = node.taint(names::kFailedTaint);
  if (node.condition && node.condition->status == "False") return node.condition->cause;
  return {taint != nullptr && !taint->value.empty() ? taint->value : "Unknown",
          "no campaign is known to have set the taint"};
}

StandingRecord standingRecordOf(const Element& object) {
  const auto status = object["status"];
  StandingRecord record{.nodeUid = object["spec"]["nodeUID"].text()};
  status["history"].forEachItem([&](const Element& entry) {
    record.history.push_back({timeOf(entry["time"]), entry["event"].text(), entry["reason"].text(),
                              entry["campaign"].text(), entry["message"].text()});
    if (entry["event"].view() == "Released" && entry["reason"].view() == "ByPerson")
      record.releases.push_back({timeOf(entry["time"]), entry["message"].text()});
  });
  const auto addFigures = [&](const Element& owner) {
    owner["figures"].forEachItem([&](const Element& entry) {
      record.figures.push_back({{interned(entry["test"].view()), 1, interned(entry["name"].view()),
                                 interned(owner["name"].view()), entry["latest"].number()},
                                interned(entry["settings"].view()),
                                entry["first"].number()});
    });
  };
  addFigures(status);
  status["devices"].forEachItem([&](const Element& device) {
    if (device["removed"]) return;
    record.model = device["model"].text();
    addFigures(device);
  });
  if (status["quarantine"]) record.quarantine = decodeQuarantine(object);
  return record;
}

}  // namespace burnin::cli
