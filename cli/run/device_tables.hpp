#pragma once

#include "cli/output/table.hpp"
#include "core/api/result_document.hpp"

namespace burnin::cli {

/// Which device is which. Empty of rows if none has a UUID, serial number or address.
Table identityTable(const std::vector<DeviceReport>& devices);

/// Sets each device's measurements beside those of its siblings, and marks those that stand out.
/// Prints a column for each of a few siblings, and the spread for many. Returns whether it marked any.
bool printMeasurements(const Console& console, const std::string& test,
                       const std::vector<DeviceReport>& devices);

inline constexpr const char* kMarkLegend =
    "* is an outlier: a speed over 5% below the median, or a count where most have none. It changes no "
    "verdict.";

}  // namespace burnin::cli
