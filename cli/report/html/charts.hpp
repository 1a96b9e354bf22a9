#pragma once

#include "cli/output/markup.hpp"
#include "cli/report/analysis.hpp"

/// Inline SVG. Its colours are the page's.
namespace burnin::cli {

/// With an axis, the median and the limits.
Markup distributionChart(const Distribution& distribution);

/// Small enough for a table's row.
Markup sparkline(const Distribution& distribution);

Markup ladderChart(const Ladder& ladder);

/// How many nodes share a row of the matrix, so that its cells stay large enough to see.
size_t nodesInCell(const PairMatrix& matrix);

Markup matrixChart(const PairMatrix& matrix);

/// The shortfalls at which a matrix's cells take their next shade.
inline constexpr std::array kShades{0.03, kSlowPair, 0.25};

}  // namespace burnin::cli
