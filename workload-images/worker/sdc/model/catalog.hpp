#pragma once

#include <string>
#include <vector>

#include "workload-images/worker/sdc/kernels/format.hpp"
#include "workload-images/worker/sdc/kernels/probes.hpp"

namespace burnin::sdc {

/// One kind of work with its check, as findings and --kernels name it.
struct Kernel {
  enum class Family { KnownProduct, AgreedProduct, Probe, Memory, HostCopy, PeerCopy };

  std::string name;
  Family family = Family::Memory;
  /// The name of its throughput.
  std::string measurement;
  Precision precision = Precision::Fp64;
  Probe probe = Probe::Fp32;
  /// Its shape's, once it belongs to a device. Such a kernel blames nobody.
  std::string knownBug;

  bool isProduct() const { return family == Family::KnownProduct || family == Family::AgreedProduct; }
};

using Kernels = std::vector<Kernel>;

/// Those named, or all if none is, in the order in which an iteration runs them.
Kernels kernelsNamed(const std::vector<std::string>& names);

std::vector<std::string> kernelNames();

}  // namespace burnin::sdc
