#pragma once

#include <span>

#include "cli/report/sign_off.hpp"

namespace burnin::cli {

using Attempts = std::span<const Attempt>;

/// The names of the campaign's tests that none of `attempts` has passed, in that form or a heavier one.
std::vector<std::string> testsLeft(const Campaign& campaign, Attempts attempts);

}  // namespace burnin::cli
