#pragma once

namespace burnin::cli {

/// The chart's crds/burnincampaigns.yaml, embedded by the build.
extern const char* const kCampaignCrd;

}  // namespace burnin::cli
