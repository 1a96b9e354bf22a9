#include "cli/report/tables.hpp"

#include <algorithm>
#include <utility>

#include "cli/output/hpl_cells.hpp"
#include "cli/output/limits.hpp"
#include "cli/report/facts.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostNamesInCell = 4;

std::string testsOf(const Campaign& campaign) {
  if (!campaign.spec) return campaign.specError;
  std::vector<std::string> tests;
  const Test* last = nullptr;
  for (const auto& step : campaign.spec->steps) {
    if (std::exchange(last, step.test.get()) == step.test.get()) continue;
    tests.push_back(last->name + (last->iterations > 1 ? fmt::format(" ×{}", last->iterations) : ""));
  }
  const auto& [count, duration] = campaign.spec->repeat;
  const auto laps = count > 1 ? fmt::format("; all of them {} times", count) : "";
  return joined(tests, ", ") + (duration ? "; repeated for " + formatDuration(*duration) : laps);
}

bool hasMeasured(const StoredResult& result, const StepTally& run, const std::string& name) {
  return std::ranges::count(run.series, name, &Series::name) > 0 ||
         std::ranges::any_of(result.figures, [&](const Figure& figure) {
           return figure.name == name && figure.test == run.test && figure.groupSize == run.groupSize;
         });
}

std::string releaseInWords(const std::string& reason) {
  if (reason == "ByPerson") return "a person ended the quarantine";
  if (reason == "Retested") return "it passed a retest";
  if (reason == reasons::kTestSuspect) return "the test was suspect, not the node";
  return reason == reasons::kLimitMended ? "the limit that it failed was changed" : reason;
}

void forEachRun(const Report& report, const auto& visit) {
  for (const auto& node : report.nodes) {
    for (const auto& attempt : node.attempts) {
      for (const auto& run : attempt.result->status.runs) visit(attempt, run);
    }
  }
}

}  // namespace

std::vector<std::string> outliersByNode(const Distribution& distribution) {
  std::map<const NodeSignOff*, int> counts;
  for (const auto& point : distribution.outliers) ++counts[point.node];
  std::vector<std::string> names;
  for (const auto& point : distribution.outliers) {
    const int count = std::exchange(counts[point.node], 0);
    auto figure = formatChange(point.value, distribution.median);
    if (figure.empty()) figure = formatNumber(point.value);
    if (count == 1) names.push_back(fmt::format("{} ({})", point.label(), figure));
    if (count > 1) names.push_back(fmt::format("{} ({} devices, up to {})", point.node->name, count, figure));
  }
  return names;
}

Table campaignTable(const Report& report) {
  Table table{
      .columns = {{"CAMPAIGN"}, {"PHASE"}, {"NODES", true}, {"STARTED"}, {"DURATION", true}, {"TESTS"}}};
  for (const auto& campaign : report.sources->campaigns) {
    const auto& status = campaign.status;
    table.rows.push_back(
        {campaign.meta.name, spanOf(status.phase), std::to_string(status.summary.total),
         status.started ? formatMinute(*status.started) : "",
         status.started && status.completed ? formatLoad(*status.completed - *status.started) : "",
         testsOf(campaign)});
  }
  return table;
}

Table findingTable(const Report& report) {
  Table table{.columns = {{"FAULT"}, {"TEST"}, {"FAILURE DOMAIN"}, {"NODES"}, {"CLEARED BY"}, {"MESSAGE"}}};
  for (const auto& [campaign, finding, clearedBy] : report.findings) {
    const auto more = finding->nodeCount - std::ssize(finding->nodes);
    table.rows.push_back({{finding->cause.reason, clearedBy.empty() ? Style::Bad : Style::Plain},
                          finding->test,
                          finding->domain,
                          joined(finding->nodes, ", ") + (more > 0 ? fmt::format(" and {} more", more) : ""),
                          clearedBy,
                          finding->cause.message});
  }
  return table;
}

Table limitTable(const Report& report) {
  LimitTable limits;
  forEachRun(report, [&](const Attempt& attempt, const StepTally& run) {
    const auto* test = testNamed(*attempt.campaign, run.test);
    if (test == nullptr) return;
    for (const auto& limit : limitsOf(*test, *attempt.result, run.groupSize)) {
      // A kind's own limit on what was never measured has judged nothing.
      if (!limit.required && !hasMeasured(*attempt.result, run, limit.measurement)) continue;
      limits.add(run.test, run.groupSize, limit, modelOf(*attempt.result));
    }
  });
  return limits.table();
}

Table imageTable(const Report& report) {
  std::map<std::string, std::pair<std::set<std::string>, std::set<std::string_view>>> uses;
  forEachRun(report, [&](const Attempt& attempt, const StepTally& run) {
    const auto image = run.parameters->find("image");
    if (image == run.parameters->end()) return;
    auto& [tests, nodes] = uses[image->second];
    tests.insert(run.test);
    nodes.insert(attempt.result->spec.node);
  });
  Table table{.columns = {{"TESTS"}, {"NODES", true}, {"IMAGE"}}};
  for (const auto& [image, use] : uses)
    table.rows.push_back({joined(use.first, ", "), std::to_string(use.second.size()), image});
  return table;
}

Table releaseTable(const Report& report) {
  Table table{.columns = {{"NODE"}, {"RELEASED"}, {"REASON GIVEN"}}};
  for (const auto& node : report.nodes) {
    for (const auto& [time, reason] : node.releases)
      table.rows.push_back({node.name, formatMinute(time), reason});
  }
  return table;
}

