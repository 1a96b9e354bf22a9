#pragma once

#include "cli/plan/forecast.hpp"

namespace burnin::cli {

/// Without a `method`, by the most exact one that answers within seconds.
Forecast forecastOf(const CampaignSpec& spec, const Fleet& fleet, std::optional<Method> method);

}  // namespace burnin::cli
