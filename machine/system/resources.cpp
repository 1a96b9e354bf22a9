#include "machine/system/resources.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/formats/lines.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/files.hpp"

namespace burnin {
namespace {

/// Nothing when the file is absent or says that there is no limit ("max", -1).
std::optional<uint64_t> limitIn(const std::filesystem::path& file, size_t word = 0) {
  if (access(file.c_str(), R_OK) != 0) return std::nullopt;
  const auto content = readFile(file);
  const auto words = wordsOf(content);
  return word < words.size() ? numberIn<uint64_t>(words[word]) : std::nullopt;
}

int withinQuota(int cpus, std::optional<uint64_t> quota, std::optional<uint64_t> period) {
  if (!quota || period.value_or(0) == 0) return cpus;
  return static_cast<int>(std::clamp<uint64_t>(*quota / *period, 1, cpus));
}

}  // namespace

Resources withinCgroup(Resources machine, const std::filesystem::path& cgroup) {
  auto& [cpus, memoryBytes] = machine;
  cpus = withinQuota(cpus, limitIn(cgroup / "cpu.max"), limitIn(cgroup / "cpu.max", 1));
  cpus =
      withinQuota(cpus, limitIn(cgroup / "cpu/cpu.cfs_quota_us"), limitIn(cgroup / "cpu/cpu.cfs_period_us"));
  for (const auto* file : {"memory.max", "memory/memory.limit_in_bytes"}) {
    memoryBytes = std::min(memoryBytes, limitIn(cgroup / file).value_or(memoryBytes));
  }
  return machine;
}

Resources usableResources() {
  const auto memoryBytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return withinCgroup({static_cast<int>(allowedCpus().size()), memoryBytes}, "/sys/fs/cgroup");
}

std::filesystem::path devFolder() {
  const char* folder = std::getenv("BURNIN_DEV");
  return folder != nullptr ? folder : "/dev";
}

std::filesystem::path rdmaDevices() { return devFolder() / "infiniband"; }

}  // namespace burnin
