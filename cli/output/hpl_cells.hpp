#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <optional>

#include "cli/output/table.hpp"

/// What the tables of HPL jobs in `burnin verify` and `burnin report` have in common.
namespace burnin::cli {

inline std::string hplCaption(std::optional<double> slowFactor = {}) {
  return "HPL jobs, with speeds in GFLOPS. A job is slow if it " +
         (slowFactor ? fmt::format("takes over {} times the best time.", *slowFactor)
                     : "is further below the median than the limit allows.");
}

/// N, NB, P or Q, which is zero where it is not known.
inline std::string sizeCell(int size) { return size != 0 ? std::to_string(size) : "?"; }

/// It has the style only above zero.
inline Span countCell(uint64_t count, Style style) {
  return {std::to_string(count), count > 0 ? style : Style::Plain};
}

inline std::string speedCell(std::optional<double> gflops) { return gflops ? formatNumber(*gflops) : "-"; }

inline std::string rangeCell(std::optional<double> percent) {
  return percent ? fmt::format("{:.2f}%", *percent) : "-";
}

}  // namespace burnin::cli