Table laterTable(const Report& report) {
  Table table{.columns = {{"NODE"}, {"WHEN"}, {"CAMPAIGN"}, {"REASON"}, {"MESSAGE"}}};
  for (const auto& node : report.nodes) {
    for (const auto& [time, event, reason, campaign, message] : node.laterFailures)
      table.rows.push_back({node.name, formatMinute(time), campaign, {reason, Style::Bad}, message});
  }
  return table;
}

Table warningTable(const Report& report) {
  std::map<std::string, std::pair<std::vector<std::string>, std::string>> byReason;
  for (const auto& node : report.nodes) {
    for (const auto& attempt : node.attempts) {
      for (const auto& [reason, message] : attempt.result->status.warnings) {
        // These have tables of their own.
        if (reason == reasons::kTestSkipped || reason == reasons::kOddInventory) continue;
        auto& [nodes, example] = byReason[reason];
        if (nodes.empty()) example = message;
        if (nodes.empty() || nodes.back() != node.name) nodes.push_back(node.name);
      }
    }
  }
  Table table{.columns = {{"WARNING"}, {"NODES"}, {"MESSAGE OF THE FIRST NODE"}}};
  for (const auto& [reason, entry] : byReason)
    table.rows.push_back({{reason, Style::Doubtful}, listed(entry.first, kMostNamesInCell), entry.second});
  return table;
}

Table hplTable(const Analysis& analysis) {
  Table table{.columns = {{"TEST"},
                          {"MODEL"},
                          {"NODES PER JOB", true},
                          {"N", true},
                          {"NB", true},
                          {"PxQ"},
                          {"JOBS", true},
                          {"SLOW", true},
                          {"FAILED", true},
                          {"INCOMPLETE", true},
                          {"BEST", true},
                          {"WORST", true},
                          {"SPREAD", true},
                          {"SUSPECT NODES"}}};
  for (const auto& [test, model, groupSize, limit, jobs, suspects] : analysis.hpl) {
    const auto& problem = jobs.example.problem;
    table.rows.push_back({jobs.example.mxp ? fmt::format("{} (MxP {})", test, jobs.example.precision) : test,
                          model, std::to_string(groupSize), sizeCell(problem.n), sizeCell(problem.nb),
                          sizeCell(problem.p) + "x" + sizeCell(problem.q), std::to_string(jobs.total),
                          countCell(jobs.slow, Style::Doubtful), countCell(jobs.failed, Style::Bad),
                          countCell(jobs.incomplete, Style::Doubtful), speedCell(jobs.bestGflops),
                          speedCell(jobs.worstGflops), rangeCell(jobs.rangePercent()), listed(suspects, 2)});
  }
  return table;
}

Table deviceTable(const Attempt& attempt, bool all) {
  Table table{.columns = {{"DEVICE"}, {"MODEL"}, {"SERIAL"}, {"UUID"}, {"PCI ADDRESS"}}};
  for (const auto& device : gpusOf(*attempt.result)) {
    const bool isBlamed = blames(*attempt.result, device);
    if (!all && !isBlamed) continue;
    table.rows.push_back(
        {{device.name + (isBlamed && all ? " (at fault)" : ""), isBlamed ? Style::Bad : Style::Plain},
         device.model,
         {device.serial, isBlamed ? Style::Heading : Style::Plain},
         device.uuid,
         device.pciAddress});
  }
  return table;
}

Table counterTable(const Attempt& attempt) {
  Table table{.columns = {{"DEVICE"}, {"COUNTER"}, {"GREW BY", true}, {"DURING"}}};
  for (const auto& [test, groupSize, name, device, value] : countersOf(*attempt.result)) {
    if (value != 0)
      table.rows.push_back(
          {std::string{device}, std::string{name}, formatNumber(value), stepInWords(test, groupSize)});
  }
  return table;
}

Table historyTable(const Sources& sources, const Attempt& attempt) {
  Table table{.columns = {{"WHEN"}, {"EVENT"}, {"REASON"}, {"CAMPAIGN"}}};
  const auto* record = findByName(sources.records, attempt.result->spec.node);
  if (record == nullptr || record->nodeUid != attempt.result->spec.nodeUid) return table;
  for (const auto& [time, event, reason, campaign, message] : record->history)
    table.rows.push_back(
        {formatMinute(time), event, event == "Released" ? releaseInWords(reason) : reason, campaign});
  return table;
}

Table comparisonTable(const std::vector<Comparison>& comparisons) {
  Table table{.columns = {{"TEST"},
                          {"MEASUREMENT"},
                          {"DEVICE"},
                          {"VALUE", true},
                          {"MEDIAN", true},
                          {"DIFFERENCE", true},
                          {"COMPARED WITH"}}};
  for (const auto& comparison : comparisons) {
    const auto& [figure, usual, others, ofSiblings, standsOut] = comparison;
    const auto style = standsOut ? Style::Doubtful : Style::Plain;

    table.rows.push_back({stepInWords(figure.test, figure.groupSize),
                          std::string{figure.name},
                          std::string{figure.device},
                          {formatFigure(figure.name, figure.value), style},
                          formatFigure(figure.name, usual),
                          {formatChange(figure.value, usual), style},
                          comparison.othersInWords()});
  }
  return table;
}

}  // namespace burnin::cli
