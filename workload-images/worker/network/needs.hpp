#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace burnin::worker {

/// What a campaign asked of the pod, and the test relies on.
struct NetworkNeeds {
  bool rdma = false;
  bool lockedMemory = false;
  std::optional<uint64_t> sharedMemoryBytes;
  /// A TCP port that the pod will listen on, in the node's own network.
  std::optional<uint16_t> freePort;
};

/// The errno that a server on this TCP port would get, or 0.
int errorOfListening(uint16_t port);

/// Throws Inconclusive for the first need that this pod does not meet, with the fix in its message.
/// `dev` and `sysfs` are where those are mounted.
void requireNetwork(const NetworkNeeds& needs, const std::filesystem::path& dev, const std::string& sysfs);

}  // namespace burnin::worker
