#include "workload-images/worker/network/needs.hpp"

#include <fmt/core.h>
#include <netinet/in.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "core/api/reasons.hpp"
#include "machine/system/files.hpp"
#include "machine/system/inconclusive.hpp"
#include "workload-images/worker/health/sysfs.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kMiB = uint64_t{1} << 20U;
// Far above runtimes' default limits, and enough for the buffers of NCCL and UCX.
constexpr uint64_t kLockableBytes = 4096 * kMiB;

bool canOpenVerbs(const fs::path& folder) {
  std::error_code absent;
  return std::ranges::any_of(fs::directory_iterator(folder, absent), [](const auto& entry) {
    return entry.path().filename().string().starts_with("uverbs") && canOpenDevice(entry.path());
  });
}

void requireRdma(const fs::path& dev, const std::string& sysfs) {
  if (!canOpenVerbs(dev / "infiniband")) {
    throw Inconclusive(reasons::kRdmaUnavailable,
                       "the pod can open no device in /dev/infiniband; set pod.rdma.resource to what the "
                       "cluster's RDMA device plugin offers, such as rdma/ib");
  }
  const auto ports = readPorts(sysfs, false);
  if (std::ranges::count(ports, PortState::Active, &PortReading::state) > 0) return;
  throw Inconclusive(reasons::kRdmaUnavailable,
                     ports.empty()
                         ? "the pod sees no RDMA port; attach the RDMA network with pod.annotations, "
                           "or set pod.hostNetwork: true"
                         : fmt::format("none of the pod's {} RDMA ports is active; check their "
                                       "cables and the subnet manager",
                                       ports.size()));
}

/// Asks the kernel, since a capability lifts the limit only outside a user namespace. No page is touched.
void requireLockedMemory() {
  rlimit limit{};
  getrlimit(RLIMIT_MEMLOCK, &limit);
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_MEMLOCK, &limit);

  void* range = mmap(nullptr, kLockableBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (range == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "cannot map memory");
  const bool locked = mlock2(range, kLockableBytes, MLOCK_ONFAULT) == 0;
  munmap(range, kLockableBytes);
  if (locked) return;
  throw Inconclusive(
      reasons::kMemoryLockLimited,
      fmt::format("the pod may lock only {} KiB of memory; set pod.lockMemory: true and keep its "
                  "user root, or give the container runtime LimitMEMLOCK=infinity",
                  limit.rlim_max / 1024));
}

void requireSharedMemory(const fs::path& folder, uint64_t bytes) {
  std::error_code absent;
  const auto space = fs::space(folder, absent);
  const auto capacity = absent ? 0 : space.capacity;
  if (capacity >= bytes) return;
  throw Inconclusive(reasons::kSharedMemoryTooSmall,
                     fmt::format("/dev/shm holds {} MiB, and pod.sharedMemory asks for {}; raise the pod's "
                                 "memory limit, or remove a mount of your own there",
                                 capacity / kMiB, bytes / kMiB));
}

void requireFreePort(uint16_t port) {
  const int error = errorOfListening(port);
  if (error == 0) return;
  throw Inconclusive(reasons::kPortInUse,
                     fmt::format("a group needs the node's port {} for SSH ({}); stop what "
                                 "listens there, or leave out pod.hostNetwork",
                                 port, std::strerror(error)));
}

}  // namespace

int errorOfListening(uint16_t port) {
  const int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  // As the SSH server does, so that the last run's closing connections are not in the way.
  const int reuse = 1;
  setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse);
  const sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port)};
  const int error = bind(probe, reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0 ? 0 : errno;
  close(probe);
  return error;
}

void requireNetwork(const NetworkNeeds& needs, const fs::path& dev, const std::string& sysfs) {
  if (needs.rdma) requireRdma(dev, sysfs);
  if (needs.lockedMemory) requireLockedMemory();
  if (needs.sharedMemoryBytes) requireSharedMemory(dev / "shm", *needs.sharedMemoryBytes);
  if (needs.freePort) requireFreePort(*needs.freePort);
}

}  // namespace burnin::worker
