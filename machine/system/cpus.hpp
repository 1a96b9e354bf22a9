#pragma once

#include <sched.h>

#include <array>
#include <cerrno>
#include <set>
#include <string>
#include <system_error>
#include <vector>

namespace burnin {

/// Room for the 8192 CPUs that Linux supports; one cpu_set_t holds 1024.
using CpuMask = std::array<cpu_set_t, 8>;

/// The CPUs on which the calling thread may run.
inline std::vector<int> allowedCpus() {
  CpuMask mask{};
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot list the CPUs");
  }
  std::vector<int> cpus;
  for (int cpu = 0; cpu < static_cast<int>(mask.size()) * CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

inline void pinThisThread(const std::set<int>& cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  if (sched_setaffinity(0, sizeof mask, mask.data()) != 0) {
    throw std::system_error(errno, std::generic_category(),
                            "cannot run on CPU " + std::to_string(*cpus.begin()));
  }
}

inline void pinThisThread(int cpu) { pinThisThread(std::set{cpu}); }

}  // namespace burnin
