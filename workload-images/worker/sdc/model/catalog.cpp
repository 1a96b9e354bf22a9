#include "workload-images/worker/sdc/model/catalog.hpp"

#include <algorithm>
#include <array>

namespace burnin::sdc {
namespace {

using Family = Kernel::Family;

struct PrecisionNames {
  Precision precision;
  const char* inKernel;
  const char* inMeasurement;
};

constexpr std::array<PrecisionNames, 7> kPrecisions{{{Precision::Fp64, "fp64", "Fp64"},
                                                     {Precision::Fp32, "fp32", "Fp32"},
                                                     {Precision::Tf32, "tf32", "Tf32"},
                                                     {Precision::Fp16, "fp16", "Fp16"},
                                                     {Precision::Bf16, "bf16", "Bf16"},
                                                     {Precision::Fp8, "fp8", "Fp8"},
                                                     {Precision::Int8, "int8", "Int8"}}};

Kernel probeKernel(const char* name, const char* measurement, Probe probe) {
  return {.name = name, .family = Family::Probe, .measurement = measurement, .probe = probe};
}

Kernels allKernels() {
  Kernels kernels;
  for (const auto& [precision, inKernel, inMeasurement] : kPrecisions) {
    const std::string unit = precision == Precision::Int8 ? "gops" : "gflops";
    kernels.push_back(
        {std::string{"known-"} + inKernel, Family::KnownProduct, unit + "Known" + inMeasurement, precision});
    kernels.push_back(
        {std::string{"agree-"} + inKernel, Family::AgreedProduct, unit + "Agree" + inMeasurement, precision});
  }
  kernels.insert(kernels.end(), {probeKernel("cores-fp32", "gopsCoresFp32", Probe::Fp32),
                                 probeKernel("cores-fp64", "gopsCoresFp64", Probe::Fp64),
                                 probeKernel("integer", "gopsInteger", Probe::Integer),
                                 probeKernel("transcendental", "gopsTranscendental", Probe::Transcendental),
                                 probeKernel("shuffle", "gopsShuffle", Probe::Shuffle),
                                 probeKernel("shared-memory", "gopsSharedMemory", Probe::SharedMemory),
                                 {"memory", Family::Memory, "bandwidthMemory"},
                                 {"copy-host", Family::HostCopy},
                                 {"copy-peer", Family::PeerCopy}});
  return kernels;
}

}  // namespace

Kernels kernelsNamed(const std::vector<std::string>& names) {
  auto kernels = allKernels();
  std::erase_if(kernels, [&](const Kernel& kernel) {
    return !names.empty() && std::ranges::find(names, kernel.name) == names.end();
  });
  return kernels;
}

std::vector<std::string> kernelNames() {
  std::vector<std::string> names;
  for (const auto& kernel : allKernels()) names.push_back(kernel.name);
  return names;
}

}  // namespace burnin::sdc
