#include "cli/output/parts.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/tables.hpp"
#include "core/api/statistics.hpp"

namespace burnin::cli {
namespace {

using Json = JsonText;

Json timeOrNull(const std::optional<Time>& time) { return time ? Json{formatTime(*time)} : Json{}; }

Json::Fields identityOf(const DeviceReport& device) {
  return {{"name", device.name},
          {"model", device.model},
          {"serial", device.serial},
          {"uuid", device.uuid},
          {"pciAddress", device.pciAddress}};
}

Json toJson(const Gpu& gpu, const NodeSignOff& node) {
  auto fields = identityOf(gpu.identity);
  fields.insert(fields.end(), {{"present", gpu.isNowIn(node.name)},
                               {"hoursUnderLoad", significant(hoursOf(gpu.underLoad))},
                               {"failure", gpu.failure},
                               {"failedIn", gpu.failedIn}});
  return Json::object(fields);
}

using KeyFigures = std::map<const NodeSignOff*, std::vector<Json>>;

KeyFigures keyFiguresIn(const Analysis& analysis) {
  KeyFigures figures;
  for (const auto* each : analysis.distributions) {
    if (!each->isKey) continue;
    for (const auto& [node, value] : each->byNode())
      figures[node].push_back(Json::object(
          {{"test", each->test}, {"groupSize", each->groupSize}, {"name", each->name}, {"value", value}}));
  }
  return figures;
}

Json toJson(const NodeSignOff& node, const std::vector<Json>& figures) {
  const auto later = [](const StandingRecord::Entry& each) {
    return Json::object({{"time", formatTime(each.time)},
                         {"campaign", each.campaign},
                         {"reason", each.reason},
                         {"message", each.message}});
  };
  const auto release = [](const Release& each) {
    return Json::object({{"time", formatTime(each.time)}, {"reason", each.reason}});
  };
  return Json::object({{"node", node.name},
                       {"rack", node.rack},
                       {"model", node.model},
                       {"verdict", nameOf(node.verdict)},
                       {"reason", node.cause.reason},
                       {"message", node.cause.message},
                       {"drill", node.drill},
                       {"hoursUnderLoad", significant(hoursOf(node.underLoad))},
                       {"gpus", Json::list(node.gpus, [&](const Gpu* gpu) { return toJson(*gpu, node); })},
                       {"images", Json::list(imagesOf(node))},
                       {"releases", Json::list(node.releases, release)},
                       {"notes", Json::list(node.notes)},
                       {"quarantinedFor", node.quarantinedFor},
                       {"laterFailures", Json::list(node.laterFailures, later)},
                       {"figures", Json::list(figures)},
                       {"results", Json::list(node.attempts, [](const Attempt& each) {
                          return Json::object(fieldsOf(each, false));
                        })}});
}

Json toJson(const Limit& limit) {
  return Json::object({{"worseThanPeersPercent",
                        limit.worseThanPeers ? Json{significant(100 * *limit.worseThanPeers)} : Json{}},
                       {"min", limit.min},
                       {"max", limit.max},
                       {"severity", formatSeverity(limit.severity)}});
}

Json toJson(const Distribution& each) {
  const auto point = [](const Point& at) {
    return Json::object({{"node", at.node->name}, {"device", at.device}, {"value", at.value}});
  };
  return Json::object({{"test", each.test},
                       {"groupSize", each.groupSize},
                       {"model", each.model},
                       {"name", each.name},
                       {"unit", unitOf(each.name)},
                       {"ofDevices", each.ofDevices},
                       {"count", each.points.size()},
                       {"min", each.lowest()},
                       {"median", each.median},
                       {"max", each.highest()},
                       {"limits", Json::list(each.limits, [](const Limit& limit) { return toJson(limit); })},
                       {"outliers", Json::list(each.outliers, point)}});
}

Json toJson(const PairMatrix& matrix) {
  auto slow = matrix.pairs;
  std::erase_if(slow, [&](const auto& pair) { return matrix.shortfallOf(pair.value) < kSlowPair; });
  const auto named = [&](const PairMatrix::Pair& pair) {
    return Json::object(
        {{"nodes", Json::list(std::array{matrix.nodes[pair.first]->name, matrix.nodes[pair.second]->name})},
         {"value", pair.value}});
  };
  return Json::object({{"test", matrix.test},
                       {"measurement", matrix.measurement},
                       {"unit", unitOf(matrix.measurement)},
                       {"count", matrix.pairs.size()},
                       {"median", matrix.median},
                       {"slow", Json::list(slow, named)}});
}

Json toJson(const HplRow& row) {
  const auto& jobs = row.configuration;
  const auto& problem = jobs.example.problem;
  return Json::object({{"test", row.test},
                       {"model", row.model},
                       {"groupSize", row.groupSize},
                       {"n", problem.n},
                       {"nb", problem.nb},
                       {"p", problem.p},
                       {"q", problem.q},
                       {"mxp", jobs.example.precision},
                       {"total", jobs.total},
                       {"slow", jobs.slow},
                       {"failed", jobs.failed},
                       {"incomplete", jobs.incomplete},
                       {"bestGflops", jobs.bestGflops},
                       {"worstGflops", jobs.worstGflops},
                       {"rangePercent", jobs.rangePercent()},
                       {"suspects", Json::list(row.suspects)}});
}

Json toJson(const CampaignFinding& each) {
  const auto& finding = *each.finding;
  return Json::object({{"campaign", each.campaign->meta.name},
                       {"reason", finding.cause.reason},
                       {"message", finding.cause.message},
                       {"test", finding.test},
                       {"domain", finding.domain},
                       {"nodes", Json::list(finding.nodes)},
                       {"nodeCount", finding.nodeCount},
                       {"clearedBy", each.clearedBy}});
}

Json toJson(const StoredCampaign& campaign) {
  const auto& status = campaign.status;
  return Json::object(
      {{"name", campaign.meta.name},
       {"uid", campaign.meta.uid},
       {"phase", nameOf(status.phase)},
       {"retestOf", campaign.spec && campaign.spec->retest ? campaign.spec->retest->node : ""},
       {"startTime", timeOrNull(status.started)},
       {"completionTime", timeOrNull(status.completed)},
       {"limitChanges", Json::list(status.limitChanges, [](const LimitChange& change) {
          return Json::object(
              {{"time", formatTime(change.time)}, {"before", change.before}, {"after", change.after}});
        })}});
}

}  // namespace

JsonText::Fields fieldsOf(const Attempt& attempt, bool inFull) {
  const auto& result = *attempt.result;
  auto figures = result.figures;
  std::erase_if(figures, [&](const Figure& figure) { return !inFull && !figure.device.empty(); });
  const auto figure = [](const Figure& each) {
    return Json::object({{"test", each.test},
                         {"groupSize", each.groupSize},
                         {"name", each.name},
                         {"device", each.device},
                         {"value", each.value},
                         {"unit", unitOf(each.name)}});
  };
  const auto finding = [](const StoredFinding& stored) {
    const auto& each = stored.finding;
    return Json::object({{"test", stored.test},
                         {"groupSize", stored.groupSize},
                         {"device", each.device},
                         {"reason", each.reason},
                         {"message", each.message},
                         {"severity", formatSeverity(each.severity)},
                         {"details", each.details}});
  };
  const auto run = [](const StepTally& each) {
    return Json::object({{"test", each.test},
                         {"groupSize", each.groupSize},
                         {"verdict", nameOf(each.verdict)},
                         {"reason", each.cause.reason},
                         {"passes", each.passes},
                         {"partners", Json::list(each.partners)},
                         {"parameters", *each.parameters}});
  };
  const auto cause = attempt.cause();
  Json::Fields fields{{"campaign", attempt.name()},
                      {"verdict", nameOf(attempt.verdict())},
                      {"reason", cause.reason},
                      {"message", cause.message},
                      {"drill", result.status.drill},
                      {"clearedBy", attempt.clearedBy},
                      {"ofThisMachine", attempt.ofThisMachine},
                      {"runs", Json::list(result.status.runs, run)},
                      {"findings", Json::list(result.findings, finding)},
                      {"measurements", Json::list(figures, figure)}};
  if (!attempt.ended(Verdict::Passed))
    fields.insert(fields.end(), {{"replay", Json::list(replayCommandsOf(attempt))}, {"log", result.log}});
  if (!inFull) return fields;
  fields.emplace_back("inventory", partsAsJson(*result.status.inventory));
  fields.emplace_back("gpus", Json::list(gpusOf(result), [&](const DeviceReport& device) {
                        auto identity = identityOf(device);
                        identity.emplace_back("atFault", blames(result, device));
                        return Json::object(identity);
                      }));
  return fields;
}

std::string reportAsJson(const Report& report, const Analysis& analysis) {
  auto figures = keyFiguresIn(analysis);
  const auto listOf = [](const auto& items) {
    return Json::list(items, [](const auto& item) { return toJson(item); });
  };
  return Json::object(
             {{"verdict", nameOf(report.verdict)},
              {"message", report.message},
              {"time", formatTime(report.sources->now)},
              {"summary", summaryAsJson(report.summary)},
              {"notes", Json::list(report.notes)},
              {"rackLabel", report.rackLabel},
              {"campaigns", listOf(report.sources->campaigns)},
              {"findings", listOf(report.findings)},
              {"nodes", Json::list(report.nodes,
                                   [&](const NodeSignOff& node) { return toJson(node, figures[&node]); })},
              {"measurements",
               Json::list(analysis.distributions, [](const Distribution* each) { return toJson(*each); })},
              {"inventory", inventoryAsJson(analysis.inventory)},
              {"skipped", skipsAsJson(report)},
              {"transports", transportsAsJson(report)},
              {"pairs", listOf(analysis.matrices)},
              {"hpl", listOf(analysis.hpl)}})
      .indented();
}

}  // namespace burnin::cli
