#include "machine/system/memory_policy.hpp"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdint>

// By system call, since libnuma would have to travel in the bundle.
namespace burnin {
namespace {

constexpr size_t kMaxNodes = 1024;
constexpr size_t kWordBits = 64;
using Mask = std::array<uint64_t, kMaxNodes / kWordBits>;
// The kernel uses one bit fewer than it is told.
constexpr size_t kMaskBits = kMaxNodes + 1;

std::set<int> askForNodes(uint64_t flags) {
  Mask mask{};
  std::set<int> nodes;
  if (syscall(SYS_get_mempolicy, nullptr, mask.data(), kMaskBits, nullptr, flags) != 0) return nodes;
  for (size_t node = 0; node < kMaxNodes; ++node) {
    if ((mask[node / kWordBits] >> node % kWordBits & 1U) != 0) nodes.insert(static_cast<int>(node));
  }
  return nodes;
}

}  // namespace

bool setMemoryNodes(const std::set<int>& nodes, MemoryPolicy policy) {
  Mask mask{};
  for (const size_t node : nodes) mask.at(node / kWordBits) |= uint64_t{1} << node % kWordBits;
  const int mode = policy == MemoryPolicy::Bind ? MPOL_BIND : MPOL_PREFERRED;
  return syscall(SYS_set_mempolicy, mode, mask.data(), kMaskBits) == 0;
}

std::set<int> currentMemoryNodes() { return askForNodes(0); }

std::set<int> allowedMemoryNodes() { return askForNodes(MPOL_F_MEMS_ALLOWED); }

}  // namespace burnin
