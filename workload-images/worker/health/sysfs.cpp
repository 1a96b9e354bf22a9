#include "workload-images/worker/health/sysfs.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
#include <functional>

#include "core/formats/lines.hpp"
#include "machine/system/environment.hpp"
#include "machine/system/kernel_files.hpp"
#include "workload-images/worker/health/pci.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

// With their widths in bits. Counters of congestion are left out, as they are no fault of the port.
constexpr std::array<std::pair<const char*, unsigned>, 6> kErrorCounters{
    {{kLinkDowned, 8},
     {"link_error_recovery", 8},
     {"symbol_error", 16},
     {"port_rcv_errors", 16},
     {"local_link_integrity_errors", 4},
     {"excessive_buffer_overrun_errors", 4}}};

bool isInfiniBand(const fs::path& port) { return firstWordOf(port / "link_layer") == "InfiniBand"; }

// The files read like "4: ACTIVE" and "5: LinkUp".
PortState stateOf(const fs::path& port) {
  const auto state = firstWordOf(port / "state");
  if (state == "4:" || state == "5:") return PortState::Active;
  if (state == "2:" || state == "3:") return PortState::Waiting;
  if (state != "1:") return PortState::Unknown;
  // A RoCE port calls itself disabled whenever it has no carrier.
  const bool disabled = firstWordOf(port / "phys_state") == "3:" && isInfiniBand(port);
  return disabled ? PortState::Disabled : PortState::Down;
}

std::string guidOf(const fs::path& adapter, const fs::path& port) {
  // A RoCE port's addresses follow its network interface, so there only the adapter has a lasting GUID.
  if (!isInfiniBand(port)) return firstWordOf(adapter / "node_guid");
  const auto gid = firstWordOf(port / "gids/0");
  constexpr size_t kPrefix = std::string_view{"fe80:0000:0000:0000:"}.size();
  return gid.size() > kPrefix ? gid.substr(kPrefix) : firstWordOf(adapter / "node_guid");
}

DeviceReport identify(const fs::path& adapter, const fs::path& port) {
  const auto board = firstWordOf(adapter / "board_id");
  std::error_code error;
  return {.name = adapter.filename() / port.filename(),
          .model = board + (board.empty() ? "" : " ") + firstWordOf(port / "link_layer"),
          .uuid = guidOf(adapter, port),
          .pciAddress = fs::read_symlink(adapter / "device", error).filename()};
}

std::map<std::string, PortCounter> countersOf(const fs::path& port) {
  std::map<std::string, PortCounter> counters;
  for (const auto& [name, bits] : kErrorCounters) {
    if (const auto value = countIn(port / "counters" / name)) {
      counters[name] = {*value, *value == (uint64_t{1} << bits) - 1};
    }
  }
  return counters;
}

/// The kernel shows them only in the device's own network namespace, which is seldom the pod's.
std::map<std::string, PortCounter> countersOf(const fs::path& adapter, const fs::path& port) {
  auto counters = countersOf(port);
  const fs::path host = variableOrEmpty("BURNIN_HOST_SYSFS");
  if (!counters.empty() || host.empty()) return counters;
  return countersOf(host / "class/infiniband" / adapter.filename() / "ports" / port.filename());
}

std::vector<fs::path> nvidiaGpusIn(const std::string& sysfs) {
  auto devices = pciFunctionsIn(sysfs);
  std::erase_if(devices, std::not_fn(isNvidiaGpu));
  return devices;
}

}  // namespace

std::map<std::string, Slot> readSlots(const std::string& sysfs) {
  std::map<std::string, Slot> slots;
  for (const auto& device : nvidiaGpusIn(sysfs)) {
    // The entry is a link into the tree of devices, where its parent is the port.
    const auto port = device / "..";
    slots[device.filename()] = {pcieWidthIn(port / "max_link_width"),
                                pcieGenerationIn(port / "max_link_speed")};
  }
  return slots;
}

std::vector<PortReading> readPorts(const std::string& sysfs, bool withCounters) {
  std::vector<PortReading> ports;
  for (const auto& adapter : entriesOf(fs::path{sysfs} / "class/infiniband")) {
    for (const auto& port : entriesOf(adapter / "ports")) {
      ports.push_back({.identity = identify(adapter, port),
                       .virtualFunction = isVirtualFunction(adapter / "device"),
                       .state = stateOf(port),
                       .gigabits = numberIn<double>(firstWordOf(port / "rate")),
                       .infiniBand = isInfiniBand(port)});
      if (withCounters) ports.back().counters = countersOf(adapter, port);
    }
  }
  return ports;
}

std::string verbsDeviceOf(const std::string& sysfs, const std::string& adapter) {
  for (const auto& device : entriesOf(fs::path{sysfs} / "class/infiniband_verbs")) {
    if (firstWordOf(device / "ibdev") == adapter) return device.filename();
  }
  return {};
}

std::vector<std::string> gpusOffTheBus(const std::string& sysfs) {
  std::vector<std::string> addresses;
  for (const auto& device : nvidiaGpusIn(sysfs)) {
    // `vendor` is the kernel's memory, but `config` asks the device. No answer reads as ones, as does a
    // healthy virtual function's vendor.
    std::string vendor(2, '\0');
    std::ifstream config;
    config.rdbuf()->pubsetbuf(nullptr, 0);
    config.open(device / "config", std::ios::binary);
    config.read(vendor.data(), std::ssize(vendor));
    if (vendor == "\xff\xff" && !isVirtualFunction(device)) addresses.push_back(device.filename());
  }
  return addresses;
}

}  // namespace burnin::worker
