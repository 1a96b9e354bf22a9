#pragma once

#include "core/api/result_document.hpp"
#include "machine/system/stop.hpp"
#include "workload-images/worker/dcgm/options.hpp"

namespace burnin::worker {

/// Runs `dcgmi diag`, with a host engine of its own unless one already answers.
ResultDocument runDcgm(const DcgmOptions& options, const Stop& stop);

}  // namespace burnin::worker
