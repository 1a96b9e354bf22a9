#pragma once

/// What the build puts into the program.
namespace burnin::cli {

extern const char* const kVersion;
/// The chart's crds/burnincampaigns.yaml and values.yaml.
extern const char* const kCampaignCrd;
extern const char* const kChartValues;
extern const char* const kPageStyle;

}  // namespace burnin::cli
