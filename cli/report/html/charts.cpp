#include "cli/report/html/charts.hpp"

#include <algorithm>
#include <cmath>

#include "cli/report/tables.hpp"

namespace burnin::cli {
namespace {

constexpr double kWidth = 440;
constexpr size_t kMostDots = 40;
constexpr size_t kMostCells = 64;

/// From values to the picture's units.
struct Scale {
  double low = 0;
  double high = 1;
  double from = 0;
  double to = 1;

  double operator()(double value) const { return from + (to - from) * shareOf(value); }
  double shareOf(double value) const { return (value / 2 - low / 2) / (high / 2 - low / 2); }

  /// Round values, `most` at the most.
  std::vector<double> ticks(int most) const {
    const double least = (high - low) / most;
    const double decade = std::pow(10, std::floor(std::log10(least)));
    double step = 10 * decade;
    for (const double factor : {5, 2, 1}) {
      if (factor * decade >= least) step = factor * decade;
    }
    std::vector<double> values;
    for (int i = 0; i <= most; ++i) {
      const double value = (std::ceil(low / step) + i) * step;
      if (value <= high) values.push_back(value);
    }
    return values;
  }
};

std::string tickLabel(double value) {
  if (std::abs(value) >= 1e6) return fmt::format("{:.6g}M", value / 1e6);
  return std::abs(value) >= 1e4 ? fmt::format("{:.6g}k", value / 1e3) : fmt::format("{:.6g}", value);
}

std::string shortNumber(double value) {
  return std::abs(value) < 1e4 ? formatNumber(value) : formatNumber(value / 1e3) + "k";
}

/// Where the limits lie, but for a floor or a ceiling so far off that it would squash the rest.
std::vector<double> limitLinesOf(const Distribution& distribution) {
  std::vector<double> lines;
  const double median = distribution.median;
  for (const auto& limit : distribution.limits) {
    if (limit.worseThanPeers)
      lines.push_back(median * (1 + (limit.higherIsWorse ? 1 : -1) * *limit.worseThanPeers));
    for (const auto& bound : {limit.min, limit.max}) {
      const double room = 0.25 * std::abs(median);
      if (bound && *bound > distribution.lowest() - room && *bound < distribution.highest() + room)
        lines.push_back(*bound);
    }
  }
  return lines;
}

/// It spans 5% of the median at least, so that noise does not look like a spread.
Scale scaleOf(const Distribution& distribution, const std::vector<double>& lines, double from, double to) {
  const double least = distribution.median != 0 ? 0.025 * std::abs(distribution.median) : 0;
  double low = std::min(distribution.lowest(), distribution.median - least);
  double high = std::max(distribution.highest(), distribution.median + least);
  for (const double line : lines) {
    low = std::min(low, line);
    high = std::max(high, line);
  }
  const double margin = high > low ? 0.04 * high - 0.04 * low : 1;
  return {low - margin, high + margin, from, to};
}

size_t binOf(const Scale& scale, double value, size_t bins) {
  const double share = scale.shareOf(value);
  return share > 0 ? std::min(bins - 1, static_cast<size_t>(std::min(share, 1.0) * static_cast<double>(bins)))
                   : 0;
}

/// Heights go by the root of the count, so that one GPU shows beside thousands.
Markup bars(const Distribution& distribution, const Scale& scale, size_t bins, double base, double height) {
  std::vector<std::pair<int, bool>> counts(bins);
  for (const auto& point : distribution.points) {
    auto& [count, hasOutlier] = counts[binOf(scale, point.value, bins)];
    ++count;
    hasOutlier = hasOutlier || distribution.standsOut(point.value);
  }
  const double most = std::ranges::max(counts).first;
  const double width = (scale.to - scale.from) / static_cast<double>(bins);
  std::array<Markup, 2> paths;
  for (size_t i = 0; i < bins; ++i) {
    const auto [count, hasOutlier] = counts[i];
    if (count == 0) continue;
    const double rise = std::max(hasOutlier ? 6.0 : 2.0, height * std::sqrt(count / most));
    paths.at(hasOutlier ? 1 : 0)
        .add("M{:.1f} {}v{:.1f}h{:.1f}V{}z", scale.from + width * static_cast<double>(i), base, -rise,
             width - 1, base);
  }
  return markup(R"(<path class="bar" d="{}"/><path class="out" d="{}"/>)", paths[0], paths[1]);
}

Markup dots(const Distribution& distribution, const Scale& scale, double base, double height) {
  constexpr size_t kBins = 40;
  std::map<size_t, int> counts;
  int most = 1;
  for (const auto& point : distribution.points)
    most = std::max(most, ++counts[binOf(scale, point.value, kBins)]);
  counts.clear();
  Markup drawn;
  for (const auto& point : distribution.points) {
    const double y =
        base - 7 - counts[binOf(scale, point.value, kBins)]++ * std::min(10.5, (height - 8) / most);
    drawn.add(R"(<circle class="{}" cx="{:.1f}" cy="{:.1f}" r="5"><title>{}: {}</title></circle>)",
              distribution.standsOut(point.value) ? "out" : "bar", scale(point.value), y, point.label(),
              formatFigure(distribution.name, point.value));
  }
  return drawn;
}

Markup picture(double width, double height, const std::string& label, const Markup& content,
               const char* kind = "chart") {
  return markup(
      R"(<svg class="{3}" role="img" aria-label="{2}" width="{0:.0f}" height="{1:.0f}" viewBox="0 0 {0:.0f} {1:.0f}">{4}</svg>)",
      width, height, label, kind, content);
}

/// Long names differ at their ends.
std::string shortened(const std::string& name) {
  return name.size() > 18 ? "…" + name.substr(name.size() - 17) : name;
}

/// By the first row of each: the nodes' names, or where those are too many the racks'.
std::map<size_t, std::string> rowLabelsOf(const PairMatrix& matrix, double cell) {
  constexpr double kLineHeight = 11;
  const auto share = nodesInCell(matrix);
  const bool byRack =
      (share > 1 || cell < kLineHeight) && matrix.nodes.front()->rack != matrix.nodes.back()->rack;
  std::map<size_t, std::string> labels;
  for (size_t i = 0; i < matrix.nodes.size(); ++i) {
    const auto& node = *matrix.nodes[i];
    const size_t row = i / share;
    if (byRack && i > 0 && node.rack == matrix.nodes[i - 1]->rack) continue;
    if (labels.empty() || static_cast<double>(row - labels.rbegin()->first) * cell >= kLineHeight)
      labels.emplace(row, shortened(byRack ? node.rack : node.name));
  }
  return labels;
}

}  // namespace

Markup distributionChart(const Distribution& distribution) {
  const bool isFew = distribution.points.size() <= kMostDots;
  const double height = distribution.points.size() <= 8 ? 44 : 64;
  const double base = 16 + height;
  const auto lines = limitLinesOf(distribution);
  const auto scale = scaleOf(distribution, lines, 8, kWidth - 8);
  auto drawn =
      isFew ? dots(distribution, scale, base, height) : bars(distribution, scale, 70, base, height - 2);
  drawn.add(R"(<path class="axis" d="M8 {}H{}"/>)", base, kWidth - 8);
  for (const double tick : scale.ticks(7)) {
    if (scale(tick) < 16 || scale(tick) > kWidth - 16) continue;
    drawn.add(R"(<path class="axis" d="M{0:.1f} {1}v4"/><text x="{0:.1f}" y="{2}">{3}</text>)", scale(tick),
              base, base + 16, tickLabel(tick));
  }
  const auto mark = [&](const char* kind, double value, bool named) {
    drawn.add(R"(<path class="{}" d="M{:.1f} 14V{}"/>)", kind, scale(value), base);
    if (named)
      drawn.add(R"(<text class="{0}" x="{1:.1f}" y="10">{0}</text>)", kind,
                std::clamp(scale(value), 22.0, kWidth - 22));
  };
  mark("median", distribution.median, true);
  for (const double line : lines)
    mark("limit", line, std::abs(scale(line) - scale(distribution.median)) > 36);
  return picture(kWidth, base + 20, fmt::format("The distribution of {}", distribution.name), drawn);
}

Markup sparkline(const Distribution& distribution) {
  auto drawn = bars(distribution, scaleOf(distribution, {}, 0, 150), 30, 18, 17);
  return picture(150, 19, "Its distribution", drawn.add(R"(<path class="axis" d="M0 18.5H150"/>)"), "spark");
}

Markup ladderChart(const Ladder& ladder) {
  constexpr double kLeft = 44;
  constexpr double kBase = 124;
  double top = 0;
  for (const auto* rung : ladder) top = std::max(top, rung->highest());
  const Scale scale{0, top > 0 ? top * 1.15 : 1, kBase, 6};
  Markup drawn;
  for (const double tick : scale.ticks(4)) {
    drawn.add(R"(<path class="grid" d="M{} {:.1f}H{}"/><text class="end" x="{}" y="{:.1f}">{}</text>)", kLeft,
              scale(tick), kWidth, kLeft - 6, scale(tick) + 4, tickLabel(tick));
  }
  const double step = (kWidth - kLeft) / static_cast<double>(ladder.size());
  Markup line;
  Markup marks;
  double x = kLeft - step / 2;
  for (const auto* rung : ladder) {
    x += step;
    line.add("{}{:.1f} {:.1f}", line.empty() ? "M" : "L", x, scale(rung->median));
    marks.add(
        R"(<path class="range" d="M{0:.1f} {1:.1f}V{2:.1f}"/><circle class="point" cx="{0:.1f}" cy="{3:.1f}" r="3.5"><title>{4}</title></circle>)",
        x, scale(rung->lowest()), scale(rung->highest()), scale(rung->median),
        formatFigure(rung->name, rung->median));
    marks.add(R"(<text x="{:.1f}" y="{:.1f}">{}</text>)", x, scale(rung->highest()) - 8,
              shortNumber(rung->median));
    marks.add(R"(<text class="strong" x="{:.1f}" y="{}">{}</text>)", x, kBase + 15, rung->groupSize);
    if (ladder.front()->median > 0)
      marks.add(R"(<text x="{:.1f}" y="{}">{:.0f}%</text>)", x, kBase + 30,
                100 * rung->median / ladder.front()->median);
  }
  drawn.add(R"(<path class="line" d="{}"/>{}<text class="end strong" x="{}" y="{}">nodes</text>)", line,
            marks, kLeft - 4, kBase + 15);
  return picture(kWidth, kBase + 34, fmt::format("{} by the nodes in a job", ladder.front()->name), drawn);
}

size_t nodesInCell(const PairMatrix& matrix) { return (matrix.nodes.size() + kMostCells - 1) / kMostCells; }

Markup matrixChart(const PairMatrix& matrix) {
  const auto share = nodesInCell(matrix);
  const size_t count = (matrix.nodes.size() + share - 1) / share;
  const auto rows = static_cast<double>(count);
  const double cell = std::min(46.0, std::floor(512 / rows));
  const auto labels = rowLabelsOf(matrix, cell);
  size_t longest = 0;
  for (const auto& [row, label] : labels) longest = std::max(longest, label.size());
  const double edge = 12 + 6.6 * static_cast<double>(longest);
  const auto at = [&](size_t row) { return edge + cell * static_cast<double>(row); };

  auto drawn = markup(R"(<rect class="none" x="{0:.1f}" y="{0:.1f}" width="{1}" height="{1}"/>)", edge,
                      cell * rows - 1);
  for (const auto& [row, label] : labels) {
    drawn.add(
        R"svg(<text class="end" x="{0:.1f}" y="{1:.1f}">{2}</text><text class="start" transform="translate({1:.1f} {0:.1f})rotate(-90)">{2}</text>)svg",
        edge - 5, at(row) + cell / 2 + 3.5, label);
  }
  std::set<std::pair<size_t, size_t>> filled;
  std::array<Markup, kShades.size() + 1> paths;
  Markup numbers;
  // The worst come first, so each cell shows its worst pair.
  for (const auto& pair : matrix.pairs) {
    const auto shade = static_cast<size_t>(std::ranges::upper_bound(kShades, matrix.shortfallOf(pair.value)) -
                                           kShades.begin());
    for (const auto& [row, column] :
         {std::pair{pair.first / share, pair.second / share}, {pair.second / share, pair.first / share}}) {
      if (!filled.emplace(row, column).second) continue;
      paths.at(shade).add("M{0:.1f} {1:.1f}h{2}v{2}h-{2}z", at(column), at(row), cell - 1);
      if (cell < 32) continue;
      numbers.add(R"(<text class="on{}" x="{:.1f}" y="{:.1f}">{}</text>)", shade, at(column) + cell / 2,
                  at(row) + cell / 2 + 3, shortNumber(pair.value));
    }
  }
  for (size_t shade = 0; shade < paths.size(); ++shade)
    drawn.add(R"(<path class="shade{}" d="{}"/>)", shade, paths.at(shade));
  drawn += numbers;
  return picture(at(count), at(count), matrix.measurement + " of each pair of nodes", drawn, "matrix");
}

}  // namespace burnin::cli
