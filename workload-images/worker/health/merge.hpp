#pragma once

#include "workload-images/worker/health/judge.hpp"

namespace burnin::worker {

/// A test's document, with what the watch saw. The test's names for its GPUs stand, and so does its failure
/// unless it is a drill, and so do its traits. A GPU that it reports by name alone is the watch's of that
/// name.
ResultDocument withHealth(ResultDocument test, HealthReport health);

}  // namespace burnin::worker
