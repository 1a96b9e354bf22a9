#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/report/analysis.hpp"

namespace burnin::cli {

inline constexpr const char* kDrillNote =
    "This was a drill: the fault was injected, and says nothing about the hardware.";

inline constexpr const char* kLaterTitle = "Later failures, which do not count in this report";
inline constexpr const char* kNetworkTitle = "Network used by multi-node tests";
inline constexpr const char* kWarningsTitle = "Warnings, which do not fail a node";
inline constexpr const char* kReleasesTitle = "Quarantines ended by a person";
inline constexpr const char* kSharedFaultsTitle = "Faults between nodes, or shared by a failure domain";

void printReport(const Report& report, const Analysis& analysis);
/// The last lines of that.
void printVerdict(const Report& report);

std::string reportAsJson(const Report& report, const Analysis& analysis);
std::string reportAsCsv(const Report& report, const Analysis& analysis);
std::string reportAsJunit(const Report& report, const Analysis& analysis);
std::string reportAsHtml(const Report& report, const Analysis& analysis);

/// One failure's evidence, alone on a page.
std::string evidenceAsHtml(const Report& report, const Analysis& analysis, const NodeSignOff& node,
                           const Attempt& attempt);

/// With `inFull`, also its devices' measurements.
nlohmann::json resultAsJson(const Attempt& attempt, bool inFull);

}  // namespace burnin::cli
