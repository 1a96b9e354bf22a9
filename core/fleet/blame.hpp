#pragma once

#include "core/fleet/history.hpp"

namespace burnin {

/// Notes the GPUs that a failure names as bad, and returns the UUIDs that answer for it and for the
/// quarantine `before` it. Once there are wrong answers, only the GPUs behind those count.
std::vector<std::string> blameDevices(WholeRecord& record, const Quarantine& before,
                                      const ResultFacts& failure, Time now);

}  // namespace burnin
