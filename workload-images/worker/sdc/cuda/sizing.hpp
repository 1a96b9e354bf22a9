#pragma once

#include <algorithm>
#include <bit>

#include "workload-images/worker/sdc/model/device.hpp"

/// How much work suits a GPU. It follows from the model alone, never from a timing: like GPUs must do like
/// work.
namespace burnin::sdc {

struct GpuSize {
  unsigned units = 0;
  /// How many times faster it is in FP32 than in FP64: 2 on an H100, 64 on an L4.
  unsigned fp64Ratio = 2;
};

constexpr unsigned fp64DivisorOf(const GpuSize& gpu) { return std::max(1U, gpu.fp64Ratio / 4); }

/// The faster a precision, the deeper its product must be for the check to cost as little. The slower a GPU,
/// the shallower it must be for three repeats to fit a turn.
constexpr size_t depthOf(Precision precision, const GpuSize& gpu) {
  constexpr unsigned kUnitsOfAnA100 = 108;
  size_t depth = 131072;
  if (precision == Precision::Tf32) depth = 65536;
  if (precision == Precision::Fp32) depth = 16384;
  if (precision == Precision::Fp64) depth = 16384 / fp64DivisorOf(gpu);
  depth /= std::bit_ceil((kUnitsOfAnA100 + gpu.units - 1) / gpu.units);
  // Just short of a power of two, so that rows do not share cache sets.
  return std::max<size_t>(std::bit_floor(depth), 512) - 128;
}

/// Every output has as many elements as give each SM several tiles.
inline Shape sizeOf(Precision precision, const GpuSize& gpu) {
  // At its power limit, an H100 does 8% more in FP8 with this shape than with a square.
  if (precision == Precision::Fp8) return {2048, WeighOutputs::kMostColumns, depthOf(precision, gpu)};
  return {4096, 4096, depthOf(precision, gpu)};
}

}  // namespace burnin::sdc
