#include "cli/report/formats.hpp"
#include "cli/report/html/sections.hpp"
#include "cli/report/scope.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

std::string periodOf(const Report& report) {
  std::set<Time> times;
  for (const auto& campaign : report.sources->campaigns) {
    times.insert({campaign.began(), campaign.status.completed.value_or(report.sources->now)});
  }
  const auto first = formatMinute(*times.begin());
  const auto last = formatMinute(*times.rbegin());
  return first == last ? first : first + " to " + last;
}

Markup headerOf(const Report& report) {
  std::map<std::string, size_t> models;
  std::vector<Duration> loads;
  for (const auto& node : report.nodes) {
    if (!node.model.empty()) ++models[node.model];
    if (node.verdict == Verdict::Passed) loads.push_back(node.underLoad);
  }
  std::vector<std::string> facts{periodOf(report)};
  for (const auto& [model, count] : models)
    facts.push_back(models.size() > 1 ? fmt::format("{} with {}", withCommas(count), model) : model);
  Markup notes;
  for (const auto& note : report.notes) notes.add("<p>Note: {}.</p>", note);
  if (std::ranges::any_of(report.nodes, &NodeSignOff::drill))
    notes.add("<p>Note: it includes a drill, whose fault was injected.</p>");
  Markup tiles;
  for (const auto verdict : kVerdicts) {
    const auto count = static_cast<size_t>(report.summary[verdict]);
    tiles.add(R"(<div class="{}"><b>{}</b>{}</div>)", count > 0 ? nameOf(verdict) : "", withCommas(count),
              nameOf(verdict));
  }
  if (const auto gpus =
          std::ranges::count_if(report.gpus, [](const auto& entry) { return entry.second.present; });
      gpus > 0)
    tiles.add("<div><b>{}</b>GPUs identified</div>", withCommas(static_cast<size_t>(gpus)));
  if (!loads.empty())
    tiles.add("<div><b>{}</b>Least time under load of a passed node</div>",
              formatLoad(std::ranges::min(loads)));
  return markup(R"(<header><div class="eyebrow">Burn-in report</div><h1>{0}</h1><p class="soft">{1}</p>
<div class="verdict {2}"><b>{2}</b><span>{3}</span>{4}</div><div class="tiles">{5}</div></header>)",
                report.title(), joined(facts, " · "), nameOf(report.verdict), report.message, notes, tiles);
}

Markup whatWasRun(const Report& report) {
  auto content = tableOf(campaignTable(report));
  const auto limits = tableOf(limitTable(report));
  content +=
      titled(3, "Limits",
             limits.empty()
                 ? markup("<p>No limits applied. Correctness and health were judged, and speed was not.</p>")
                 : withLead("Peers are nodes or devices of the same model. A limit against peers applies "
                            "only where there were some to compare with.",
                            limits));
  content += titled(3, kNetworkTitle, tableOf(transportTable(report)));
  content += titled(3, "Images", tableOf(imageTable(report), "images"));
  return content += titled(3, kReleasesTitle,
                           withLead("Releasing a node removes its taint, but does not count as a pass.",
                                    tableOf(releaseTable(report))));
}

Markup inventoryOf(const FleetInventory& inventory) {
  auto content = withLead(inventoryCaption(inventory), tableOf(normTable(inventory), "dense"));
  return content += titled(3, "Nodes that differ", tableOf(exceptionTable(inventory)));
}

Markup signatures(const Report& report) {
  return markup(
      R"(<p>{} {}.</p>{}<div class="signatures"><div>For the customer: name, date and signature</div>)"
      "<div>For the supplier: name, date and signature</div></div>",
      tagOf(report.verdict), report.message,
      withLead("This verdict does not cover the tests that were skipped.", tableOf(skipTable(report))));
}

}  // namespace

std::string reportAsHtml(const Report& report, const Analysis& analysis) {
  Markup links;
  Markup sections;
  const auto section = [&](const char* id, const char* title, const Markup& content) {
    if (content.empty()) return;
    links.add(R"(<a href="#{}">{}</a>)", id, title);
    sections.add("<section id=\"{}\"><h2>{}</h2>\n{}</section>\n", id, title, content);
  };
  const ShownEvidence evidence{report};
  section("attention", "Needs attention", attention(report, evidence));
  section("map", "Fleet map", fleetMap(report, evidence));
  section("inventory", "Inventory", inventoryOf(analysis.inventory));
  section("measurements", "Key measurements", keyMeasurements(analysis));
  section("scaling", "Scaling", scaling(analysis));
  section("pairs", "Pairs of nodes", pairs(analysis));
  section("hpl", "HPL",
          withLead("The latest HPL jobs of each node, with the whole job's speed in GFLOPS. A job is slow if "
                   "it is further below the median than the limit allows.",
                   tableOf(hplTable(analysis), "dense")));
  section("evidence", "Evidence", evidence.cards(report, analysis));
  section("terms", "What was run", whatWasRun(report));
  section("sign-off", "Sign-off", signatures(report));
  section("figures", "All measurements", allMeasurements(analysis));
  section("nodes", "All nodes", allNodes(report));
  return documentOf("Burn-in report: " + report.title(),
                    markup("{}<nav>{}</nav>\n{}<footer>Written by burnin {} on {}.</footer>\n",
                           headerOf(report), links, sections, kVersion, formatMinute(report.sources->now)));
}

}  // namespace burnin::cli
