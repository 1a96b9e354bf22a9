#include "cli/report/formats.hpp"
#include "cli/report/html/sections.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostTiles = 48;
constexpr size_t kLongestNarrowRack = 64;

bool needsAttention(const NodeSignOff& node) {
  return node.verdict != Verdict::Passed || !node.notes.empty();
}

std::string glyphOf(const NodeSignOff& node) {
  constexpr std::array kGlyphs{"", "×", "?", "–"};
  return node.wasRepaired() ? "R" : kGlyphs.at(static_cast<size_t>(node.verdict));
}

Markup attentionRow(const std::vector<const NodeSignOff*>& nodes, const ShownEvidence& evidence) {
  const auto& first = *nodes.front();
  Markup names;
  for (size_t i = 0; i < std::min(nodes.size(), kMostNamed); ++i)
    names.add(R"({}<a href="{}">{}</a>)", i > 0 ? ", " : "", evidence.targetOf(*nodes[i]), nodes[i]->name);
  if (nodes.size() > kMostNamed) names.add(" and {} more", withCommas(nodes.size() - kMostNamed));
  auto remarks = first.notes;
  if (first.verdict != Verdict::Passed) remarks.insert(remarks.begin(), first.cause.message);
  if (!first.releases.empty()) remarks.emplace_back("released by a person");
  Markup serials;
  for (const auto* gpu : first.gpus) {
    if (gpu->failedIn == first.name)
      serials.add(R"(<div class="soft">at fault: {}, <code>{}</code></div>)", gpu->identity.name,
                  gpu->label());
  }
  return markup(
      R"(<tr><td class="{}"><b>{}</b></td><td>{}</td><td class="short">{}{}</td><td class="wide">{}{}{}</td></tr>)",
      nodes.size() == 1 ? "short" : "", names, tagOf(first.verdict),
      first.verdict == Verdict::Passed ? "" : first.cause.reason, first.drill ? " (drill)" : "",
      nodes.size() > 1 ? "For example, on " + first.name + ": " : "", joined(remarks, "; "), serials);
}

Markup rackOf(const Report& report, const ShownEvidence& evidence,
              const std::vector<const NodeSignOff*>& nodes, bool asTiles) {
  Markup cells;
  Markup names;
  size_t failed = 0;
  for (const auto* node : nodes) {
    const auto verdict = nameOf(node->verdict);
    const auto* repaired = node->wasRepaired() ? " after a retest" : "";
    if (asTiles) {
      cells.add(R"(<a class="tile {0}" href="{1}"><b>{2}</b>{0}{3}</a>)", verdict, evidence.targetOf(*node),
                node->name, repaired);
      continue;
    }
    cells.add(R"(<a class="cell {0}{1}" href="{2}" title="{3}: {0}{4}">{5}</a>)", verdict,
              node->wasRepaired() ? " repaired" : "", evidence.targetOf(*node), node->name, repaired,
              glyphOf(*node));
    if (node->verdict == Verdict::Failed && failed++ < kMostAlike)
      names.add(R"(<a class="Failed" href="{}">{}</a>)", evidence.targetOf(*node), node->name);
  }
  if (failed > kMostAlike) names.add(R"(<span class="bad">and {} more</span>)", failed - kMostAlike);
  const auto& rack = nodes.front()->rack;
  const auto title =
      report.rackLabel.empty() ? Markup{} : markup("<b>{}</b>", rack.empty() ? "no rack" : rack);
  return markup("<div class=\"rack\">{}<div class=\"cells\">{}</div>{}</div>\n", title, cells, names);
}

Markup markedSerialsOf(const NodeSignOff& node) {
  Markup serials;
  for (const auto* gpu : node.gpus) {
    const auto* style = gpu->failedIn == node.name ? "bad" : "";
    if (!gpu->isNowIn(node.name)) {
      serials.add(R"(<s class="{}">{}</s> )", style, gpu->label());
    } else if (gpu->underLoad < node.underLoad) {
      serials.add(R"(<span class="short {}">{} ({})</span> )", style, gpu->label(),
                  formatLoad(gpu->underLoad));
    } else {
      serials += *style == '\0' ? markup("{} ", gpu->label())
                                : markup(R"(<span class="bad">{}</span> )", gpu->label());
    }
  }
  return serials;
}

}  // namespace

