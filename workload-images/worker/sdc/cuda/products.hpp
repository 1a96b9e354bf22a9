#pragma once

#include <cuda_runtime_api.h>

#include <memory>
#include <optional>

#include "workload-images/worker/sdc/model/device.hpp"

namespace burnin::sdc {

/// cuBLASLt on the current device.
class Products {
 public:
  /// As NVIDIA recommends for Hopper and later.
  static constexpr size_t kWorkspaceBytes = size_t{32} << 20U;

  Products(cudaStream_t stream, Buffer workspace);
  ~Products();

  /// Describes the algorithm that the library has for it, if any.
  std::optional<std::string> algorithmFor(Precision precision, const Shape& shape);

  /// Queues all the repeats on the stream.
  void launch(const Product& product);

  static std::string libraryVersion();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace burnin::sdc
