#include <utility>

#include "cli/output/parts.hpp"
#include "cli/report/facts.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/html/sections.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

Markup findingsOf(const StoredResult& result, size_t most) {
  Markup list;
  for (size_t i = 0; i < std::min(most, result.findings.size()); ++i) {
    const auto& [finding, test, groupSize] = result.findings[i];
    auto details = finding.details;
    for (const auto* shownElsewhere : {"replay", "uuid", "serial", "pciAddress"})
      details.erase(shownElsewhere);
    const bool warns = finding.severity == Severity::Warn;
    list.add(R"(<p><span class="{}">{}{}</span>{}, in {}: {}</p>{})", warns ? "doubtful" : "bad",
             warns ? "Warning: " : "", finding.reason, finding.device.empty() ? "" : " on " + finding.device,
             test, finding.message, termsOf(details));
  }
  const auto more = static_cast<size_t>(result.omittedFindings) + result.findings.size() -
                    std::min(most, result.findings.size());
  if (more > 0) list.add(R"(<p class="soft">{} more not shown.</p>)", more);
  return list;
}

Markup trialsOf(const ResultStatus& status) {
  constexpr std::array kOutcomes{"passed", "gave a wrong answer", "did not finish", "was slow",
                                 "was a little slow"};
  if (!status.inquiry) return {};
  Table table{.columns = {{"PAIRED WITH"}, {"RESULT OF THE PAIR"}, {"THE OTHER NODE"}}};
  for (const auto& trial : status.inquiry->trials) {
    table.rows.push_back({trial.partner, kOutcomes.at(static_cast<size_t>(trial.symptom)),
                          trial.partnerProven ? "passed with other nodes" : "is not known to be good"});
  }
  return tableOf(table);
}

/// All that is known of one failure. `inFull` leaves nothing out.
Markup evidenceOf(const Report& report, const Analysis& analysis, const NodeSignOff& node,
                  const Attempt& attempt, bool inFull) {
  const auto& result = *attempt.result;
  auto comparisons = analysis.compare(node, attempt, false);
  if (!inFull && comparisons.size() > kMostRows) comparisons.resize(kMostRows);
  auto parts = titled(4, inFull ? "GPUs" : "At fault", tableOf(deviceTable(attempt, inFull)));
  parts += titled(4, "Findings", findingsOf(result, inFull ? result.findings.size() : kMostNamed));
  parts += titled(4, "Runs in pairs, to find the faulty node", trialsOf(result.status));
  parts += titled(4, "Error counters that grew", tableOf(counterTable(attempt)));
  parts += titled(4, "Compared with other nodes", tableOf(comparisonTable(comparisons)));
  Markup differences;
  for (const auto& difference : result.status.differences) differences.add("<p>{}</p>", difference.message);
  parts += titled(4, "How its inventory differs", differences);
  parts += titled(4, "To reproduce it", preformatted(replayCommandsOf(attempt)));
  parts += titled(4, "End of the log", preformatted(logLinesOf(result)));
  if (attempt.ended(Verdict::Failed))
    parts += titled(4, "Versions", termsOf(versionsOf(*report.sources, attempt)));
  if (inFull) parts += titled(4, "Inventory", tableOf(partsTable(*result.status.inventory), "dense"));
  if (inFull) parts += titled(4, "History of the node", tableOf(historyTable(*report.sources, attempt)));
  return parts;
}

std::string placeOf(const NodeSignOff& node, const Attempt& attempt) {
  std::vector<std::string> parts{"Campaign " + attempt.name()};
  if (!node.rack.empty()) parts.push_back("rack " + node.rack);
  if (!node.model.empty()) parts.push_back(node.model);
  if (!attempt.ofThisMachine) parts.emplace_back("an earlier machine of this name");
  return joined(parts, " · ");
}

}  // namespace

/// Every failure, and of doubts with one reason the first few: a whole fleet can share one.
ShownEvidence::ShownEvidence(const Report& report) {
  std::map<std::string, size_t> alike;
  for (const auto& node : report.nodes) {
    for (const auto& attempt : node.attempts) {
      const auto& result = *attempt.result;
      const bool hasAny = !result.log.empty() || !result.findings.empty();
      const bool isDoubt =
          attempt.ended(Verdict::Inconclusive) && node.verdict == Verdict::Inconclusive && hasAny;
      if (!attempt.ended(Verdict::Failed) && (!isDoubt || ++alike[attempt.cause().reason] > kMostAlike))
        continue;
      shown_.emplace_back(&node, &attempt);
      withEvidence_.insert(&node);
    }
  }
  std::ranges::stable_sort(shown_, {}, [](const auto& entry) {
    return entry.first->verdict == Verdict::Passed ? Verdict::Untested : entry.first->verdict;
  });
}

std::string ShownEvidence::targetOf(const NodeSignOff& node) const {
  return (withEvidence_.contains(&node) ? "#evidence-" : "#node-") + node.name;
}

Markup ShownEvidence::cards(const Report& report, const Analysis& analysis) const {
  Markup cards;
  const NodeSignOff* last = nullptr;
  for (const auto& [node, attempt] : shown_) {
    const auto cause = attempt->cause();
    auto remarks = attempt->result->status.drill ? markup("<p><b>{}</b></p>", kDrillNote) : Markup{};
    if (!attempt->clearedBy.empty())
      remarks.add(R"(<p class="good">Cleared: it passed in campaign {}.</p>)", attempt->clearedBy);
    const auto id = std::exchange(last, node) == node ? Markup{} : markup(R"( id="evidence-{}")", node->name);
    cards.add(
        "<article{}><h3>{} {} <span class=\"tag {}\">{}</span></h3><p "
        "class=\"soft\">{}</p><p>{}</p>{}{}</article>\n",
        id, node->name, tagOf(attempt->verdict()), nameOf(attempt->verdict()), cause.reason,
        placeOf(*node, *attempt), cause.message, remarks,
        evidenceOf(report, analysis, *node, *attempt, false));
  }
  return cards;
}

std::string evidenceAsHtml(const Report& report, const Analysis& analysis, const NodeSignOff& node,
                           const Attempt& attempt) {
  const auto cause = attempt.cause();
  auto remarks = attempt.result->status.drill ? markup("<p><b>{}</b></p>", kDrillNote) : Markup{};
  for (const auto& note : report.sources->notes) remarks.add("<p>Note: {}.</p>", note);
  return documentOf(
      "Evidence: " + node.name,
      markup(R"(<header><div class="eyebrow">Burn-in evidence</div><h1>{0}</h1><p class="soft">{1} · {2}</p>
<div class="verdict {3}"><b>{3}</b><span>{4}</span><p>{5}</p>{6}</div></header>{7}<footer>Written by burnin {8} on {9}.</footer>)",
             node.name, placeOf(node, attempt), formatMinute(attempt.campaign->began()),
             nameOf(attempt.verdict()), cause.reason, cause.message, remarks,
             evidenceOf(report, analysis, node, attempt, true), kVersion, formatMinute(report.sources->now)));
}

}  // namespace burnin::cli
