#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

inline void require(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string{doing} + ": " + cudaGetErrorString(status) + " (" +
                           cudaGetErrorName(status) + ")");
}

/// Throws LaunchRefused, unless the launch failed because the GPU no longer works.
[[noreturn]] inline void refuseLaunch(cudaStream_t stream, const char* doing, const char* error) {
  // Otherwise the next launch would be given this one's error.
  cudaGetLastError();
  require(cudaStreamSynchronize(stream), doing);
  throw LaunchRefused(std::string{doing} + ": " + error);
}

inline void requireLaunch(cudaError_t status, cudaStream_t stream, const char* doing) {
  if (status != cudaSuccess) refuseLaunch(stream, doing, cudaGetErrorString(status));
}

}  // namespace burnin::sdc
