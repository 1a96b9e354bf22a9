#pragma once

#include "cli/local/local_campaign.hpp"
#include "cli/run/progress.hpp"
#include "cli/run/run_report.hpp"
#include "cli/run/worker_command.hpp"
#include "cli/run/worker_run.hpp"

namespace burnin::cli {

/// Carries out what `decide` says for a cluster of one node, whose pods are runs of the worker,
/// until the campaign ends or a signal stops it. `outcome` describes the machine, and receives the rest.
void drive(const LocalCampaign& campaign, const WorkerPlace& worker, Progress& progress, Outcome& outcome,
           RunReport& report);

}  // namespace burnin::cli
