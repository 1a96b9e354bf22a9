#pragma once

#include <cstdint>
#include <filesystem>

namespace burnin {

struct Resources {
  int cpus = 0;
  uint64_t memoryBytes = 0;

  bool operator==(const Resources&) const = default;
};

/// `machine`, cut down to the limits of the cgroup (v1 or v2) that is mounted at `cgroup`.
Resources withinCgroup(Resources machine, const std::filesystem::path& cgroup);

/// What this container may use.
Resources usableResources();

/// $BURNIN_DEV or /dev.
std::filesystem::path devFolder();

/// The folder of the RDMA devices that this container was given.
std::filesystem::path rdmaDevices();

}  // namespace burnin
