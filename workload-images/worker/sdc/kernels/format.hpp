#pragma once

#include "workload-images/worker/sdc/kernels/bits.hpp"

namespace burnin::sdc {

enum class Precision { Fp64, Fp32, Tf32, Fp16, Bf16, Fp8, Int8 };

/// Always wide: a narrow output would be rounded.
enum class Output { Fp64, Fp32, Int32 };

BURNIN_PORTABLE size_t bytesOf(Output output) { return output == Output::Fp64 ? 8 : 4; }

/// How the operands of a precision are stored, and how far its arithmetic is exact.
struct Format {
  unsigned bytes = 0;
  /// Zero for integers.
  unsigned exponentBits = 0;
  /// Integers up to 2^operandBits reach the multiplier unchanged.
  unsigned operandBits = 0;
  /// Sums up to 2^sumBits are exact in any order, with at least a bit to spare.
  unsigned sumBits = 0;
  Output output = Output::Fp32;

  BURNIN_PORTABLE unsigned mantissaBits() const { return bytes * 8 - 1 - exponentBits; }
  BURNIN_PORTABLE unsigned perWord() const { return 8 / bytes; }
};

/// Tensor cores truncate as they add, and in FP8 Ada's and Hopper's keep only 14 bits.
constexpr Format formatOf(Precision precision) {
  switch (precision) {
    case Precision::Fp64:
      return {8, 11, 53, 52, Output::Fp64};
    case Precision::Fp32:  // NVIDIA_TF32_OVERRIDE can turn it into TF32.
    case Precision::Tf32:
      return {4, 8, 11, 22, Output::Fp32};
    case Precision::Fp16:
      return {2, 5, 11, 22, Output::Fp32};
    case Precision::Bf16:
      return {2, 8, 8, 22, Output::Fp32};
    case Precision::Fp8:
      return {1, 4, 4, 12, Output::Fp32};
    case Precision::Int8:
      break;
  }
  return {1, 0, 6, 30, Output::Int32};
}

/// The bits of an integer that the format holds exactly.
BURNIN_PORTABLE Word encode(const Format& format, int64_t value) {
  if (format.exponentBits == 0 || value == 0) return static_cast<Word>(value) & lowBits(format.bytes * 8);
  const auto wide = bitsAs<Word>(static_cast<double>(value));
  const Word exponent = ((wide >> 52U) & 0x7ffU) - 1023 + lowBits(format.exponentBits - 1);
  return (wide >> 63U) << (format.bytes * 8 - 1) | exponent << format.mantissaBits() |
         (wide & lowBits(52)) >> (52 - format.mantissaBits());
}

}  // namespace burnin::sdc
