#pragma once

#include <string>

#include "core/api/result_document.hpp"
#include "core/formats/hpl_sizing.hpp"
#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

struct HplOptions {
  HplChoices size;
  std::string script = "/workspace/hpl.sh";
};

ResultDocument runHpl(const HplOptions& options, MpiJob& job);

}  // namespace burnin::worker
