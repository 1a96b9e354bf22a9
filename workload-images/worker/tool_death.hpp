#pragma once

#include "core/formats/cause.hpp"
#include "machine/system/process.hpp"

namespace burnin::worker {

/// Why `tool` ended in an error. It is ToolFailed only where no setting, image or pod explains it.
Inconclusive toolDeath(std::string_view tool, const ProgramRun& run, const DeathCause& cause);

}  // namespace burnin::worker
