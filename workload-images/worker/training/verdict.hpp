#pragma once

#include "workload-images/worker/mpi/job.hpp"
#include "workload-images/worker/training/transcript.hpp"

namespace burnin::worker {

/// One training, from start to end.
struct Training {
  Transcript transcript;
  ProgramRun run;
};

struct TrainingOutcome {
  const TrainingOptions& options;
  const TrainingReference& reference;
  int nodes = 1;
  Training first;
  /// Up to the step that the first left unsettled.
  std::optional<Training> second;
};

/// The step up to which training again could tell which rank was wrong.
std::optional<uint64_t> stepToRepeat(const Training& training);

ResultDocument judgeTraining(const TrainingOutcome& outcome);

}  // namespace burnin::worker
