#pragma once

#include <fmt/core.h>

#include <cmath>

#include "cli/output/table.hpp"
#include "core/api/campaign.hpp"
#include "core/api/result_document.hpp"
#include "core/api/time.hpp"

/// Verdicts, times and measurements, as every command shows them.
namespace burnin::cli {

/// A phase that is a verdict has that verdict's colour.
inline Span spanOf(Phase phase) {
  const auto verdict = verdictNamed(nameOf(phase));
  return verdict ? spanOf(*verdict) : Span{std::string{nameOf(phase)}};
}

inline const char* formatSeverity(Severity severity) { return severity == Severity::Warn ? "Warn" : "Fail"; }

inline double hoursOf(Duration time) { return std::chrono::duration<double, std::ratio<3600>>(time).count(); }

/// Such as 45 s, 12 min or 6.2 h.
inline std::string formatLoad(Duration time) {
  using namespace std::chrono_literals;
  if (time < 2min) return fmt::format("{} s", time / 1s);
  return time < 1h ? fmt::format("{} min", time / 1min) : fmt::format("{:.1f} h", hoursOf(time));
}

/// Such as 2026-03-01 14:05 UTC.
inline std::string formatMinute(Time time) {
  return formatTime(time).substr(0, 16).replace(10, 1, " ") + " UTC";
}

inline std::string stepInWords(std::string_view test, int groupSize) {
  return groupSize > 1 ? fmt::format("{} on {} nodes", test, groupSize) : std::string{test};
}

/// With its unit.
inline std::string formatFigure(std::string_view measurement, double value) {
  const std::string unit{unitOf(measurement)};
  return formatNumber(value) + (unit.empty() || unit == "%" ? "" : " ") + unit;
}

/// Such as -9.1%; empty if `usual` is zero.
inline std::string formatChange(double value, double usual) {
  return usual == 0 ? "" : fmt::format("{:+.1f}%", 100 * (value - usual) / std::abs(usual));
}

}  // namespace burnin::cli
