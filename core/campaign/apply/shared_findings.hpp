#pragma once

#include <span>

#include "core/api/campaign.hpp"
#include "core/api/result.hpp"

/// What a campaign's results say together.
namespace burnin {

/// The first 20, domains' before groups' and pairs'.
std::vector<SharedFinding> sharedFindingsOf(std::span<const Result* const> results);

/// The 8 most common.
std::vector<WarningCount> warningsOf(std::span<const Result* const> results);

}  // namespace burnin
