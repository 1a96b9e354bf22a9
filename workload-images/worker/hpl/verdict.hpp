#pragma once

#include <optional>
#include <string>

#include "core/api/result_document.hpp"
#include "core/formats/hpl_log.hpp"
#include "machine/system/inconclusive.hpp"
#include "machine/system/process.hpp"

namespace burnin::worker {

/// Everything known once mpirun has ended or was ended.
struct HplOutcome {
  HplProblem requested;
  int nodes = 1;
  int devicesPerNode = 0;
  HplReport report;
  ExitStatus mpirun;
  std::optional<Inconclusive> endedEarly;
  std::string log;
  /// Whether any of the output was HPL's own.
  bool started = true;
};

ResultDocument judgeHpl(const HplOutcome& outcome);

}  // namespace burnin::worker
