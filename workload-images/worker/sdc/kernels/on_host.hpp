#pragma once

#include <span>

#include "workload-images/worker/sdc/kernels/probes.hpp"
#include "workload-images/worker/sdc/kernels/row_job.hpp"

/// Runs kernels on the calling thread: as the CPU back end, and as the reference for a GPU.
namespace burnin::sdc {

template <typename RowJob>
Tally runOnHost(const RowJob& job, size_t firstRow, size_t rows) {
  Tally total;
  for (size_t row = firstRow; row < firstRow + rows; ++row) total.add(job(row, Lanes{}));
  return total;
}

/// Writes kBlockWords.
void runBlockOnHost(const ProbeLaunch& launch, unsigned block, std::span<Word> words);

}  // namespace burnin::sdc
