#pragma once

#include "cli/report/sign_off.hpp"

namespace burnin::cli {

/// Merges the campaigns by node and by serial. docs/reports.md has the rules.
Report signOff(const Sources& sources);

}  // namespace burnin::cli
