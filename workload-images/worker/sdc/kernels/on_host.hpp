#pragma once

#include <array>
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

inline void runBlockOnHost(const ProbeLaunch& launch, unsigned block, std::span<Word> words) {
  std::array<Lane, kBlockLanes> lanes;
  std::array<Word, kBlockLanes> offered{};
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) lanes[lane] = startLane(launch, block, lane);
  for (unsigned step = 0; step < launch.steps; ++step) {
    if (!exchanges(launch.probe)) {
      for (auto& lane : lanes) compute(launch.probe, lane, step);
      continue;
    }
    for (unsigned lane = 0; lane < kBlockLanes; ++lane) offered[lane] = lanes[lane].next();
    for (unsigned lane = 0; lane < kBlockLanes; ++lane)
      lanes[lane].absorb(offered[sourceOf(launch, lane, step)]);
  }
  for (unsigned lane = 0; lane < kBlockLanes; ++lane) {
    words[lane] = lanes[lane].parity;
    words[kBlockLanes + lane] = lanes[lane].hash;
  }
}

}  // namespace burnin::sdc
