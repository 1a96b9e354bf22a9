#pragma once

#include "cli/cluster/cluster.hpp"
#include "cli/report/sign_off.hpp"

/// From what a user names to what a sign-off is made of. All throw UsageError.
namespace burnin::cli {

/// `names` are of campaigns, or of schedules, which stand for the batches that they have kept.
Sources sourcesIn(Cluster& cluster, const std::vector<std::string>& names, bool withRetests = true);

/// Nothing unless `path` means a folder of saved runs. Any of `nodes` that has none there is Untested.
std::optional<Sources> sourcesInFolder(const std::string& path, const ClusterOptions& cluster,
                                       const std::vector<std::string>& nodes = {});

/// Of a folder, a campaign or a schedule.
Sources sourcesNamed(const std::string& name, const ClusterOptions& options);

}  // namespace burnin::cli
