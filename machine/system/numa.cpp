#include "machine/system/numa.hpp"

#include <algorithm>
#include <fstream>

#include "core/formats/lines.hpp"
#include "machine/system/kernel_files.hpp"

namespace burnin {
namespace {

std::filesystem::path nodesFolder(const std::string& sysfs) {
  return std::filesystem::path{sysfs} / "devices/system/node";
}

CpuSet cpusListedIn(const std::filesystem::path& file) {
  try {
    return parseCpus(firstWordOf(file));
  } catch (const std::invalid_argument&) {
    return {};
  }
}

/// Each line reads like "7f3c00000000 default anon=512 N0=500 N1=12", in the order of addresses.
std::string mappingAt(const void* address) {
  std::ifstream mappings("/proc/self/numa_maps");
  std::string found;
  for (std::string line; std::getline(mappings, line);) {
    uintptr_t start = 0;
    std::from_chars(line.data(), line.data() + line.size(), start, 16);
    if (start <= reinterpret_cast<uintptr_t>(address)) found = line;
  }
  return found;
}

}  // namespace

std::vector<NumaNode> readNumaNodes(const std::string& sysfs) {
  constexpr std::string_view kStem = "node";
  std::vector<NumaNode> nodes;
  for (const auto& folder : numberedEntriesOf(nodesFolder(sysfs), kStem)) {
    const auto bytes = [&](const char* label) {
      return countIn(folder / "meminfo", label).value_or(0) * 1024;
    };
    const auto id = numberIn<uint16_t>(folder.filename().string().substr(kStem.size()));
    if (!id || bytes("MemTotal:") == 0) continue;
    nodes.push_back({*id, cpusListedIn(folder / "cpulist"), bytes("MemTotal:"), bytes("MemFree:"),
                     bytes("Active(file):") + bytes("Inactive(file):")});
  }
  std::ranges::sort(nodes, {}, &NumaNode::id);
  return nodes;
}

std::set<std::string> memoryBlocksOf(const std::string& sysfs, int node) {
  std::set<std::string> blocks;
  for (const auto& block : numberedEntriesOf(nodesFolder(sysfs) / ("node" + std::to_string(node)), "memory"))
    blocks.insert(block.filename());
  return blocks;
}

std::optional<double> shareOnNode(const void* address, int node) {
  const auto mapping = mappingAt(address);
  const auto pages = numberIn<double>(wordAfter(mapping, " anon="));
  if (pages.value_or(0) == 0) return std::nullopt;
  return numberIn<double>(wordAfter(mapping, " N" + std::to_string(node) + "=")).value_or(0) / *pages;
}

}  // namespace burnin
