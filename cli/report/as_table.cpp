#include <fmt/core.h>

#include <algorithm>

#include "cli/output/hpl_cells.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostNodesInFull = 32;
constexpr size_t kMostOutliers = 2;

/// With a blank line after it; nothing if it has no rows.
void printBlock(const Console& console, const Table& table, const std::string& title = "") {
  if (table.rows.empty()) return;
  if (!title.empty()) console.print({title});
  printTable(console, table);
  console.print();
}

Table keyTable(const Analysis& analysis) {
  Table table{.columns = {{"TEST"},
                          {"MODEL"},
                          {"NODES PER JOB", true},
                          {"MEASUREMENT"},
                          {"UNIT"},
                          {"MIN", true},
                          {"MEDIAN", true},
                          {"MAX", true},
                          {"OUTLIERS"}}};
  for (const auto* each : analysis.distributions) {
    if (!each->isKey) continue;
    table.rows.push_back({each->test,
                          each->model,
                          std::to_string(each->groupSize),
                          std::string{each->name},
                          std::string{unitOf(each->name)},
                          formatNumber(each->lowest()),
                          formatNumber(each->median),
                          formatNumber(each->highest()),
                          {listed(outliersByNode(*each), kMostOutliers), Style::Doubtful}});
  }
  return table;
}

std::string remarkOn(const NodeSignOff& node) {
  auto remarks = node.notes;
  if (node.verdict != Verdict::Passed) remarks.insert(remarks.begin(), node.cause.message);
  if (node.drill) remarks.insert(remarks.begin(), "a drill");
  for (const auto& attempt : node.attempts) {
    if (!attempt.clearedBy.empty())
      remarks.push_back(
          fmt::format("{} in {}, cleared by {}", attempt.cause().reason, attempt.name(), attempt.clearedBy));
  }
  for (const auto* gpu : node.gpus) {
    if (gpu->failedIn == node.name)
      remarks.push_back(fmt::format("{} at fault: {}", gpu->identity.name, gpu->label()));
  }
  if (!node.releases.empty()) remarks.emplace_back("released by a person");
  return joined(remarks, "; ");
}

void printNodes(const Console& console, const Report& report) {
  Table table{
      .columns = {{"NODE"}, {"RACK"}, {"VERDICT"}, {"REASON"}, {"TIME UNDER LOAD", true}, {"REMARKS"}}};
  std::vector<Duration> loads;
  for (const auto& node : report.nodes) {
    const auto remark = remarkOn(node);
    if (remark.empty() && report.nodes.size() > kMostNodesInFull) {
      loads.push_back(node.underLoad);
    } else {
      table.rows.push_back({node.name, node.rack, spanOf(node.verdict),
                            node.verdict == Verdict::Passed ? "" : node.cause.reason,
                            formatLoad(node.underLoad), remark});
    }
  }
  printBlock(console, table);
  if (loads.empty()) return;
  console.print({fmt::format("{}{} passed, each after {} or more under load; -o csv lists them.",
                             table.rows.empty() ? "" : "Another ", counted(std::ssize(loads), "node"),
                             formatLoad(std::ranges::min(loads)))});
}

}  // namespace

// The verdict comes last, so that it is what stays on the screen.
void printReport(const Report& report, const Analysis& analysis) {
  const Console console{stdout};
  printBlock(console, campaignTable(report));
  printBlock(console, imageTable(report), "Images");
  printBlock(console, normTable(analysis.inventory), "Inventory. " + inventoryCaption(analysis.inventory));
  printBlock(console, exceptionTable(analysis.inventory));
  printBlock(console, skipTable(report), "Skipped tests");
  printBlock(console, transportTable(report), kNetworkTitle);
  printBlock(console, limitTable(report), "Limits");
  printBlock(console, keyTable(analysis), "Key measurements");
  printBlock(console, hplTable(analysis), hplCaption());
  printBlock(console, warningTable(report), kWarningsTitle);
  printBlock(console, releaseTable(report), kReleasesTitle);
  printBlock(console, findingTable(report), kSharedFaultsTitle);
  printBlock(console, laterTable(report), kLaterTitle);
  printNodes(console, report);
  printVerdict(report);
}

void printVerdict(const Report& report) {
  const Console console{stdout};
  for (const auto& note : report.notes) console.print({{"note: ", Style::Doubtful}, note});
  console.print({spanOf(report.verdict), ": " + report.message});
}

}  // namespace burnin::cli