/// Each failure has a row. Nodes that share another outcome share one, if they are many.
Markup attention(const Report& report, const ShownEvidence& evidence) {
  std::map<std::pair<Verdict, std::string>, std::vector<const NodeSignOff*>> groups;
  for (const auto& node : report.nodes) {
    if (needsAttention(node))
      groups[{node.verdict == Verdict::Passed ? Verdict::Untested : node.verdict, node.cause.reason}]
          .push_back(&node);
  }
  Markup rows;
  for (const auto& [key, nodes] : groups) {
    if (key.first != Verdict::Failed && nodes.size() > kMostAlike) {
      rows += attentionRow(nodes, evidence);
    } else {
      for (const auto* node : nodes) rows += attentionRow({node}, evidence);
    }
  }
  Markup content;
  if (!rows.empty()) {
    content.add(
        R"(<div class="scroll"><table><thead><tr><th>NODE</th><th>VERDICT</th><th>REASON</th><th>MESSAGE</th></tr></thead>)"
        "<tbody>{}</tbody></table></div>",
        rows);
  }
  content += titled(3, kSharedFaultsTitle, tableOf(findingTable(report)));
  content += titled(3, kLaterTitle, tableOf(laterTable(report)));
  return content += titled(3, kWarningsTitle, tableOf(warningTable(report)));
}

Markup fleetMap(const Report& report, const ShownEvidence& evidence) {
  if (report.nodes.size() < 2) return {};
  std::map<std::string, std::vector<const NodeSignOff*>, NaturalOrder> racks;
  for (const auto& node : report.nodes) racks[node.rack].push_back(&node);
  const bool asTiles = report.nodes.size() <= kMostTiles;
  const auto* shape = asTiles ? "few" : "";
  Markup boxes;
  for (const auto& [rack, nodes] : racks) {
    boxes += rackOf(report, evidence, nodes, asTiles);
    if (nodes.size() > kLongestNarrowRack) shape = "long";
  }
  auto content = markup(R"(<div class="racks {}">{}</div>)", shape, boxes);
  if (!asTiles) {
    content.add(
        R"(<div class="legend"><i class="cell"></i>Passed<i class="cell repaired">R</i>Passed after a retest<i class="cell Failed">×</i>Failed)"
        R"(<i class="cell Inconclusive">?</i>Inconclusive<i class="cell Untested">–</i>Untested</div>)");
  }
  return report.rackLabel.empty() ? content
                                  : withLead("Grouped by the node label " + report.rackLabel + ".", content);
}

Markup allNodes(const Report& report) {
  const bool hasRacks = !report.rackLabel.empty();
  const bool hasGpus = !report.gpus.empty();
  Markup rows;
  for (const auto& node : report.nodes) {
    rows.add(
        "<tr id=\"node-{0}\"><td class=\"short\">{0}</td>{1}<td>{2}{3}</td><td "
        "class=\"right\">{4}</td>{5}</tr>\n",
        node.name, hasRacks ? markup(R"(<td class="short">{}</td>)", node.rack) : Markup{},
        tagOf(node.verdict), node.verdict == Verdict::Passed ? "" : " " + node.cause.reason,
        formatLoad(node.underLoad),
        hasGpus ? markup(R"(<td class="ids">{}</td>)", markedSerialsOf(node)) : Markup{});
  }
  if (rows.empty()) return {};
  return withLead(
      hasGpus ? "Time under load counts only runs that passed. A GPU at fault is red, one that was removed "
                "is struck out, and one that was installed later shows its own time."
              : "Time under load counts only runs that passed.",
      markup(
          R"(<div class="scroll"><table class="dense"><thead><tr><th>NODE</th>{}<th>VERDICT</th><th class="right">TIME UNDER LOAD</th>{}</tr>)"
          "</thead><tbody>\n{}</tbody></table></div>",
          hasRacks ? markup("<th>RACK</th>") : Markup{}, hasGpus ? markup("<th>GPU SERIALS</th>") : Markup{},
          rows));
}

}  // namespace burnin::cli
