#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/formats/lines.hpp"
#include "machine/system/kernel_files.hpp"
#include "workload-images/worker/health/inventory.hpp"
#include "workload-images/worker/health/pci.hpp"

namespace burnin::worker {
namespace {

namespace fs = std::filesystem;

/// Parts of the models of volumes that pose as local disks, and come and go with tenants.
constexpr auto kVolumeModels = std::to_array<std::string_view>(
    {"Elastic Block Stor", "nvme_card-pd", "PersistentDisk", "MSFT NVMe Accelerator", "Virtual Disk",
     "Virtual disk", "Virtual NVMe", "BlockVolume", "QEMU HARDDISK", "SNAP Controller"});

/// Parts of the paths of such volumes: virtio, iSCSI, Fibre Channel, and USB, by which a BMC offers its
/// media.
constexpr auto kVolumePaths = std::to_array<std::string_view>({"/virtio", "/session", "/rport-", "/usb"});

/// Any more are a switch's ports for virtual functions.
constexpr size_t kMostRealPorts = 2;

/// The virtual functions of ConnectX-3 and later, and Azure's MANA.
constexpr auto kVirtualFunctionIds =
    std::to_array<std::string_view>({"0x15b3:0x1004", "0x15b3:0x1014", "0x15b3:0x1016", "0x15b3:0x1018",
                                     "0x15b3:0x101a", "0x15b3:0x101c", "0x15b3:0x101e", "0x1414:0x00ba"});

template <typename Number>
std::string amountText(std::optional<Number> amount) {
  return amount ? fmt::format("{}", *amount) : "";
}

/// The lower of what a link's two ends can do, if the card's end is known.
std::optional<unsigned> commonGeneration(std::optional<unsigned> card, std::optional<unsigned> port) {
  return port ? std::min(card, port) : card;
}

/// Nothing for a function that is suspended, and has shut its link down.
std::optional<unsigned> trainedWidthOf(const fs::path& function) {
  if (firstWordOf(function / "power/runtime_status") == "suspended") return std::nullopt;
  return pcieWidthIn(function / "current_link_width");
}

std::string idOf(const fs::path& function) {
  return firstWordOf(function / "vendor") + ":" + firstWordOf(function / "device");
}

/// Of an Ethernet function: whether a hypervisor lends it, and may take it back while it services the host.
bool isLent(const fs::path& function) {
  return std::ranges::count(kVirtualFunctionIds, idOf(function)) > 0 ||
         std::ranges::any_of(entriesOf(function / "net"), [](const fs::path& interface) {
           return resolved(interface / "master/device/driver").filename() == "hv_netvsc";
         });
}

std::map<std::string, std::string> linkValuesOf(const fs::path& function) {
  const auto width = trainedWidthOf(function);
  // An adapter keeps its link's speed when it is idle.
  const auto generation = width ? pcieGenerationIn(function / "current_link_speed") : std::nullopt;
  return {{"pcieWidth", amountText(width)}, {"pcieGeneration", amountText(generation)}};
}

/// InfiniBand cards, NVIDIA's Ethernet cards and EFA, by their addresses. One without a driver is of no use.
void addAdaptersOnTheBus(Inventory& inventory, const std::string& sysfs) {
  for (const auto& function : pciFunctionsIn(sysfs)) {
    const auto kind = firstWordOf(function / "class");
    const auto id = idOf(function);
    const bool doesRdma = kind.starts_with("0x0207") || kind.starts_with("0x0c06") ||
                          id.starts_with("0x1d0f:0xefa") ||
                          (kind.starts_with("0x0200") && id.starts_with("0x15b3") && !isLent(function));
    if (!doesRdma || isVirtualFunction(function) || !isPresent(function / "driver")) continue;
    auto values = linkValuesOf(function);
    values["model"] = id;
    addPart(inventory, "adapter", function.filename(), std::move(values));
  }
}

/// A bond stands for all the functions of its card.
bool isInBond(const fs::path& adapter, const std::vector<fs::path>& adapters) {
  const auto isBond = [](const fs::path& each) { return hasText(each.filename().string(), "bond"); };
  const auto cardOf = [](const fs::path& each) { return resolved(each / "device").replace_extension(); };
  const auto card = cardOf(adapter);
  return !isBond(adapter) && !card.empty() && std::ranges::any_of(adapters, [&](const fs::path& other) {
    return isBond(other) && cardOf(other) == card;
  });
}

std::string adapterModelOf(const fs::path& adapter) {
  const auto name = firstLineOf(adapter / "hca_type") + " " + firstLineOf(adapter / "board_id");
  if (!wordsOf(name).empty()) return fmt::format("{}", fmt::join(wordsOf(name), " "));
  const auto vendor = firstLineOf(adapter / "device/vendor");
  return vendor.empty() ? "" : vendor + ":" + firstLineOf(adapter / "device/device");
}

/// Only a pod in the host's network sees the interfaces.
std::string mtuOf(const fs::path& adapter, const std::string& sysfs) {
  const auto interfaces = entriesOf(adapter / "device/net");
  if (!interfaces.empty()) return amountText(countIn(interfaces.front() / "mtu"));
  // Soft-RoCE names the interface that it runs on.
  const auto parent = firstWordOf(adapter / "parent");
  return parent.empty() ? "" : amountText(countIn(fs::path{sysfs} / "class/net" / parent / "mtu"));
}

std::map<std::string, std::string> portValuesOf(const fs::path& adapter, std::vector<PortReading> ports) {
  std::erase_if(ports, [&](const PortReading& port) {
    return fs::path{port.identity.name}.parent_path() != adapter.filename();
  });
  if (ports.size() > kMostRealPorts) ports.resize(1);
  if (ports.empty()) return {};
  std::map<std::string, std::string> values{
      {"linkLayer",
       firstLineOf(adapter / "ports" / fs::path{ports[0].identity.name}.filename() / "link_layer")}};
  if (std::ranges::count(ports, PortState::Unknown, &PortReading::state) > 0) return values;
  // A port that is down shows a rate too, which means nothing.
  std::erase_if(ports, [](const PortReading& port) { return port.state != PortState::Active; });
  values["portsUp"] = std::to_string(ports.size());
  const auto slowest =
      ports.empty() ? std::nullopt : std::ranges::min(ports, {}, &PortReading::gigabits).gigabits;
  if (slowest > 0.0 && std::isfinite(*slowest)) values["rate"] = amountText(slowest);
  return values;
}

/// The PCI function behind a disk that is built in; empty for any other.
fs::path controllerOf(const fs::path& disk) {
  auto device = resolved(disk / "device");
  if (device.empty()) return {};
  // Under NVMe's multipathing, a disk belongs to a subsystem, which links to its controllers.
  if (const auto controllers = numberedEntriesOf(device, "nvme"); !controllers.empty())
    device = resolved(controllers[0]);
  const auto path = pciPathOf(device);
  if (path.empty() || !isStorageController(path[0]) || isVirtualFunction(path[0])) return {};
  const auto below = "/" + device.lexically_relative(path[0]).string();
  return std::ranges::any_of(kVolumePaths, [&](auto part) { return hasText(below, part); }) ? fs::path{}
                                                                                            : path[0];
}

/// An idle GPU lowers its link's speed, and some its width too. At full speed, the width is the trained one.
std::optional<unsigned> trainedWidthOf(const GpuHistory& gpu, std::optional<unsigned> generation) {
  const auto width = gpu.pcieWidth.bestSeen;
  const bool awake = gpu.pcieGeneration.bestSeen >= generation || gpu.pcieWidth.settled;
  return awake || width >= gpu.snapshot.maxPcieWidth ? width : std::nullopt;
}

}  // namespace

void addAdapters(Inventory& inventory, const std::string& sysfs) {
  const auto folder = fs::path{sysfs} / "class/infiniband";
  const auto adapters = entriesOf(folder);
  // In the kernel's exclusive RDMA mode, a pod sees only the devices that it was given.
  if (adapters.empty() && isPresent(folder)) addAdaptersOnTheBus(inventory, sysfs);
  const auto ports = readPorts(sysfs, false);
  for (const auto& adapter : adapters) {
    const auto function = adapter / "device";
    // Virtual and scalable functions are made for tenants.
    if (isVirtualFunction(function) || isPresent(function / "sfnum") || isInBond(adapter, adapters)) continue;
    auto values = portValuesOf(adapter, ports);
    if (firstWordOf(adapter / "ports/1/link_layer") == "Ethernet" && isLent(function)) continue;
    values.merge(linkValuesOf(function));
    values.insert({{"model", adapterModelOf(adapter)},
                   {"firmware", firstLineOf(adapter / "fw_ver")},
                   {"mtu", mtuOf(adapter, sysfs)}});
    addPart(inventory, "adapter", adapter.filename(), std::move(values));
  }
}

void addDisks(Inventory& inventory, const std::string& sysfs) {
  constexpr double kGigabytesPerSector = 512e-9;
  for (const auto& disk : entriesOf(fs::path{sysfs} / "block")) {
    const auto controller = controllerOf(disk);
    const auto model = firstLineOf(disk / "device/model");
    if (controller.empty() || countIn(disk / "hidden") == 1U || countIn(disk / "removable") == 1U ||
        std::ranges::any_of(kVolumeModels, [&](auto part) { return hasText(model, part); }))
      continue;
    const auto sectors = countIn(disk / "size");
    const auto* revision = isPresent(disk / "device/firmware_rev") ? "device/firmware_rev" : "device/rev";
    // Some disks lower their link's speed when they are idle or warm.
    const auto generation = commonGeneration(pcieGenerationIn(controller / "max_link_speed"),
                                             pcieGenerationIn(controller / "../max_link_speed"));
    addPart(
        inventory, "disk", disk.filename(),
        {{"model", model},
         {"firmware", firstLineOf(disk / revision)},
         {"size", sectors ? fmt::format("{:.0f}", static_cast<double>(*sectors) * kGigabytesPerSector) : ""},
         {"pcieWidth", amountText(trainedWidthOf(controller))},
         {"pcieGeneration", amountText(generation)}});
  }
}

void addGpus(Inventory& inventory, const NodeHistory& node) {
  for (const auto& gpu : node.gpus) {
    const auto& snapshot = gpu.snapshot;
    auto generation = commonGeneration(snapshot.maxPcieGeneration, node.slotOf(gpu).generation);
    if (generation == 0U) generation.reset();
    std::map<std::string, std::string> values{{"model", gpu.identity.model},
                                              {"vbios", snapshot.vbios},
                                              {"inforom", snapshot.inforom},
                                              {"pcieWidth", amountText(trainedWidthOf(gpu, generation))},
                                              {"pcieGeneration", amountText(generation)}};
    if (snapshot.eccEnabled) values["ecc"] = *snapshot.eccEnabled ? "on" : "off";
    addPart(inventory, "gpu", gpu.identity.name, std::move(values));
    addPart(inventory, kNodePart, "", {{"driver", snapshot.driver}});
  }
}

}  // namespace burnin::worker
