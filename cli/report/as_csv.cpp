#include "cli/output/csv.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/tables.hpp"
#include "core/api/statistics.hpp"

namespace burnin::cli {
namespace {

std::string serialsOf(const NodeSignOff& node, const auto& isWanted) {
  std::vector<std::string> serials;
  for (const auto* gpu : node.gpus) {
    if (isWanted(*gpu)) serials.push_back(gpu->label());
  }
  return joined(serials, " ");
}

std::string eachInWords(const auto& items) {
  std::vector<std::string> words;
  words.reserve(items.size());
  for (const auto& item : items) words.push_back(inWords(item));
  return joined(words, "; ");
}

/// Only the first node of each type has them.
std::string usualPartsAt(const NodeSignOff& node, const FleetInventory& inventory) {
  std::vector<std::string> words;
  for (const auto& type : inventory.types) {
    if (type.nodes.front() != &node) continue;
    for (const auto& [what, value] : normInWords(type)) words.push_back(fmt::format("{}: {}", what, value));
  }
  return joined(words, "; ");
}

}  // namespace

std::string reportAsCsv(const Report& report, const Analysis& analysis) {
  Csv csv;
  csv.texts({"node", "rack", "model", "verdict", "reason", "message", "drill", "hoursUnderLoad", "campaigns",
             "serials", "failedSerials", "removedSerials", "images", "releases", "usualParts", "differences",
             "skipped", "transports", "quarantinedFor"});
  std::vector<std::map<const NodeSignOff*, double>> columns;
  for (const auto* distribution : analysis.distributions) {
    if (!distribution->isKey) continue;
    csv.text(fmt::format("{} ({})", distribution->name, distribution->step()));
    columns.push_back(distribution->byNode());
  }
  csv.endRow();
  for (const auto& node : report.nodes) {
    std::vector<std::string> campaigns;
    std::vector<std::string> releases;
    campaigns.reserve(node.attempts.size());
    releases.reserve(node.releases.size());
    for (const auto& attempt : node.attempts) campaigns.push_back(attempt.name());
    for (const auto& [time, reason] : node.releases) releases.push_back(formatTime(time) + " " + reason);
    const auto isThere = [&](const Gpu& gpu) { return gpu.isNowIn(node.name); };
    csv.texts({node.name, node.rack, node.model, nameOf(node.verdict), node.cause.reason, node.cause.message,
               node.drill ? "true" : "false"})
        .number(significant(hoursOf(node.underLoad)))
        .texts({joined(campaigns, " "), serialsOf(node, isThere),
                serialsOf(node, [&](const Gpu& gpu) { return gpu.failedIn == node.name; }),
                serialsOf(node, [&](const Gpu& gpu) { return !isThere(gpu); }), joined(imagesOf(node), " "),
                joined(releases, "; "), usualPartsAt(node, analysis.inventory),
                joined(analysis.inventory.sentencesOn(node), ". "), eachInWords(skipsOf(node)),
                eachInWords(transportsOf(node)), node.quarantinedFor});
    for (const auto& column : columns) {
      const auto found = column.find(&node);
      csv.number(found == column.end() ? std::nullopt : std::optional{found->second});
    }
    csv.endRow();
  }
  return csv.bytes();
}

}  // namespace burnin::cli
