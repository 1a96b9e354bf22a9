#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "cli/output/parts.hpp"
#include "cli/run/device_tables.hpp"
#include "cli/run/progress.hpp"
#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMainMeasurements = 3;
constexpr size_t kLogLines = 10;

/// Speeds say most, then other quantities, then counts. Time has a column of its own.
std::string mainMeasurements(const ResultDocument& document) {
  std::multimap<int, std::string> ranked;
  for (const auto& [name, value] : document.measurements) {
    const auto unit = unitOf(name);
    const int rank = unit == "GFLOPS" ? 0 : 1 + static_cast<int>(unit.empty()) + static_cast<int>(value == 0);
    if (name != "seconds") ranked.emplace(rank, fmt::format("{}={}", name, formatNumber(value)));
  }
  std::string text;
  size_t count = 0;
  for (const auto& [rank, entry] : ranked) {
    if (count++ < kMainMeasurements) text.append(entry).append(" ");
  }
  return text;
}

void printDevices(const Console& console, const Outcome& outcome) {
  std::vector<DeviceReport> devices;
  for (const auto& test : outcome.tests) {
    devices.insert(devices.end(), test.document.devices.begin(), test.document.devices.end());
  }
  printSection(console, identityTable(devices));
  bool marked = false;
  for (const auto& test : outcome.tests)
    marked |= printMeasurements(console, test.name, test.document.devices);
  if (marked) console.print({kMarkLegend});
}

/// How each measurement of the whole machine varied from run to run.
void printRuns(const Console& console, const TestOutcome& test) {
  std::map<std::string, std::vector<double>> byName;
  for (const auto& run : test.runs) {
    if (run.verdict != Verdict::Passed) continue;
    for (const auto& [name, value] : run.measurements) byName[name].push_back(value);
  }
  Table table{
      .columns = {
          {"TEST " + test.name}, {"UNIT"}, {"RUNS", true}, {"MIN", true}, {"MEDIAN", true}, {"MAX", true}}};
  for (const auto& [name, values] : byName) {
    const auto [least, most] = std::ranges::minmax(values);
    if (least == most) continue;
    table.rows.push_back({name, std::string{unitOf(name)}, std::to_string(values.size()), formatNumber(least),
                          formatNumber(medianOf(values)), formatNumber(most)});
  }
  printSection(console, table);
}

void printFinding(const Console& console, const std::string& test, const Finding& finding) {
  console.print();
  console.print(
      {finding.severity == Severity::Warn ? Span{"Warning: ", Style::Doubtful} : Span{"Fault: ", Style::Bad},
       {finding.reason + (finding.device.empty() ? "" : " on " + finding.device), Style::Heading},
       ", in test " + test});
  console.print({"  ", finding.message});
  size_t width = 0;
  for (const auto& [name, value] : finding.details) width = std::max(width, name.size() + 1);
  // The command comes last, where it is easy to copy.
  for (const bool isReplay : {false, true}) {
    for (const auto& [name, value] : finding.details) {
      if ((name == "replay") == isReplay)
        console.print({fmt::format("  {:{}} {}", name + ":", width, value)});
    }
  }
}

/// With no verdict on the hardware, the log is the only clue.
void printDoubt(const Console& console, const TestOutcome& test) {
  console.print();
  console.print({{"Inconclusive: ", Style::Doubtful},
                 {test.document.reason, Style::Heading},
                 ", in test " + test.name});
  console.print({"  ", test.document.message});
  std::vector<std::string> lines;
  std::istringstream log(test.document.log);
  for (std::string line; std::getline(log, line);) lines.push_back(withoutColours(line));
  for (size_t i = lines.size() - std::min(lines.size(), kLogLines); i < lines.size(); ++i) {
    console.print({"  | ", lines[i]});
  }
}

std::string reasonCell(const ResultDocument& document) {
  if (document.reason == reasons::kTestSkipped) return document.message;
  return document.reason == reasons::kPassed ? "" : document.reason;
}

void printTests(const Console& console, const Outcome& outcome) {
  Table table{
      .columns = {{"TEST"}, {"VERDICT"}, {"REASON"}, {"RUNS", true}, {"TIME", true}, {"MEASUREMENTS"}}};
  const bool countsRuns =
      std::ranges::any_of(outcome.tests, [](const TestOutcome& test) { return test.runs.size() > 1; });
  for (const auto& [name, document, time, runs] : outcome.tests) {
    table.rows.push_back(
        {name, document.reason == reasons::kTestSkipped ? Span{"Skipped"} : spanOf(document.verdict),
         reasonCell(document), countsRuns ? std::to_string(runs.size()) : "",
         time ? formatElapsed(*time) : "", mainMeasurements(document)});
  }
  for (const auto& step : outcome.leftOut)
    table.rows.push_back({step.describe(), "Left out", "", "", "", ""});
  console.print();
  printTable(console, table);
}

}  // namespace

// The summary comes last, so that it is what stays on the screen.
void printOutcome(const Outcome& outcome) {
  const Console console{stdout};
  printSection(console, partsTable(outcome.inventory));
  printDevices(console, outcome);
  for (const auto& test : outcome.tests) printRuns(console, test);
  for (const auto& test : outcome.tests) {
    for (const auto& finding : test.document.findings) printFinding(console, test.name, finding);
    if (test.document.verdict == Verdict::Inconclusive) printDoubt(console, test);
  }
  printTests(console, outcome);
  console.print();
  const bool passed = outcome.verdict == Verdict::Passed;
  console.print({outcome.node + ": ", spanOf(outcome.verdict),
                 passed ? "" : fmt::format(" ({}): {}", outcome.cause.reason, outcome.cause.message),
                 passed && !outcome.leftOut.empty() ? " the single-node tests" : ""});
  if (!outcome.hint.empty()) console.print({"hint: ", outcome.hint});
}

}  // namespace burnin::cli
