// What the kernel says of a machine: its inventory, ports and counters of errors.

#include "workload-images/worker/health/sysfs.hpp"
#include "core/formats/lines.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/unit/worker/health_sysfs.hpp"
#include "workload-images/worker/health/error_counters.hpp"
#include "workload-images/worker/health/inventory.hpp"

namespace burnin::fuzz {
namespace {

/// Each file of a small machine, with its healthy content.
std::map<std::filesystem::path, std::string> playMachine(const std::filesystem::path& root) {
  const fixtures::PlayedSysfs sysfs{root};
  sysfs.set(sysfs.addFunction(1, "0x030200", "0x10de"), {{"config", "\xde\x10"}});
  sysfs.set(sysfs.addAdapter("mlx5_0", 2) + "/infiniband/mlx5_0/ports/1",
            {{"counters/link_downed", "0"}, {"gids/0", "fe80:0000:0000:0000:0001:0002:0003:0004"}});
  sysfs.addNvme(0, 3);
  sysfs.setNumaNode(0, "0-7", 4096, 1024);
  sysfs.setDimm("mc0/dimm0", 0, 0);
  sysfs.set("", {{"class/dmi/id/sys_vendor", "Maker"},
                 {"devices/system/memory/block_size_bytes", "8000000"},
                 {"kernel/iommu_groups/0/type", "identity"}});
  std::map<std::filesystem::path, std::string> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator{root}) {
    if (entry.is_regular_file()) files[entry.path()] = readFile(entry.path());
  }
  return files;
}

/// A line's first byte picks a file, and the rest is its content.
void fuzzSysfs(std::string_view text) {
  static const ScratchFolder kFolder;
  static const auto kHealthy = playMachine(kFolder.path());
  std::map<std::filesystem::path, std::string> changed;
  LineSplitter{[&](std::string_view line) {
    if (line.empty()) return;
    const auto place = static_cast<unsigned char>(line.front()) % std::ssize(kHealthy);
    changed[std::next(kHealthy.begin(), place)->first] = line.substr(1);
  }}.feed(text);
  for (const auto& [path, content] : changed) writeFile(path, content);

  const std::string sysfs = kFolder.path();
  const ResultDocument document{.verdict = Verdict::Passed, .inventory = worker::readMachine(sysfs)};
  require(parseDocument(formatDocument(document)).inventory == document.inventory,
          "an inventory reaches the operator");
  worker::readPorts(sysfs, true);
  worker::readSlots(sysfs);
  worker::gpusOffTheBus(sysfs);
  worker::readMemoryErrors(sysfs);
  for (const auto& [address, counter] : worker::findPcieCounters(sysfs)) worker::readPcieErrors(counter);

  for (const auto& [path, content] : changed) writeFile(path, kHealthy.at(path));
}

}  // namespace

Targets sysfsTargets() { return {{"sysfs", fuzzSysfs}}; }

}  // namespace burnin::fuzz
