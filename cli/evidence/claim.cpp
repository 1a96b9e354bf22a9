#include "cli/evidence/claim.hpp"

#include "cli/embedded.hpp"
#include "cli/output/csv.hpp"
#include "cli/output/json.hpp"
#include "cli/output/parts.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

std::string asText(const std::vector<std::string>& lines) {
  std::string text;
  for (const auto& line : lines) text.append(printable(line)).push_back('\n');
  return text;
}

std::vector<std::string> plainLinesOf(const Table& table) {
  std::vector<std::string> lines;
  if (table.rows.empty()) return lines;
  for (const auto& spans : linesOf(table)) {
    auto& line = lines.emplace_back();
    for (const auto& span : spans) line += span.text();
    line.erase(line.find_last_not_of(' ') + 1);
  }
  return lines;
}

std::vector<std::string> findingLinesOf(const StoredResult& result) {
  std::vector<std::string> lines;
  for (const auto& [finding, test, groupSize] : result.findings) {
    lines.push_back(fmt::format("{}{}{}, in {}: {}", finding.severity == Severity::Warn ? "Warning: " : "",
                                finding.reason, finding.device.empty() ? "" : " on " + finding.device, test,
                                finding.message));
    for (const auto& [name, value] : finding.details) {
      if (name != "replay") lines.push_back(fmt::format("  {}: {}", name, value));
    }
  }
  return lines;
}

std::string summaryOf(const ReturnClaim& claim) {
  const auto& [report, analysis, node, attempt] = claim;
  const auto cause = attempt.cause();
  std::vector<std::string> lines{
      fmt::format("Node {} {}: {}", node.name, nameOf(attempt.verdict()), cause.reason), cause.message,
      fmt::format("Campaign {}, {}", attempt.name(), formatMinute(attempt.campaign->began()))};
  if (attempt.result->status.drill) lines.emplace_back(kDrillNote);
  const auto section = [&](const char* title, const std::vector<std::string>& content) {
    if (!content.empty()) lines.insert(lines.end(), {"", title});
    for (const auto& line : content) lines.push_back("  " + line);
  };
  std::vector<std::string> versions;
  for (const auto& [name, version] : versionsOf(*report.sources, attempt))
    versions.push_back(fmt::format("{}: {}", name, version));
  section("Notes", report.sources->notes);
  section("GPUs", plainLinesOf(deviceTable(attempt, true)));
  section("Findings", findingLinesOf(*attempt.result));
  section("Error counters that grew", plainLinesOf(counterTable(attempt)));
  section("Compared with other nodes", plainLinesOf(comparisonTable(analysis.compare(node, attempt, false))));
  section("How its inventory differs", analysis.inventory.sentencesOn(node));
  section("To reproduce it", replayCommandsOf(attempt));
  section("Versions", versions);
  section("Inventory", plainLinesOf(partsTable(*attempt.result->status.inventory)));
  section("History of the node", plainLinesOf(historyTable(*report.sources, attempt)));
  lines.insert(lines.end(),
               {"", fmt::format("Written by burnin {} on {}.", kVersion, formatMinute(report.sources->now))});
  return asText(lines);
}

std::string countersAsCsv(const StoredResult& result) {
  Csv csv;
  csv.texts({"test", "groupSize", "device", "counter", "grewBy"}).endRow();
  for (const auto& [test, groupSize, name, device, value] : countersOf(result))
    csv.text(test).number(groupSize).texts({device, name}).number(value).endRow();
  return csv.bytes();
}

std::string partsAsCsv(const Inventory& own, const FleetInventory& fleet, const NodeSignOff& node) {
  std::map<std::string, std::string> usual;
  for (const auto& type : fleet.types) {
    if (std::ranges::count(type.nodes, &node) == 0 || type.nodes.size() == 1) continue;
    for (auto& [what, value] : normInWords(type)) usual[what] = std::move(value);
  }
  Csv csv;
  csv.texts({"kind", "parts", "attribute", "value", "usual"}).endRow();
  for (const auto& [kind, names, values] : own) {
    for (const auto& [name, value] : values) {
      const auto attribute = attributeOf(kind, name);
      csv.texts({kind, joined(names, " "), name, valueInWords(attribute, value),
                 usual[fmt::format("{} {}", kind, attribute.words)]})
          .endRow();
    }
  }
  return csv.bytes();
}

std::string peersAsCsv(const std::vector<Comparison>& comparisons) {
  Csv csv;
  csv.texts({"test", "groupSize", "device", "measurement", "unit", "value", "usual", "medianOf",
             "comparedWith", "standsOut"})
      .endRow();
  for (const auto& [figure, usual, others, ofSiblings, standsOut] : comparisons) {
    csv.text(figure.test)
        .number(figure.groupSize)
        .texts({figure.device, figure.name, unitOf(figure.name)})
        .number(figure.value)
        .number(usual);
    csv.number(static_cast<double>(others))
        .texts({ofSiblings ? "siblings" : "peers", standsOut ? "true" : "false"})
        .endRow();
  }
  return csv.bytes();
}

}  // namespace

std::map<std::string, std::string> filesOf(const ReturnClaim& claim) {
  const auto& [report, analysis, node, attempt] = claim;
  auto fields = resultAsJson(attempt, true);
  fields.update({{"node", node.name},
                 {"model", node.model},
                 {"differences", analysis.inventory.sentencesOn(node)},
                 {"versions", versionsOf(*report.sources, attempt)},
                 {"startTime", formatTime(attempt.campaign->began())},
                 {"notes", report.sources->notes}});
  return {{"summary.txt", summaryOf(claim)},
          {"evidence.html", evidenceAsHtml(report, analysis, node, attempt)},
          {"evidence.json", formatJson(fields)},
          {"counters.csv", countersAsCsv(*attempt.result)},
          {"peers.csv", peersAsCsv(analysis.compare(node, attempt, true))},
          {"inventory.csv", partsAsCsv(*attempt.result->status.inventory, analysis.inventory, node)},
          {"log.txt", asText(logLinesOf(*attempt.result))},
          {"replay.txt", asText(replayCommandsOf(attempt))}};
}

}  // namespace burnin::cli
