#pragma once

#include "core/campaign/member.hpp"

namespace burnin {

/// Why a campaign cannot run as it is written.
std::optional<Cause> whyRefused(const Context& context, const Members& members,
                                const std::vector<Members>& pools);

}  // namespace burnin
