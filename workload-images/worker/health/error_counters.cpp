#include "workload-images/worker/health/error_counters.hpp"

#include "machine/system/kernel_files.hpp"
#include "workload-images/worker/health/pci.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

bool isWatchedEndpoint(const fs::path& function) {
  const auto kind = firstWordOf(function / "class");
  const auto vendor = firstWordOf(function / "vendor");
  const bool isAdapter = kind.starts_with("0x02") || kind.starts_with("0x0c06");
  // By vendor, since a BMC's display is of the same class as a GPU. 0x0680 is an NVSwitch.
  const bool isAccelerator =
      kind.starts_with("0x12") || ((vendor == "0x10de" || vendor == "0x1002") &&
                                   (kind.starts_with("0x03") || kind.starts_with("0x0680")));
  return (isAdapter || isAccelerator || isStorageController(function)) && !isVirtualFunction(function);
}

std::string kernelNameOf(const fs::path& function) {
  for (const auto* kind : {"infiniband", "nvme", "net"}) {
    if (const auto names = entriesOf(function / kind); !names.empty()) return names.front().filename();
  }
  return function.filename();
}

}  // namespace

std::map<std::string, PcieCounter> findPcieCounters(const std::string& sysfs) {
  std::map<std::string, PcieCounter> counters;
  for (const auto& function : pciFunctionsIn(sysfs)) {
    if (!isWatchedEndpoint(function)) continue;
    const PcieEndpoint endpoint{function.filename(), kernelNameOf(function)};
    for (const auto& folder : pciPathOf(function)) {
      auto& counter = counters[folder.filename()];
      counter.folder = folder;
      counter.endpoints.push_back(endpoint);
    }
  }
  return counters;
}

ErrorCounts readPcieErrors(const PcieCounter& counter) {
  return {countIn(counter.folder / "aer_dev_fatal", "TOTAL_ERR_FATAL"),
          countIn(counter.folder / "aer_dev_nonfatal", "TOTAL_ERR_NONFATAL"),
          countIn(counter.folder / "aer_dev_correctable", "TOTAL_ERR_COR")};
}

std::map<std::string, MemoryErrors> readMemoryErrors(const std::string& sysfs) {
  std::map<std::string, MemoryErrors> errors;
  for (const auto& controller : numberedEntriesOf(fs::path{sysfs} / "devices/system/edac/mc", "mc")) {
    bool byDimm = false;
    for (const auto& dimm : entriesOf(controller)) {
      if (!isPresent(dimm / "dimm_ue_count")) continue;
      byDimm = true;
      errors[controller.filename() / dimm.filename()] = {
          firstLineOf(dimm / "dimm_label"),
          {.fatal = countIn(dimm / "dimm_ue_count"), .corrected = countIn(dimm / "dimm_ce_count")}};
    }
    // The controller's totals include its DIMMs'.
    errors[controller.filename()].counts = {
        .fatal = countIn(controller / (byDimm ? "ue_noinfo_count" : "ue_count")),
        .corrected = countIn(controller / (byDimm ? "ce_noinfo_count" : "ce_count"))};
  }
  return errors;
}

}  // namespace burnin::worker
