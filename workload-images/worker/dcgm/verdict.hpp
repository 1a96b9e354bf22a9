#pragma once

#include "core/formats/dcgm_log.hpp"
#include "machine/system/process.hpp"
#include "workload-images/worker/dcgm/options.hpp"

namespace burnin::worker {

struct DcgmOutcome {
  ProgramRun run;
  DcgmReport report;
  double seconds = 0;
};

ResultDocument judgeDcgm(const DcgmOutcome& outcome, const DcgmOptions& options);

}  // namespace burnin::worker
