#include "workload-images/worker/host/memory_plan.hpp"

#include <algorithm>
#include <fstream>
#include <iterator>

#include "core/formats/lines.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/environment.hpp"
#include "machine/system/kernel_files.hpp"
#include "machine/system/memory_policy.hpp"
#include "workload-images/worker/host/options.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kLeastShare = 32 * kMebibyte;
/// stressapptest wants several of its pages free for each thread.
constexpr uint64_t kBytesPerThread = 8 * kMebibyte;

void lowerTo(std::optional<uint64_t>& least, std::optional<uint64_t> value) {
  if (value) least = std::min(least.value_or(*value), *value);
}

/// Has the files of both versions of cgroups.
std::optional<uint64_t> roomInCgroup(const fs::path& group) {
  const auto stat = group / "memory.stat";
  std::optional<uint64_t> limit = countIn(stat, "hierarchical_memory_limit");
  for (const auto* file : {"memory.max", "memory.high", "memory.limit_in_bytes"})
    lowerTo(limit, countIn(group / file));
  if (!limit) return std::nullopt;
  const auto used =
      countIn(group / "memory.current").value_or(countIn(group / "memory.usage_in_bytes").value_or(0));
  const auto cached =
      countIn(stat, "total_inactive_file").value_or(countIn(stat, "inactive_file").value_or(0));
  return *limit - std::min(*limit, used - std::min(used, cached));
}

}  // namespace

std::optional<uint64_t> roomInCgroups(const fs::path& mount, const fs::path& membership) {
  std::optional<uint64_t> room;
  std::ifstream lines(membership);
  // "0::/path" in version 2, and "4:memory:/path" in version 1.
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("0::") && !hasText(line, ":memory:")) continue;
    auto group = line.starts_with("0::") ? mount : mount / "memory";
    lowerTo(room, roomInCgroup(group));
    for (const auto& step : fs::path{textAfter(line, ":/")}) lowerTo(room, roomInCgroup(group /= step));
  }
  return room;
}

uint64_t freeMemory(const std::vector<NumaNode>& nodes) {
  std::optional<uint64_t> least = countIn("/proc/meminfo", "MemAvailable:").value_or(0) * 1024;
  // MemAvailable includes the memory of Grace's GPUs.
  std::optional<uint64_t> ofSockets;
  for (const auto& node : nodes) {
    if (!node.cpus.empty()) ofSockets = ofSockets.value_or(0) + node.freeBytes + node.cachedBytes;
  }
  lowerTo(least, ofSockets);
  lowerTo(least, roomInCgroups("/sys/fs/cgroup", "/proc/self/cgroup"));
  lowerTo(least, numberIn<uint64_t>(variableOrEmpty("BURNIN_MEMORY_LIMIT")));
  return *least;
}

uint64_t marginOf(uint64_t freeBytes) { return std::max(256 * kMebibyte, freeBytes / 16); }

std::vector<MemoryShare> planMemory(const std::vector<NumaNode>& nodes, const MemoryLimits& limits) {
  const bool hasMemoryAlone =
      std::ranges::any_of(nodes, [](const NumaNode& node) { return node.cpus.empty(); });
  std::vector<MemoryShare> shares;
  uint64_t onNodes = 0;
  for (const auto& node : nodes) {
    MemoryShare share{.node = node, .bound = limits.bindable.contains(node.id)};
    std::ranges::set_intersection(node.cpus, limits.allowedCpus, std::inserter(share.cpus, share.cpus.end()));
    if (share.cpus.empty()) continue;
    // Unless it is bound, a full node spills onto the others before it gives up its cache.
    share.bytes = node.freeBytes + (share.bound || !hasMemoryAlone ? node.cachedBytes : 0);
    onNodes += share.bytes;
    shares.push_back(share);
  }
  const auto freeBytes = std::min(limits.freeBytes, onNodes);
  if (freeBytes <= marginOf(freeBytes)) return {};
  const auto usable = static_cast<double>(freeBytes - marginOf(freeBytes)) / static_cast<double>(onNodes);
  for (auto& share : shares) {
    const auto most = static_cast<uint64_t>(static_cast<double>(share.bytes) * usable);
    share.bytes = std::min(most, std::max(kLeastShare, most / 100 * limits.percent));
    const auto cpus = share.cpus.size() * limits.usableCpus / limits.allowedCpus.size();
    share.threads =
        static_cast<int>(std::max<uint64_t>(1, std::min<uint64_t>(cpus, share.bytes / kBytesPerThread)));
  }
  std::erase_if(shares, [](const MemoryShare& share) { return share.bytes < kLeastShare; });
  return shares;
}

OnNode::OnNode(const MemoryShare& share) : earlierCpus_(allowedCpus()) {
  pinThisThread(share.cpus);
  if (share.bound) setMemoryNodes({share.node.id}, MemoryPolicy::Bind);
}

OnNode::~OnNode() {
  // To prefer no node is the default.
  setMemoryNodes({}, MemoryPolicy::Prefer);
  CpuMask mask{};
  for (const int cpu : earlierCpus_) CPU_SET_S(cpu, sizeof mask, mask.data());
  sched_setaffinity(0, sizeof mask, mask.data());
}

}  // namespace burnin::worker
