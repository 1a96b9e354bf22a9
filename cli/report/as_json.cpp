#include "cli/output/json.hpp"
#include "cli/output/parts.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/tables.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/statistics.hpp"

namespace burnin::cli {
namespace {

json identityOf(const DeviceReport& device) {
  return {{"name", device.name},
          {"model", device.model},
          {"serial", device.serial},
          {"uuid", device.uuid},
          {"pciAddress", device.pciAddress}};
}

json toJson(const Gpu& gpu, const NodeSignOff& node) {
  auto fields = identityOf(gpu.identity);
  fields.update({{"present", gpu.isNowIn(node.name)},
                 {"hoursUnderLoad", significant(hoursOf(gpu.underLoad))},
                 {"failure", gpu.failure},
                 {"failedIn", gpu.failedIn}});
  return fields;
}

using KeyFigures = std::map<const NodeSignOff*, std::vector<json>>;

/// A digest, which is equal where figures can be compared. Empty if no campaign tells.
std::string settingsDigestOf(const NodeSignOff& node, const std::string& test) {
  for (auto attempt = node.attempts.rbegin(); attempt != node.attempts.rend(); ++attempt) {
    const auto* known = testNamed(*attempt->campaign, test);
    if (known != nullptr && std::ranges::count(attempt->result->figures, test, &Figure::test) > 0)
      return known->settings;
  }
  return "";
}

KeyFigures keyFiguresIn(const Analysis& analysis) {
  KeyFigures figures;
  for (const auto* each : analysis.distributions) {
    if (!each->isKey) continue;
    for (const auto& [node, value] : each->byNode())
      figures[node].push_back(json::object({{"test", each->test},
                                            {"groupSize", each->groupSize},
                                            {"name", each->name},
                                            {"value", value},
                                            {"settings", settingsDigestOf(*node, each->test)}}));
  }
  return figures;
}

json toJson(const NodeSignOff& node, const std::vector<json>& figures) {
  const auto later = [](const StandingRecord::Entry& each) {
    return json::object({{"time", formatTime(each.time)},
                         {"campaign", each.campaign},
                         {"reason", each.reason},
                         {"message", each.message}});
  };
  const auto release = [](const Release& each) {
    return json::object({{"time", formatTime(each.time)}, {"reason", each.reason}});
  };
  return {{"node", node.name},
          {"rack", node.rack},
          {"model", node.model},
          {"verdict", nameOf(node.verdict)},
          {"reason", node.cause.reason},
          {"message", node.cause.message},
          {"drill", node.drill},
          {"hoursUnderLoad", significant(hoursOf(node.underLoad))},
          {"gpus", arrayOf(node.gpus, [&](const Gpu* gpu) { return toJson(*gpu, node); })},
          {"images", imagesOf(node)},
          {"releases", arrayOf(node.releases, release)},
          {"notes", node.notes},
          {"quarantinedFor", node.quarantinedFor},
          {"laterFailures", arrayOf(node.laterFailures, later)},
          {"figures", figures},
          {"results", arrayOf(node.attempts, [](const Attempt& each) { return resultAsJson(each, false); })}};
}

json toJson(const Limit& limit) {
  return {{"worseThanPeersPercent",
           limit.worseThanPeers ? json(significant(100 * *limit.worseThanPeers)) : json()},
          {"min", orNull(limit.min)},
          {"max", orNull(limit.max)},
          {"severity", formatSeverity(limit.severity)}};
}

json toJson(const Distribution& each) {
  const auto point = [](const Point& at) {
    return json::object({{"node", at.node->name}, {"device", at.device}, {"value", at.value}});
  };
  return {{"test", each.test},
          {"groupSize", each.groupSize},
          {"model", each.model},
          {"name", each.name},
          {"unit", unitOf(each.name)},
          {"ofDevices", each.ofDevices},
          {"count", each.points.size()},
          {"min", each.lowest()},
          {"median", each.median},
          {"max", each.highest()},
          {"limits", arrayOf(each.limits, [](const Limit& limit) { return toJson(limit); })},
          {"outliers", arrayOf(each.outliers, point)}};
}

json toJson(const PairMatrix& matrix) {
  auto slow = matrix.pairs;
  std::erase_if(slow, [&](const auto& pair) { return matrix.shortfallOf(pair.value) < kSlowPair; });
  const auto named = [&](const PairMatrix::Pair& pair) {
    return json::object(
        {{"nodes", std::array{matrix.nodes[pair.first]->name, matrix.nodes[pair.second]->name}},
         {"value", pair.value}});
  };
  return {{"test", matrix.test},
          {"measurement", matrix.measurement},
          {"unit", unitOf(matrix.measurement)},
          {"count", matrix.pairs.size()},
          {"median", matrix.median},
          {"slow", arrayOf(slow, named)}};
}

json toJson(const HplRow& row) {
  const auto& jobs = row.configuration;
  const auto& problem = jobs.example.problem;
  return {{"test", row.test},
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
          {"bestGflops", orNull(jobs.bestGflops)},
          {"worstGflops", orNull(jobs.worstGflops)},
          {"rangePercent", orNull(jobs.rangePercent())},
          {"suspects", row.suspects}};
}

json toJson(const CampaignFinding& each) {
  const auto& finding = *each.finding;
  return {{"campaign", each.campaign->meta.name},
          {"reason", finding.cause.reason},
          {"message", finding.cause.message},
          {"test", finding.test},
          {"domain", finding.domain},
          {"nodes", finding.nodes},
          {"nodeCount", finding.nodeCount},
          {"clearedBy", each.clearedBy}};
}

json toJson(const StoredCampaign& campaign) {
  const auto& status = campaign.status;
  return {{"name", campaign.meta.name},
          {"uid", campaign.meta.uid},
          {"phase", nameOf(status.phase)},
          {"retestOf", campaign.spec && campaign.spec->retest ? campaign.spec->retest->node : ""},
          {"startTime", timeOrNull(status.started)},
          {"completionTime", timeOrNull(status.completed)},
          {"limitChanges", arrayOf(status.limitChanges, [](const LimitChange& change) {
             return json::object(
                 {{"time", formatTime(change.time)}, {"before", change.before}, {"after", change.after}});
           })}};
}

}  // namespace

json resultAsJson(const Attempt& attempt, bool inFull) {
  const auto& result = *attempt.result;
  auto figures = result.figures;
  std::erase_if(figures, [&](const Figure& figure) { return !inFull && !figure.device.empty(); });
  const auto figure = [](const Figure& each) {
    return json::object({{"test", each.test},
                         {"groupSize", each.groupSize},
                         {"name", each.name},
                         {"device", each.device},
                         {"value", each.value},
                         {"unit", unitOf(each.name)}});
  };
  const auto finding = [](const StoredFinding& stored) {
    const auto& each = stored.finding;
    return json::object({{"test", stored.test},
                         {"groupSize", stored.groupSize},
                         {"device", each.device},
                         {"reason", each.reason},
                         {"message", each.message},
                         {"severity", formatSeverity(each.severity)},
                         {"details", each.details}});
  };
  const auto run = [](const StepTally& each) {
    return json::object({{"test", each.test},
                         {"groupSize", each.groupSize},
                         {"verdict", nameOf(each.verdict)},
                         {"reason", each.cause.reason},
                         {"passes", each.passes},
                         {"partners", each.partners},
                         {"parameters", *each.parameters}});
  };
  const auto cause = attempt.cause();
  json fields{{"campaign", attempt.name()},
              {"verdict", nameOf(attempt.verdict())},
              {"reason", cause.reason},
              {"message", cause.message},
              {"drill", result.status.drill},
              {"clearedBy", attempt.clearedBy},
              {"ofThisMachine", attempt.ofThisMachine},
              {"runs", arrayOf(result.status.runs, run)},
              {"findings", arrayOf(result.findings, finding)},
              {"measurements", arrayOf(figures, figure)}};
  if (!attempt.ended(Verdict::Passed))
    fields.update({{"replay", replayCommandsOf(attempt)}, {"log", result.log}});
  if (!inFull) return fields;
  fields["inventory"] = partsAsJson(*result.status.inventory);
  fields["gpus"] = arrayOf(gpusOf(result), [&](const DeviceReport& device) {
    auto identity = identityOf(device);
    identity["atFault"] = blames(result, device);
    return identity;
  });
  return fields;
}

std::string reportAsJson(const Report& report, const Analysis& analysis) {
  auto figures = keyFiguresIn(analysis);
  const auto listOf = [](const auto& items) {
    return arrayOf(items, [](const auto& item) { return toJson(item); });
  };
  return formatJson(
      {{"verdict", nameOf(report.verdict)},
       {"message", report.message},
       {"time", formatTime(report.sources->now)},
       {"summary", summaryAsJson(report.summary)},
       {"notes", report.notes},
       {"rackLabel", report.rackLabel},
       {"campaigns", listOf(report.sources->campaigns)},
       {"findings", listOf(report.findings)},
       {"nodes",
        arrayOf(report.nodes, [&](const NodeSignOff& node) { return toJson(node, figures[&node]); })},
       {"measurements",
        arrayOf(analysis.distributions, [](const Distribution* each) { return toJson(*each); })},
       {"inventory", inventoryAsJson(analysis.inventory)},
       {"skipped", skipsAsJson(report)},
       {"transports", transportsAsJson(report)},
       {"pairs", listOf(analysis.matrices)},
       {"hpl", listOf(analysis.hpl)}});
}

}  // namespace burnin::cli
