#include "workload-images/worker/network/adapters.hpp"

#include <fstream>

#include "core/formats/lines.hpp"
#include "machine/system/files.hpp"
#include "machine/system/kernel_files.hpp"
#include "machine/system/resources.hpp"
#include "workload-images/worker/health/sysfs.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kAmazon = "0x1d0f";
constexpr size_t kVpdBytes = 512;

fs::path folderOf(const std::string& sysfs, const std::string& adapter) {
  return fs::path{sysfs} / "class/infiniband" / adapter;
}

Transport transportOf(const fs::path& folder, const fs::path& port) {
  const auto layer = firstWordOf(folder / "ports" / port / "link_layer");
  if (layer == "InfiniBand") return Transport::InfiniBand;
  // The kernel and the verbs library each have their word for it.
  const bool hasNoLayer = layer == "Unknown" || layer == "Unspecified";
  const auto vendor = firstWordOf(folder / "device/vendor");
  return hasNoLayer && (vendor.empty() || vendor == kAmazon) ? Transport::Efa : Transport::Roce;
}

bool vpdMarksSwitch(const fs::path& function) {
  // Unbuffered, since every four bytes are a slow request to the card.
  std::string vpd(kVpdBytes, '\0');
  std::ifstream file;
  file.rdbuf()->pubsetbuf(nullptr, 0);
  file.open(function / "vpd", std::ios::binary);
  file.read(vpd.data(), std::ssize(vpd));
  return hasText(vpd, "SW_MNG");
}

}  // namespace

std::vector<Adapter> readAdapters(const std::string& sysfs) {
  std::vector<Adapter> adapters;
  for (const auto& port : readPorts(sysfs, false)) {
    const fs::path path = port.identity.name;
    const std::string name = path.parent_path();
    const auto folder = folderOf(sysfs, name);
    const auto function = folder / (port.virtualFunction ? "device/physfn" : "device");
    const auto verbs = verbsDeviceOf(sysfs, name);
    std::error_code absent;
    adapters.push_back({.name = name,
                        .port = numberIn<int>(path.filename().string()).value_or(1),
                        .transport = transportOf(folder, path.filename()),
                        .active = port.state == PortState::Active,
                        .opens = !verbs.empty() && canOpenDevice(rdmaDevices() / verbs),
                        .gigabits = port.gigabits.value_or(0),
                        .function = fs::read_symlink(function, absent).filename(),
                        .chip = firstWordOf(function / "device"),
                        .virtualFunction = port.virtualFunction,
                        .marksSwitch = port.infiniBand && !port.virtualFunction && vpdMarksSwitch(function),
                        .waiting = port.state == PortState::Waiting,
                        .guid = port.identity.uuid,
                        .model = port.identity.model});
  }
  return adapters;
}

CpuSet cpusNear(const std::string& sysfs, const std::string& adapter) {
  try {
    return parseCpus(firstWordOf(folderOf(sysfs, adapter) / "device/local_cpulist"));
  } catch (const std::invalid_argument&) {
    return {};
  }
}

}  // namespace burnin::worker
