#include <utility>

#include "cli/report/html/charts.hpp"
#include "cli/report/html/sections.hpp"
#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

/// A line breaks between names, and not within one.
Markup namedOutliers(const Distribution& distribution, size_t most) {
  const auto names = outliersByNode(distribution);
  Markup list;
  for (size_t i = 0; i < std::min(most, names.size()); ++i)
    list.add(R"({}<span class="outlier">{}</span>)", i > 0 ? ", " : "", names[i]);
  return names.size() > most ? list.add(" and {} more", withCommas(names.size() - most)) : list;
}

std::string populationOf(const Distribution& each) {
  return withCommas(each.points.size()) + (each.ofDevices ? " device" : " node") +
         (each.points.size() == 1 ? "" : "s");
}

Markup pairsOf(const PairMatrix& matrix) {
  Table slow{.columns = {{"WORST PAIRS"}, {"VALUE", true}, {"VS MEDIAN", true}}};
  size_t count = 0;
  for (const auto& [first, second, value] : matrix.pairs) {
    if (matrix.shortfallOf(value) < kSlowPair || ++count > kMostRows) continue;
    slow.rows.push_back({matrix.nodes[first]->name + " – " + matrix.nodes[second]->name,
                         formatFigure(matrix.measurement, value),
                         {formatChange(value, matrix.median), Style::Doubtful}});
  }
  auto legend = markup(R"(<i class="cell shade0"></i>near the median)");
  for (size_t i = 0; i < kShades.size(); ++i)
    legend.add(R"(<i class="cell shade{}"></i>{:.0f}% worse)", i + 1, 100 * kShades.at(i));
  const auto share = nodesInCell(matrix);
  return titled(
      3, matrix.measurement + ", in " + matrix.test,
      markup(
          R"(<div class="pairs">{}<div><p>The median of {} pairs is {}. {} {:.0f}% worse or more.{}</p>{}<div class="legend">{}</div></div></div>)",
          matrixChart(matrix), withCommas(matrix.pairs.size()),
          formatFigure(matrix.measurement, matrix.median),
          count == 0 ? "None is" : withCommas(count) + (count == 1 ? " is" : " are"), 100 * kSlowPair,
          share > 1 ? fmt::format(" A row holds {} nodes, and a cell shows its worst pair.", share) : "",
          tableOf(slow), legend));
}

Markup figuresOfStep(const std::vector<const Distribution*>& step) {
  Markup rows;
  std::vector<std::string> constant;
  for (const auto* each : step) {
    if (each->lowest() == each->highest()) {
      constant.push_back(fmt::format("{} {}", each->name, formatFigure(each->name, each->median)));
      continue;
    }
    rows.add(
        R"(<tr><td>{} <span class="soft">{}</span></td><td class="right soft">{}</td><td>{}</td><td class="right">{}</td>)"
        "<td class=\"right\"><b>{}</b></td><td class=\"right\">{}</td><td class=\"doubtful\">{}</td></tr>\n",
        each->name, unitOf(each->name), populationOf(*each), sparkline(*each), formatNumber(each->lowest()),
        formatNumber(each->median), formatNumber(each->highest()), namedOutliers(*each, kMostAlike));
  }
  Markup content;
  if (!rows.empty()) {
    content.add(
        R"(<div class="scroll"><table class="dense figures"><thead><tr><th style="width:21%">MEASUREMENT</th><th class="right" style="width:10%">COUNT</th>)"
        R"(<th style="width:15%"></th><th class="right" style="width:8%">MIN</th><th class="right" style="width:8%">MEDIAN</th>)"
        R"(<th class="right" style="width:8%">MAX</th><th>OUTLIERS</th></tr></thead><tbody>{}</tbody></table></div>)",
        rows);
  }
  if (!constant.empty())
    content.add(R"(<p class="soft dense">{}{}.</p>)",
                step.front()->points.size() > 1 ? "The same for all: " : "", joined(constant, ", "));
  return titled(3, step.front()->step(), content);
}

}  // namespace

/// A test's larger groups have a chart only where a node stands out. Scaling shows the rest.
Markup keyMeasurements(const Analysis& analysis) {
  std::set<std::tuple<std::string, std::string, std::string_view>> seen;
  Markup charts;
  for (const auto* each : analysis.distributions) {
    if (each->points.size() < 2) continue;
    if (!each->isKey || (!seen.emplace(each->test, each->model, each->name).second && each->outliers.empty()))
      continue;
    const auto outliers = each->outliers.empty()
                              ? Markup{}
                              : markup(R"(<p class="doubtful">{}</p>)", namedOutliers(*each, kMostNamed));
    charts.add(
        "<figure><figcaption><b>{}</b> <span>{}</span></figcaption>{}<p class=\"soft\">Median {} of {}, from "
        "{} to {}</p>{}</figure>\n",
        each->name, each->step(), distributionChart(*each), formatFigure(each->name, each->median),
        populationOf(*each), formatNumber(each->lowest()), formatNumber(each->highest()), outliers);
  }
  if (charts.empty()) return {};
  return withLead(
      "The latest value of each node or device. Outliers are amber and named. One value alone changes no "
      "verdict, because a limit is judged over repeated runs. A bar's height is the square root of its "
      "count.",
      markup(R"(<div class="charts">{}</div>)", charts));
}

Markup scaling(const Analysis& analysis) {
  Markup charts;
  for (const auto& ladder : analysis.ladders) {
    const auto& first = *ladder.front();
    charts.add("<figure><figcaption><b>{}</b> <span>{}{}{}</span></figcaption>{}</figure>\n", first.name,
               first.test, first.model.empty() ? "" : ", " + first.model,
               unitOf(first.name).empty() ? "" : fmt::format(", in {}", unitOf(first.name)),
               ladderChart(ladder));
  }
  if (charts.empty()) return {};
  return withLead(
      "The median and the range for each job size. The percentage compares that median with the smallest "
      "job's.",
      markup(R"(<div class="charts">{}</div>)", charts));
}

Markup pairs(const Analysis& analysis) {
  Markup content;
  for (const auto& matrix : analysis.matrices) content += pairsOf(matrix);
  return content;
}

Markup allMeasurements(const Analysis& analysis) {
  Markup content;
  std::vector<const Distribution*> step;
  for (const auto* each : analysis.distributions) {
    if (!step.empty() && step.front()->step() != each->step())
      content += figuresOfStep(std::exchange(step, {}));
    step.push_back(each);
  }
  if (!step.empty()) content += figuresOfStep(step);
  return content;
}

}  // namespace burnin::cli
