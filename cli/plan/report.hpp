#pragma once

#include "cli/input/campaign_file.hpp"
#include "cli/plan/forecast.hpp"

namespace burnin::cli {

/// All that `burnin plan` reports.
struct PlanReport {
  CampaignFile file;
  Fleet fleet;
  Forecast forecast;
  std::vector<std::string> notes;
};

/// The `repeat` and `tests` that stand for the file's profile, as lines to put in its place; none without
/// one.
std::vector<std::string> profileAsYaml(const CampaignFile& file);

/// Such as 5% for 0.05.
std::string percentage(double share);

void printPlan(const PlanReport& report);
void printPlanAsJson(const PlanReport& report);

}  // namespace burnin::cli
