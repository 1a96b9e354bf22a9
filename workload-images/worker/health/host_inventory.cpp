#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "core/formats/lines.hpp"
#include "machine/system/kernel_files.hpp"
#include "machine/system/numa.hpp"
#include "workload-images/worker/health/inventory.hpp"
#include "workload-images/worker/health/pci.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

/// What the `file` of each of `folders` says, each text once.
std::set<std::string> distinctTexts(const std::vector<fs::path>& folders, const char* file) {
  std::set<std::string> texts;
  for (const auto& folder : folders) texts.insert(firstLineOf(folder / file));
  texts.erase("");
  return texts;
}

std::string cpuModelOf(const fs::path& cpus) {
  std::ifstream info("/proc/cpuinfo");
  for (std::string line; std::getline(info, line);) {
    if (line.starts_with("model name"))
      return fmt::format("{}", fmt::join(wordsOf(textAfter(line, ":")), " "));
  }
  // Arm's cores have a number and no name.
  const auto number = firstLineOf(cpus / "cpu0/regs/identification/midr_el1");
  return number.empty() ? "" : "Arm MIDR " + number;
}

std::string iommuModeOf(const fs::path& sysfs) {
  if (!isPresent(sysfs / "kernel")) return {};
  const auto groups = entriesOf(sysfs / "kernel/iommu_groups");
  if (groups.empty()) return "off";
  // By the majority, since a device that is lent to a guest has a mode of its own.
  int balance = 0;
  for (const auto& group : groups) {
    const auto type = firstWordOf(group / "type");
    if (type == "identity") ++balance;
    if (type.starts_with("DMA")) --balance;
  }
  if (balance == 0) return "on";
  return balance > 0 ? "passthrough" : "translated";
}

/// Whether it sends peers' traffic by way of the CPU. Only CAP_SYS_ADMIN reads past a header's 64 bytes.
std::optional<bool> hasAcsOn(const fs::path& bridge) {
  constexpr size_t kFirstCapability = 0x100;
  constexpr uint32_t kAcs = 0x000d;
  constexpr uint32_t kValidatesOrRedirects = 0x1U | 0x4U | 0x8U;
  std::array<uint32_t, 1024> config{};
  std::ifstream(bridge / "config", std::ios::binary)
      .read(reinterpret_cast<char*>(config.data()), sizeof config);
  size_t place = kFirstCapability / 4;
  // An odd list may loop.
  for (size_t steps = 0; steps < config.size() && place >= kFirstCapability / 4 && place + 1 < config.size();
       ++steps) {
    if ((config[place] & 0xffffU) == kAcs) return (config[place + 1] >> 16U & kValidatesOrRedirects) != 0;
    place = config[place] >> 22U;
  }
  return std::nullopt;
}

std::string acsOf(const std::string& sysfs) {
  std::vector<bool> states;
  for (const auto& function : pciFunctionsIn(sysfs)) {
    if (!firstWordOf(function / "class").starts_with("0x0604")) continue;
    if (const auto on = hasAcsOn(function)) states.push_back(*on);
  }
  if (states.empty()) return {};
  return fmt::format("on for {} of {} bridges", std::count(states.begin(), states.end(), true),
                     states.size());
}

/// By the blocks that are installed. What is left of them for programs varies with the kernel and its
/// options.
uint64_t installedBytes(const std::string& sysfs, const std::vector<NumaNode>& nodes) {
  const auto digits = firstWordOf(fs::path{sysfs} / "devices/system/memory/block_size_bytes");
  uint64_t blockBytes = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), blockBytes, 16);
  std::set<std::string> blocks;
  uint64_t managed = 0;
  for (const auto& node : nodes) {
    blocks.merge(memoryBlocksOf(sysfs, node.id));
    managed += node.totalBytes;
  }
  return std::max<uint64_t>(managed, blocks.size() * blockBytes);
}

std::string inGibibytes(uint64_t bytes) {
  return fmt::format("{:.0f}", std::round(static_cast<double>(bytes) / (1U << 30U)));
}

void addMemory(Inventory& inventory, const std::string& sysfs) {
  auto nodes = readNumaNodes(sysfs);
  for (const auto& node : nodes)
    addPart(inventory, "numa", node.name(), {{"memory", inGibibytes(installedBytes(sysfs, {node}))}});
  // A GPU's memory is a node only while its driver says so.
  std::erase_if(nodes, [](const NumaNode& node) { return node.cpus.empty(); });
  const auto bytes = nodes.empty() ? static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE))
                                   : installedBytes(sysfs, nodes);
  addPart(inventory, kNodePart, "", {{"memory", inGibibytes(bytes)}});
}

}  // namespace

void addHostParts(Inventory& inventory, const std::string& sysfs) {
  const fs::path root{sysfs};
  const auto cpus = numberedEntriesOf(root / "devices/system/cpu", "cpu");
  const auto cores = distinctTexts(cpus, "topology/thread_siblings_list").size();
  const auto board =
      firstLineOf(root / "class/dmi/id/sys_vendor") + " " + firstLineOf(root / "class/dmi/id/product_name");
  utsname system{};
  uname(&system);
  addPart(inventory, kNodePart, "",
          {{"board", fmt::format("{}", fmt::join(wordsOf(board), " "))},
           {"bios", firstLineOf(root / "class/dmi/id/bios_version")},
           {"cpu", cpuModelOf(root / "devices/system/cpu")},
           {"cores", cores > 0 ? std::to_string(cores) : ""},
           {"governor", fmt::format("{}", fmt::join(distinctTexts(cpus, "cpufreq/scaling_governor"), ", "))},
           {"kernel", static_cast<const char*>(system.release)},
           {"iommu", iommuModeOf(root)},
           {"acs", acsOf(sysfs)},
           {"driver", firstLineOf(root / "module/nvidia/version")}});
  addMemory(inventory, sysfs);
}

Inventory readMachine(const std::string& sysfs) {
  Inventory inventory;
  addHostParts(inventory, sysfs);
  addAdapters(inventory, sysfs);
  addDisks(inventory, sysfs);
  return inventory;
}

}  // namespace burnin::worker
