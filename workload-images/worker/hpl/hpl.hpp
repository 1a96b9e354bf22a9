#pragma once

#include <string>

#include "core/api/result_document.hpp"
#include "core/formats/hpl_sizing.hpp"
#include "workload-images/worker/mpi/job.hpp"

namespace burnin::worker {

struct HplOptions {
  HplChoices size;
  /// A whole HPL.dat, in place of `size`.
  std::optional<std::string> dat;
  bool mxp = false;
  std::string sloppyType;
  /// Empty for the one in NVIDIA's image.
  std::string script;
  /// The test's, which bounds the size that the worker chooses.
  Duration timeout = std::chrono::hours{1};
};

ResultDocument runHpl(const HplOptions& options, MpiJob& job);

}  // namespace burnin::worker
