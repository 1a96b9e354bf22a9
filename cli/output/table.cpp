#include "cli/output/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace burnin::cli {

std::vector<Line> linesOf(const Table& table) {
  std::vector<Line> lines;
  std::vector<Span> headings;
  std::vector<size_t> widths;
  for (const auto& column : table.columns) {
    size_t width = 0;
    for (const auto& row : table.rows) width = std::max(width, row.at(widths.size()).width());
    headings.emplace_back(column.heading, Style::Heading);
    widths.push_back(width > 0 ? std::max(width, headings.back().width()) : 0);
  }
  const auto addRow = [&](const std::vector<Span>& cells) {
    auto& line = lines.emplace_back();
    for (size_t i = 0; i < widths.size(); ++i) {
      if (widths[i] == 0) continue;
      const auto padding = widths[i] - cells[i].width();
      const auto before = table.columns[i].alignRight ? padding : 0;
      line.insert(line.end(), {std::string(before, ' '), cells[i], std::string(padding - before + 2, ' ')});
    }
  };
  addRow(headings);
  std::ranges::for_each(table.rows, addRow);
  return lines;
}

void printTable(const Console& console, const Table& table) {
  for (const auto& line : linesOf(table)) console.print(line);
}

void printSection(const Console& console, const Table& table) {
  if (table.rows.empty()) return;
  console.print();
  printTable(console, table);
}

std::string formatNumber(double value) {
  const double size = std::abs(value);
  if (size >= 1e15 || (size > 0 && size < 0.1)) return fmt::format("{:.3g}", value);
  if (size >= 100 || value == std::round(value)) return fmt::format("{:.0f}", value);
  return fmt::format("{:.{}f}", value, 2 - static_cast<int>(std::floor(std::log10(size))));
}

}  // namespace burnin::cli
