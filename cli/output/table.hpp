#pragma once

#include "cli/output/console.hpp"

namespace burnin::cli {

struct Column {
  std::string heading;
  bool alignRight = false;
};

struct Table {
  std::vector<Column> columns;
  /// A cell for each column.
  std::vector<std::vector<Span>> rows;
};

/// Its heading and its rows, without the columns that are empty in every row.
std::vector<Line> linesOf(const Table& table);

void printTable(const Console& console, const Table& table);

/// A blank line and the table; nothing if it has no rows.
void printSection(const Console& console, const Table& table);

/// A whole number in full, and any other to at least three digits.
std::string formatNumber(double value);

}  // namespace burnin::cli
