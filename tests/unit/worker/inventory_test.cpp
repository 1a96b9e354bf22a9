#include "workload-images/worker/health/inventory.hpp"

#include <gmock/gmock.h>

#include "tests/unit/worker/health_sysfs.hpp"

namespace burnin::worker {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using testing::Pair;
using PartValues = std::map<std::string, std::string>;

/// By the parts' names.
std::map<std::string, PartValues> partsIn(const Inventory& inventory, const std::string& kind) {
  std::map<std::string, PartValues> byName;
  for (const auto& parts : inventory) {
    if (parts.kind != kind) continue;
    if (parts.names.empty()) byName[""] = parts.values;
    for (const auto& name : parts.names) byName[name] = parts.values;
  }
  return byName;
}

class MachineInventory : public testing::Test {
 protected:
  std::map<std::string, PartValues> parts(const std::string& kind) const {
    return partsIn(readMachine(sysfs_.root()), kind);
  }
  PartValues node() const { return parts("node").at(""); }

  ScratchFolder folder_;
  fixtures::PlayedSysfs sysfs_{folder_.path()};
};

TEST_F(MachineInventory, TheNodeHasItsFirmwareCoresAndModes) {
  sysfs_.set("class/dmi/id",
             {{"sys_vendor", "Supermicro"}, {"product_name", "SYS-821GE "}, {"bios_version", "2.1"}});
  for (int cpu = 0; cpu < 6; ++cpu) {
    sysfs_.set(fmt::format("devices/system/cpu/cpu{}", cpu),
               {{"topology/thread_siblings_list", fmt::format("{},{}", cpu % 3, cpu % 3 + 3)},
                {"cpufreq/scaling_governor", cpu == 4 ? "powersave" : "performance"}});
  }
  sysfs_.set("kernel/iommu_groups", {{"0/type", "identity"}, {"1/type", "identity"}, {"2/type", "DMA-FQ"}});
  EXPECT_THAT(node(), IsSupersetOf(PartValues{{"board", "Supermicro SYS-821GE"},
                                              {"bios", "2.1"},
                                              {"cores", "3"},
                                              {"governor", "performance, powersave"},
                                              {"iommu", "passthrough"}}));
}

TEST_F(MachineInventory, MemoryIsWhatIsInstalledBesideTheCpus) {
  sysfs_.setNumaNode(0, "0-3", 7400, 100);
  sysfs_.setNumaNode(1, "", 96 << 10, 100);
  EXPECT_EQ(node().at("memory"), "7");
  sysfs_.set("devices/system/memory", {{"block_size_bytes", "80000000"}});
  for (int block = 0; block < 4; ++block)
    sysfs_.set(fmt::format("devices/system/node/node0/memory{}", block), {{"state", "online"}});
  sysfs_.set("devices/system/node/node0/memory_failure", {{"total", "0"}});
  EXPECT_EQ(node().at("memory"), "8");
  EXPECT_THAT(parts("numa"), ElementsAre(Pair("numa0", PartValues{{"memory", "8"}}),
                                         Pair("numa1", PartValues{{"memory", "96"}})));
}

TEST_F(MachineInventory, AcsIsToldOnlyWhereItCanBeRead) {
  const auto setConfig = [&](const std::string& function, char control, size_t bytes) {
    std::string config(4096, '\0');
    // AER at 0x100, which points to ACS at 0x148.
    config.replace(0x100, 4, std::string{"\x01\x00\x81\x14", 4});
    config[0x148] = 0x0d;
    config[0x14e] = control;
    writeFile(folder_.path() / function / "../config", config.substr(0, bytes));
  };
  const auto first = sysfs_.addFunction(1, "0x020000");
  const auto second = sysfs_.addFunction(2, "0x020000");
  setConfig(first, 0x1d, 64);
  EXPECT_THAT(node(), Not(Contains(Key("acs"))));
  setConfig(first, 0x1d, 4096);
  setConfig(second, 0, 4096);
  EXPECT_EQ(node().at("acs"), "on for 1 of 2 bridges");
}

TEST_F(MachineInventory, AnAdapterShowsItsTrainedLinkAndStaysWhenItIsDown) {
  const auto narrow = sysfs_.addAdapter("mlx5_0", 1);
  sysfs_.set(narrow,
             {{"current_link_width", "8"}, {"current_link_speed", "8.0 GT/s PCIe"}, {"net/ib0/mtu", "4092"}});
  sysfs_.addAdapter("mlx5_1", 2);
  sysfs_.set("class/infiniband/mlx5_1/ports/1", {{"state", "1: DOWN"}, {"rate", "10 Gb/sec (4X SDR)"}});
  const auto adapters = parts("adapter");
  EXPECT_EQ(adapters.at("mlx5_0"), (PartValues{{"model", "MT4129 MT_0000000838"},
                                               {"firmware", "28.39.1002"},
                                               {"linkLayer", "InfiniBand"},
                                               {"mtu", "4092"},
                                               {"portsUp", "1"},
                                               {"rate", "400"},
                                               {"pcieWidth", "8"},
                                               {"pcieGeneration", "3"}}));
  EXPECT_EQ(adapters.at("mlx5_1").at("portsUp"), "0");
  EXPECT_THAT(adapters.at("mlx5_1"), Not(Contains(Key("rate"))));
}

TEST_F(MachineInventory, TenantsFunctionsAndTheMembersOfABondAreNoAdapters) {
  const auto physical = sysfs_.addAdapter("mlx5_0", 1);
  sysfs_.link(sysfs_.addAdapter("mlx5_9", 1, 2) + "/physfn", physical);
  for (const auto* port : {"2", "3", "4"})
    sysfs_.set("class/infiniband/mlx5_0/ports", {{std::string{port} + "/state", "4: ACTIVE"}});
  sysfs_.addAdapter("mlx5_bond_0", 2);
  sysfs_.addAdapter("mlx5_3", 2, 1);
  EXPECT_THAT(parts("adapter"),
              ElementsAre(Pair("mlx5_0", Contains(Pair("portsUp", "1"))), Key("mlx5_bond_0")));
}

TEST_F(MachineInventory, AnEthernetFunctionThatAHypervisorLendsIsNoAdapter) {
  sysfs_.set(sysfs_.addAdapter("mlx5_ib0", 1), {{"device", "0x101e"}});
  sysfs_.set(sysfs_.addAdapter("mlx5_an0", 2), {{"device", "0x101a"}});
  sysfs_.link(sysfs_.addAdapter("mlx5_an1", 3) + "/net/enP1s1/master", "devices/vmbus/net/eth0");
  sysfs_.link("devices/vmbus/net/eth0/device/driver", "bus/vmbus/drivers/hv_netvsc");
  sysfs_.set(sysfs_.addAdapter("mlx5_0", 4), {{"device", "0x1021"}});
  for (const std::string name : {"mlx5_an0", "mlx5_an1", "mlx5_0"})
    sysfs_.set("class/infiniband/" + name, {{"ports/1/link_layer", "Ethernet"}});
  EXPECT_THAT(parts("adapter"), ElementsAre(Key("mlx5_0"), Key("mlx5_ib0")));
}

TEST_F(MachineInventory, InExclusiveModeAdaptersComeFromThePciBus) {
  const auto add = [&](int bus, const std::string& kind, const std::string& vendor,
                       const std::string& device) {
    const auto function = sysfs_.addFunction(bus, kind, vendor);
    sysfs_.set(function, {{"device", device}, {"current_link_width", "8"}});
    sysfs_.link(function + "/driver", "bus/pci/drivers/any");
  };
  add(1, "0x020700", "0x15b3", "0x1021");
  add(2, "0x020000", "0x15b3", "0x101e");
  add(3, "0x020000", "0x8086", "0x1521");
  sysfs_.addFunction(4, "0x020700");
  std::filesystem::create_directories(folder_.path() / "class/infiniband");
  const PartValues values{{"model", "0x15b3:0x1021"}, {"pcieWidth", "8"}, {"pcieGeneration", "5"}};
  EXPECT_THAT(parts("adapter"), ElementsAre(Pair("0000:01:00.0", values)));
}

TEST_F(MachineInventory, OnlyBuiltInDisksCount) {
  sysfs_.set(sysfs_.addNvme(0, 1), {{"current_link_width", "2"},
                                    {"current_link_speed", "2.5 GT/s PCIe"},
                                    {"../max_link_speed", "16.0 GT/s PCIe"}});
  sysfs_.addNvme(1, 2, "Amazon Elastic Block Store");
  sysfs_.addNvme(2, 3, "nvme_card-pd");
  sysfs_.addNvme(3, 4, "MSFT NVMe Accelerator v1.0");
  // Under multipathing: a local disk, with its hidden path, and one over a fabric.
  const auto local = sysfs_.addFunction(5, "0x010802") + "/nvme/nvme4";
  sysfs_.addDisk("nvme4c4n1", local, "KIOXIA");
  sysfs_.set("block/nvme4c4n1", {{"hidden", "1"}});
  sysfs_.addDisk("nvme4n1", "devices/virtual/nvme-subsystem/nvme-subsys4", "KIOXIA");
  sysfs_.link("devices/virtual/nvme-subsystem/nvme-subsys4/nvme4", local);
  sysfs_.addDisk("nvme5n1", "devices/virtual/nvme-subsystem/nvme-subsys5", "Linux");
  sysfs_.link("devices/virtual/nvme-subsystem/nvme-subsys5/nvme5", "devices/virtual/nvme-fabrics/ctl/nvme5");
  const auto sata = sysfs_.addFunction(6, "0x010601");
  sysfs_.addDisk("sda", sata + "/ata1/host0/target0:0:0/0:0:0:0", "INTEL SSDSC2KB48");
  sysfs_.addDisk("sr0", sata + "/ata2/host1/target1:0:0/1:0:0:0", "DVD");
  sysfs_.set("block/sr0", {{"removable", "1"}});
  sysfs_.addDisk("sdb", "devices/platform/host7/session1/target7:0:0/7:0:0:1", "LIO");
  sysfs_.addDisk("sdc", sysfs_.addFunction(7, "0x0c0330") + "/usb1/1-1/host8/target8:0:0/8:0:0:0", "HDisk0");
  sysfs_.addDisk("vdb", sysfs_.addFunction(8, "0x010000") + "/virtio3", "");
  sysfs_.addDisk("rbd0", "devices/rbd/0", "");
  sysfs_.link("block/dm-0", "devices/virtual/block/dm-0");
  const PartValues first{{"model", "SAMSUNG MZQL23T8HCLS"},
                         {"firmware", "GDC5902Q"},
                         {"size", "3841"},
                         {"pcieWidth", "2"},
                         {"pcieGeneration", "4"}};
  EXPECT_THAT(parts("disk"), ElementsAre(Pair("nvme0n1", first), Key("nvme4n1"), Key("sda")));
}

TEST_F(MachineInventory, OddFilesAreLeftOut) {
  EXPECT_THAT(node(), Contains(Key("kernel")));
  sysfs_.addAdapter("mlx5_0", 1);
  sysfs_.addNvme(0, 2);
  sysfs_.setNumaNode(0, "0", 1024, 1024);
  for (const auto* odd : {"", "-1", "nan", "99999999999999999999999", "\xff\xfe"}) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder_.path())) {
      if (entry.is_regular_file() && entry.path().filename() != "class") writeFile(entry, odd);
    }
    const auto amounts = amountsOf(readMachine(sysfs_.root()));
    EXPECT_THAT(partsIn(amounts, "adapter"), ElementsAre(Pair("mlx5_0", PartValues{}))) << odd;
    EXPECT_THAT(partsIn(amounts, "disk"), ElementsAre(Pair("nvme0n1", PartValues{}))) << odd;
  }
}

TEST(GpuInventory, ALinkThatSavesPowerIsNoLessHardware) {
  const auto valuesAt = [](unsigned generation, unsigned width) {
    NodeHistory node;
    node.gpus.push_back({.identity = {.name = "gpu0"}});
    node.gpus[0].add({.pcieWidth = width,
                      .pcieGeneration = generation,
                      .snapshot = GpuSnapshot{.maxPcieWidth = 16, .maxPcieGeneration = 5}});
    Inventory inventory;
    addGpus(inventory, node);
    return partsIn(inventory, "gpu").at("gpu0");
  };
  EXPECT_EQ(valuesAt(1, 16), (PartValues{{"pcieGeneration", "5"}, {"pcieWidth", "16"}}));
  EXPECT_EQ(valuesAt(1, 2), (PartValues{{"pcieGeneration", "5"}}));
  EXPECT_EQ(valuesAt(5, 8), (PartValues{{"pcieGeneration", "5"}, {"pcieWidth", "8"}}));
}

}  // namespace
}  // namespace burnin::worker
