#include "operator/export/webhook/events.hpp"

#include <fmt/core.h>

#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/text.hpp"

namespace burnin::webhook {
namespace {

using nlohmann::json;

constexpr const char* kVerdictType = "node.verdict";
constexpr size_t kMessageBytes = 1000;

json withCause(json object, const Cause& cause) {
  object["reason"] = cause.reason;
  object["message"] = head(cause.message, kMessageBytes);
  return object;
}

Message stamped(std::string id, const char* type, Time now, json event) {
  event.update({{"schema", 1}, {"id", id}, {"type", type}, {"time", formatTime(now)}});
  return {std::move(id), toLine(event)};
}

/// These three would make links and mentions.
std::string escapedForSlack(std::string_view text) {
  std::string escaped;
  for (const char character : text) {
    if (character == '&') {
      escaped += "&amp;";
    } else if (character == '<') {
      escaped += "&lt;";
    } else if (character == '>') {
      escaped += "&gt;";
    } else {
      escaped += character;
    }
  }
  return escaped;
}

std::string sentenceFor(const json& event) {
  const auto text = [&](const char* name) { return field<std::string>(event, name); };
  const auto* drill = field<bool>(event, "drill") ? "Drill: " : "";
  if (text("type") != kVerdictType) {
    return fmt::format("{}Campaign {} ended {}: {}", drill, text("campaign"), text("phase"), text("message"));
  }
  return fmt::format("{}Node {} is {} in campaign {}{}{}{}", drill, text("node"), text("verdict"),
                     text("campaign"), text("reason") == text("verdict") ? "" : " (" + text("reason") + ")",
                     text("message").empty() ? "" : ": ", text("message"));
}

}  // namespace

std::string idOf(const Result& result, int revision) {
  return formatHash(digest(fmt::format("{} {} {} {}", result.meta.uid, revision,
                                       nameOf(result.status.verdict.value()), result.status.cause.reason)));
}

std::string idOf(const Campaign& finished) {
  const auto* change = finished.status.revision();
  return formatHash(
      digest(finished.meta.uid + (change != nullptr ? std::to_string(change->generation) : "")));
}

Message messageFor(const Result& result, int revision, Time now) {
  const auto& [meta, spec, status] = result;
  return stamped(idOf(result, revision), kVerdictType, now,
                 withCause({{"campaign", spec.campaign},
                            {"campaignUID", spec.campaignUid},
                            {"node", spec.node},
                            {"nodeUID", spec.nodeUid},
                            {"result", meta.name},
                            {"verdict", nameOf(status.verdict.value())},
                            {"drill", status.drill}},
                           status.cause));
}

Message messageFor(const Campaign& finished, Time now) {
  const auto& status = finished.status;
  const auto& summary = status.summary;
  json event{{"campaign", finished.meta.name},
             {"campaignUID", finished.meta.uid},
             {"phase", nameOf(status.phase)},
             {"drill", finished.spec && finished.spec->drill},
             {"startTime", timeOrNull(status.started)},
             {"completionTime", timeOrNull(status.completed)},
             {"summary",
              {{"total", summary.total},
               {"passed", summary[Verdict::Passed]},
               {"failed", summary[Verdict::Failed]},
               {"inconclusive", summary[Verdict::Inconclusive]},
               {"untested", summary[Verdict::Untested]}}},
             {"notPassed", json::array()},
             {"findings", json::array()}};
  for (const auto& [node, verdict, cause] : status.notPassed) {
    event["notPassed"].push_back(withCause({{"node", node}, {"verdict", nameOf(verdict)}}, cause));
  }
  for (const auto& finding : status.findings) {
    event["findings"].push_back(withCause({{"test", finding.test},
                                           {"domain", finding.domain},
                                           {"nodes", finding.nodes},
                                           {"nodeCount", finding.nodeCount}},
                                          finding.cause));
  }
  const auto complete = std::ranges::find(status.conditions, "Complete", &Condition::type);
  return stamped(
      idOf(finished), "campaign.finished", now,
      withCause(std::move(event), complete == status.conditions.end() ? Cause{} : complete->cause));
}

Message asSlackText(const Message& message) {
  const auto text = escapedForSlack(sentenceFor(json::parse(message.body)));
  return {message.id, toLine({{"text", text}, {"mrkdwn", false}})};
}

}  // namespace burnin::webhook
