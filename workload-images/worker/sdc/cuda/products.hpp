#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

/// cuBLASLt on the current device.
class Products {
 public:
  /// As NVIDIA recommends for Hopper and later.
  static constexpr size_t kWorkspaceBytes = size_t{32} << 20U;
  static constexpr unsigned kMostChoices = 8;

  Products(cudaStream_t stream, Buffer workspace);
  ~Products();

  /// `size` with each of the library's first `most` algorithms for it; empty if it has none.
  std::vector<Shape> withAlgorithms(Precision precision, const Shape& size, unsigned most);

  /// Queues all the repeats on the stream. Throws LaunchRefused.
  void launch(const Product& product);

  static std::string libraryVersion();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace burnin::sdc
