#pragma once

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

/// Hands over each line of the pod that reports for a run, with `follow` until it ends.
/// False if no such pod has started.
bool readRunLog(Cluster& cluster, const std::string& run, bool follow,
                const std::function<void(std::string)>& take);

}  // namespace burnin::cli
