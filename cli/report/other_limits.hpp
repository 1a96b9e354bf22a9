#pragma once

#include "cli/report/sign_off.hpp"

namespace burnin::cli {

/// Judges the stored samples again, under the limits of the campaign in the file at `path`. Throws
/// UsageError.
void judgeUnderLimitsOf(const std::string& path, Sources& sources);

}  // namespace burnin::cli
