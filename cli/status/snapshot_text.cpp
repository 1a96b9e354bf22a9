#include <algorithm>

#include "cli/output/figures.hpp"
#include "cli/output/words.hpp"
#include "cli/status/snapshot.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kBarWidth = 30;
/// Failures always have a row each.
constexpr size_t kMostDoubtsAlike = 3;

Line headlineOf(const CampaignState& state, Time now, bool withTimes) {
  const auto& status = state.campaign.status;
  Line line{{state.campaign.meta.name, Style::Heading}, "  ", spanOf(status.phase)};
  if (!withTimes) return line;
  if (!status.started) {
    line.emplace_back(fmt::format(" for {}; 'burnin doctor' tells whether the operator runs",
                                  formatLoad(std::max(now - state.campaign.meta.created, Duration{}))));
  } else if (status.completed) {
    line.emplace_back(fmt::format(" after {}, on {}", formatLoad(*status.completed - *status.started),
                                  formatMinute(*status.completed)));
  } else {
    const auto filled = static_cast<size_t>(state.estimate.done * kBarWidth);
    line.emplace_back(fmt::format("  [{}{}] {}% after {}", std::string(filled, '#'),
                                  std::string(kBarWidth - filled, '.'), percentOf(state.estimate),
                                  formatLoad(std::max(now - *status.started, Duration{}))));
    if (state.estimate.left)
      line.emplace_back(fmt::format(", about {} left", formatLoad(*state.estimate.left)));
  }
  return line;
}

Line countsOf(const Summary& summary) {
  constexpr std::array kWords{"passed", "failed", "inconclusive", "untested"};
  Line line{"  " + counted(summary.total, "node")};
  int open = summary.total;
  const auto add = [&](int count, const char* word, Style style) {
    if (count > 0)
      line.insert(line.end(), {line.size() == 1 ? ": " : ", ", {fmt::format("{} {}", count, word), style}});
    open -= count;
  };
  for (const auto verdict : kVerdicts)
    add(summary[verdict], kWords.at(static_cast<size_t>(verdict)), styleOf(verdict));
  add(open, "to go", Style::Plain);
  return line;
}

Table activityTable(const CampaignState& state) {
  Table table{.columns = {{"ACTIVITY"}, {"NODES"}, {"MESSAGE"}}};
  for (const auto& [what, activity] : state.activities)
    table.rows.push_back({what, listed(activity.nodes, 4), activity.message});
  return table;
}

/// The first of `alike` speaks for all.
std::vector<Span> badNodeRow(const Snapshot& snapshot, const std::vector<const Result*>& alike) {
  std::vector<std::string> nodes;
  nodes.reserve(alike.size());
  for (const auto* result : alike) nodes.push_back(result->spec.node);
  const auto& status = alike.front()->status;
  const auto* tainted = isTainted(snapshot, nodes.front()) ? "yes" : "no";
  return {listed(nodes, kMostDoubtsAlike), spanOf(*status.verdict),
          status.cause.reason + (status.drill ? " (drill)" : ""),
          status.verdict == Verdict::Failed ? tainted : "", status.cause.message};
}

Table badNodeTable(const Snapshot& snapshot, const StoredCampaign& campaign) {
  std::map<std::pair<Verdict, std::string_view>, std::vector<const Result*>> alike;
  for (const auto& result : campaign.results) {
    const auto verdict = result.status.verdict.value_or(Verdict::Passed);
    if (verdict != Verdict::Passed) alike[{verdict, result.status.cause.reason}].push_back(&result);
  }
  Table table{.columns = {{"NODE"}, {"VERDICT"}, {"REASON"}, {"TAINTED"}, {"MESSAGE"}}};
  for (const auto& [key, results] : alike) {
    if (key.first != Verdict::Failed && results.size() > kMostDoubtsAlike) {
      table.rows.push_back(badNodeRow(snapshot, results));
    } else {
      for (const auto* result : results) table.rows.push_back(badNodeRow(snapshot, {result}));
    }
  }
  for (const auto& finding : campaign.status.findings) {
    table.rows.push_back({finding.domain.empty() ? listed(finding.nodes, kMostDoubtsAlike) : finding.domain,
                          {"Shared fault", Style::Bad},
                          finding.cause.reason,
                          "",
                          finding.cause.message});
  }
  return table;
}

Table otherFailureTable(const Snapshot& snapshot) {
  Table table{.columns = {{"OTHER FAILED NODES"}, {"REASON"}, {"TAINTED"}, {"MESSAGE"}}};
  for (const auto* node : snapshot.failedNodes()) {
    const auto& name = node->meta.name;
    const auto showsIt = [&](const CampaignState& state) {
      const auto* result = state.campaign.resultOf(name);
      return result != nullptr && result->status.verdict == Verdict::Failed;
    };
    if (std::ranges::any_of(snapshot.campaigns, showsIt)) continue;
    const auto cause = standingCauseOf(*node);
    table.rows.push_back(
        {name, {cause.reason, Style::Bad}, isTainted(snapshot, name) ? "yes" : "no", cause.message});
  }
  return table;
}

void addTable(std::vector<Line>& lines, const Table& table, const char* indent) {
  if (table.rows.empty()) return;
  lines.emplace_back();
  for (auto& line : linesOf(table)) {
    line.insert(line.begin(), indent);
    lines.push_back(std::move(line));
  }
}

}  // namespace

std::vector<Line> snapshotAsLines(const Snapshot& snapshot, bool withTimes) {
  std::vector<Line> lines;
  if (snapshot.campaigns.empty()) lines.push_back({"There are no campaigns."});
  for (const auto& state : snapshot.campaigns) {
    if (!lines.empty()) lines.emplace_back();
    lines.push_back(headlineOf(state, snapshot.now, withTimes));
    if (state.campaign.status.started) lines.push_back(countsOf(tallyOf(state.campaign)));
    for (const auto& [reason, message] : alertsOf(state.campaign))
      lines.push_back({"  ", {reason, Style::Doubtful}, ": " + message});
    addTable(lines, activityTable(state), "  ");
    addTable(lines, badNodeTable(snapshot, state.campaign), "  ");
  }
  addTable(lines, otherFailureTable(snapshot), "");
  for (const auto& hold : snapshot.leftHolds)
    lines.insert(lines.end(),
                 {Line{}, Line{{"Held: ", Style::Doubtful}, hold.problem()}, Line{"  " + hold.wayOut()}});
  return lines;
}

}  // namespace burnin::cli
