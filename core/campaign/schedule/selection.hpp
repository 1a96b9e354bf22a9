#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// The results that a starting campaign still lacks. Those it has stay, whatever the labels say now.
std::vector<ResultSpec> missingResults(const Context& context, size_t most = SIZE_MAX);

/// Those that match the selector and are not selected. A GPU node without a driver or labels would be one.
std::optional<WarningCount> nodesLeftOut(const Context& context);

}  // namespace burnin
