#pragma once

/// What the build puts into the program.
namespace burnin::cli {

extern const char* const kVersion;
/// The chart's CRDs of campaigns and schedules, and its values.yaml.
extern const char* const kCampaignCrd;
extern const char* const kScheduleCrd;
extern const char* const kChartValues;
extern const char* const kPageStyle;

}  // namespace burnin::cli
