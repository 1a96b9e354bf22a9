#include "cli/output/markup.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

class Junit {
 public:
  void add(const std::string& group, const std::string& name, Verdict verdict, const Cause& cause,
           Duration time = {}, const Markup& details = {}) {
    constexpr std::array kTags{"", "failure", "error", "skipped"};
    ++counts_[verdict];
    ++counts_.total;
    cases_.add(R"(    <testcase classname="{}" name="{}" time="{}")", group, name, time.count() / 1000);
    if (verdict == Verdict::Passed) {
      cases_.add("/>\n");
      return;
    }
    const auto type = verdict == Verdict::Untested ? Markup{} : markup(R"( type="{}")", cause.reason);
    cases_.add(">\n      <{0}{1} message=\"{2}: {3}\">{4}</{0}>\n    </testcase>\n",
               kTags.at(static_cast<size_t>(verdict)), type, cause.reason, cause.message, details);
  }

  bool wouldLookGreen() const { return counts_[Verdict::Failed] + counts_[Verdict::Inconclusive] == 0; }

  std::string document(const Report& report, const Markup& properties) const {
    const auto totals =
        markup(R"(tests="{}" failures="{}" errors="{}" skipped="{}")", counts_.total,
               counts_[Verdict::Failed], counts_[Verdict::Inconclusive], counts_[Verdict::Untested]);
    return markup(
               "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"gpu-burnin\" {0}>\n"
               "  <testsuite name=\"{1}\" {0} timestamp=\"{2}\">\n    <properties>\n{3}    "
               "</properties>\n{4}  </testsuite>\n</testsuites>\n",
               totals, report.title(), formatTime(report.sources->now).substr(0, 19), properties, cases_)
        .text();
  }

 private:
  Summary counts_;
  Markup cases_;
};

Markup propertiesOf(const Report& report, const FleetInventory& inventory) {
  Markup properties;
  const auto add = [&](const char* name, std::string_view value) {
    properties.add("      <property name=\"{}\" value=\"{}\"/>\n", name, value);
  };
  const auto addRows = [&](const char* name, const Table& table) {
    for (const auto& row : table.rows) {
      std::vector<std::string> cells;
      for (const auto& cell : row) {
        if (!cell.text().empty()) cells.push_back(cell.text());
      }
      add(name, joined(cells, "; "));
    }
  };
  add("verdict", nameOf(report.verdict));
  for (const auto& row : imageTable(report).rows) add("image", row.back().text());
  for (const auto& type : inventory.types) {
    add("machine", type.name);
    for (const auto& [what, value] : normInWords(type)) add("usual", fmt::format("{}: {}", what, value));
  }
  for (const auto& row : exceptionTable(inventory).rows) add("difference", row.back().text());
  addRows("skipped", skipTable(report));
  addRows("transport", transportTable(report));
  addRows("laterFailure", laterTable(report));
  return properties;
}

Markup detailsOf(const NodeSignOff& node) {
  Markup details;
  for (const auto& attempt : node.attempts) {
    if (attempt.ended(Verdict::Passed)) continue;
    for (const auto& row : deviceTable(attempt, false).rows)
      details.add("{}: serial {}, {}\n", row[0].text(), row[2].text(), row[3].text());
    for (const auto& stored : attempt.result->findings) {
      details.add("{} {}: {}\n", stored.finding.reason, stored.finding.device, stored.finding.message);
    }
    for (const auto& command : replayCommandsOf(attempt)) details.add("replay: {}\n", command);
    for (const auto& line : logLinesOf(*attempt.result)) details.add("| {}\n", line);
  }
  return details;
}

}  // namespace

std::string reportAsJunit(const Report& report, const Analysis& analysis) {
  Junit junit;
  for (const auto& node : report.nodes) {
    junit.add(node.rack.empty() ? "nodes" : "nodes." + node.rack, node.name, node.verdict, node.cause,
              node.underLoad, detailsOf(node));
  }
  for (const auto& [campaign, finding, clearedBy] : report.findings) {
    junit.add("findings", finding->test + ": " + joined(finding->nodes, ", "),
              clearedBy.empty() ? Verdict::Failed : Verdict::Passed, finding->cause);
  }
  // CI systems pass over what is skipped.
  if (report.verdict != Verdict::Passed && junit.wouldLookGreen())
    junit.add(
        "campaigns", report.title(), Verdict::Inconclusive,
        {"Incomplete", report.message + (report.notes.empty() ? "" : "; " + joined(report.notes, "; "))});
  return junit.document(report, propertiesOf(report, analysis.inventory));
}

}  // namespace burnin::cli
