#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// The results that a starting campaign still lacks. Those it has stay, whatever the labels say now.
std::vector<ResultSpec> missingResults(const Context& context, size_t most = SIZE_MAX);

}  // namespace burnin
