#pragma once

#include "core/formats/dcgm_log.hpp"
#include "workload-images/worker/dcgm/dcgm.hpp"
#include "workload-images/worker/system/process.hpp"

namespace burnin::worker {

struct DcgmOutcome {
  ProgramRun run;
  DcgmReport report;
  double seconds = 0;
};

ResultDocument judgeDcgm(const DcgmOutcome& outcome, const DcgmOptions& options);

}  // namespace burnin::worker
