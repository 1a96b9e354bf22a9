#pragma once

#include "cli/plan/forecast.hpp"

namespace burnin::cli {

/// Throws UsageError for an HPL test whose `dat` or `grid` the worker would refuse in one of its rounds.
void checkHplInputs(const Forecast& forecast, const Fleet& fleet);

}  // namespace burnin::cli
