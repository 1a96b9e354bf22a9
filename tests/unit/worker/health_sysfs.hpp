#pragma once

#include <fmt/core.h>

#include <filesystem>
#include <map>
#include <string>

#include "machine/system/files.hpp"

namespace burnin::fixtures {

/// A folder that plays sysfs, with the kernel's layout and links.
class PlayedSysfs {
 public:
  using Files = std::map<std::string, std::string>;

  explicit PlayedSysfs(std::filesystem::path root) : root_(std::move(root)) {}

  std::string root() const { return root_; }

  void set(const std::string& folder, const Files& files) const {
    for (const auto& [name, content] : files) {
      std::filesystem::create_directories((root_ / folder / name).parent_path());
      replaceFile(root_ / folder / name, content + "\n");
    }
  }

  void link(const std::string& name, const std::string& target) const {
    std::filesystem::create_directories((root_ / name).parent_path());
    std::filesystem::create_directories(root_ / target);
    std::filesystem::create_directory_symlink(root_ / target, root_ / name);
  }

  /// A Gen5 x16 function on `bus`, below a port of its own. Returns its folder.
  std::string addFunction(int bus, const std::string& kind, const std::string& vendor = "0x15b3",
                          int function = 0) const {
    const auto port = fmt::format("devices/pci0000:00/0000:00:{:02x}.0", bus);
    const auto address = fmt::format("0000:{:02x}:00.{}", bus, function);
    const auto folder = port + "/" + address;
    for (const auto& end : {port, folder}) {
      set(end, {{"class", end == port ? "0x060400" : kind},
                {"vendor", vendor},
                {"max_link_speed", "32.0 GT/s PCIe"},
                {"current_link_speed", "32.0 GT/s PCIe"},
                {"max_link_width", "16"},
                {"current_link_width", "16"}});
      setAer(end, 0, 0, 0);
    }
    if (function == 0) link("bus/pci/devices/" + port.substr(port.rfind('/') + 1), port);
    link("bus/pci/devices/" + address, folder);
    return folder;
  }

  void setAer(const std::string& function, int fatal, int nonFatal, int corrected) const {
    set(function, {{"aer_dev_fatal", fmt::format("Undefined 0\nDLP {0}\nTOTAL_ERR_FATAL {0}", fatal)},
                   {"aer_dev_nonfatal", fmt::format("UnsupReq {0}\nTOTAL_ERR_NONFATAL {0}", nonFatal)},
                   {"aer_dev_correctable", fmt::format("Receiver Error {0}\nTOTAL_ERR_COR {0}", corrected)}});
  }

  /// With one active port. Returns its function's folder.
  std::string addAdapter(const std::string& name, int bus, int function = 0) const {
    auto folder = addFunction(bus, "0x020700", "0x15b3", function);
    const auto adapter = folder + "/infiniband/" + name;
    set(adapter, {{"hca_type", "MT4129"},
                  {"board_id", "MT_0000000838"},
                  {"fw_ver", "28.39.1002"},
                  {"ports/1/state", "4: ACTIVE"},
                  {"ports/1/link_layer", "InfiniBand"},
                  {"ports/1/rate", "400 Gb/sec (4X NDR)"}});
    link(adapter + "/device", folder);
    link("class/infiniband/" + name, adapter);
    return folder;
  }

  /// Of 3,840 GB, on the `device` that has its model.
  void addDisk(const std::string& name, const std::string& device, const std::string& model) const {
    set(device, {{"model", model + "    "}, {"firmware_rev", "GDC5902Q"}});
    set(device + "/" + name, {{"size", "7501476528"}, {"removable", "0"}, {"hidden", "0"}});
    link(device + "/" + name + "/device", device);
    link("block/" + name, device + "/" + name);
  }

  std::string addNvme(int index, int bus, const std::string& model = "SAMSUNG MZQL23T8HCLS") const {
    auto folder = addFunction(bus, "0x010802", "0x144d");
    addDisk(fmt::format("nvme{}n1", index), fmt::format("{}/nvme/nvme{}", folder, index), model);
    return folder;
  }

  void setNumaNode(int id, const std::string& cpus, uint64_t totalMib, uint64_t freeMib) const {
    set(fmt::format("devices/system/node/node{}", id),
        {{"cpulist", cpus},
         {"meminfo", fmt::format("Node {0} MemTotal:   {1} kB\nNode {0} MemFree:   {2} kB", id,
                                 totalMib * 1024, freeMib * 1024)}});
  }

  void setDimm(const std::string& place, int uncorrected, int corrected) const {
    set("devices/system/edac/mc/" + place, {{"dimm_label", "CPU1_DIMM_B2"},
                                            {"dimm_ue_count", std::to_string(uncorrected)},
                                            {"dimm_ce_count", std::to_string(corrected)}});
  }

 private:
  std::filesystem::path root_;
};

}  // namespace burnin::fixtures
