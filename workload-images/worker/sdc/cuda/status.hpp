#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>
#include <string>

namespace burnin::sdc {

inline void require(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw std::runtime_error(std::string{doing} + ": " + cudaGetErrorString(status) + " (" +
                           cudaGetErrorName(status) + ")");
}

}  // namespace burnin::sdc
