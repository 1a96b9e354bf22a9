// The watch on PCIe, memory and the kernel's log.

#include <gmock/gmock.h>

#include "tests/unit/worker/health_sysfs.hpp"
#include "workload-images/worker/health/watch.hpp"

namespace burnin::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class HostWatch : public testing::Test {
 protected:
  /// The findings of a test that passes, and during which `change` happens.
  std::vector<std::string> during(const std::function<void()>& change) {
    const Stop stop;
    Watch watch(
        {.devices = 0, .sysfs = sysfs_.root(), .period = std::chrono::hours{1}, .kernelLog = readLog_}, stop);
    change();
    document_ = watch.conclude({.verdict = Verdict::Passed}, stop);
    std::vector<std::string> findings;
    findings.reserve(document_.findings.size());
    for (const auto& finding : document_.findings)
      findings.push_back(finding.device + (finding.severity == Severity::Fail ? " Fail " : " Warn ") +
                         finding.reason);
    return findings;
  }

  void log(const std::string& line) { log_ += fmt::format("<3>[{:5}.000001] {}\n", ++seconds_, line); }

  ScratchFolder folder_;
  fixtures::PlayedSysfs sysfs_{folder_.path()};
  std::string log_;
  int seconds_ = 0;
  std::function<std::string()> readLog_ = [this] { return log_; };
  ResultDocument document_;
};

TEST_F(HostWatch, OnlyAFatalPcieErrorDuringTheTestFails) {
  const auto adapter = sysfs_.addAdapter("mlx5_3", 0x18);
  EXPECT_THAT(during([&] { sysfs_.setAer(adapter, 0, 0, 3); }), ElementsAre("mlx5_3 Warn PcieErrors"));
  EXPECT_THAT(during([] {}), IsEmpty());
  EXPECT_THAT(during([&] { sysfs_.setAer(adapter, 0, 1, 3); }), ElementsAre("mlx5_3 Warn PcieErrors"));
  EXPECT_EQ(document_.verdict, Verdict::Passed);
  during([&] { sysfs_.setAer(adapter, 1, 1, 3); });
  EXPECT_EQ(document_.reason, "PcieFault");
  EXPECT_THAT(document_.message, HasSubstr("mlx5_3: PCIe errors during the test: 1 fatal; reseat"));
  EXPECT_THAT(during([] {}), ElementsAre("mlx5_3 Warn EarlierFault"));
  EXPECT_EQ(document_.verdict, Verdict::Passed);
}

TEST_F(HostWatch, APortNamesTheCardThatHasGoneFromBelowIt) {
  const auto disk = folder_.path() / sysfs_.addNvme(2, 0x1a);
  const auto findings = during([&] {
    std::filesystem::remove_all(disk);
    sysfs_.setAer(disk.parent_path(), 1, 0, 0);
  });
  EXPECT_THAT(findings, ElementsAre("nvme2 Fail PcieFault"));
  EXPECT_THAT(document_.message, HasSubstr("at its upstream port 0000:00:1a.0"));
}

TEST_F(HostWatch, OtherDevicesAndOddCountersAreNoFault) {
  const auto display = sysfs_.addFunction(2, "0x030000", "0x1a03");
  const auto adapter = sysfs_.addAdapter("mlx5_0", 3);
  const auto findings = during([&] {
    sysfs_.setAer(display, 1, 0, 0);
    sysfs_.set(adapter, {{"aer_dev_fatal", "TOTAL_ERR_FATAL -1"}, {"aer_dev_correctable", ""}});
    sysfs_.set("devices/system/edac/mc/mc0", {{"ue_count", "many"}});
  });
  EXPECT_THAT(findings, IsEmpty());
}

TEST_F(HostWatch, MemoryErrorsNameTheirDimmOnce) {
  const auto count = [&](int uncorrected, int corrected) {
    sysfs_.setDimm("mc1/dimm4", uncorrected, corrected);
    sysfs_.set("devices/system/edac/mc/mc1",
               {{"ue_count", std::to_string(uncorrected)}, {"ue_noinfo_count", "0"}});
  };
  count(0, 0);
  EXPECT_THAT(during([&] { count(0, 2); }), ElementsAre("mc1/dimm4 Warn HostErrors"));
  EXPECT_THAT(during([&] { count(1, 2); }), ElementsAre("mc1/dimm4 Fail HostFault"));
  EXPECT_THAT(document_.message, HasSubstr("DIMM CPU1_DIMM_B2"));
  EXPECT_THAT(during([] {}), ElementsAre("mc1/dimm4 Warn EarlierFault"));
}

TEST_F(HostWatch, ALoggedFaultFailsOnlyTheTestThatItHappensIn) {
  sysfs_.addAdapter("mlx5_0", 0x18);
  const std::vector<std::pair<std::string, std::string>> cases{
      {"NVRM: Xid (PCI:0000:3b:00): 79, pid=0, GPU has fallen off the bus.", "gpu Fail GpuLost"},
      {"nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, Fatal, Link 30 LTSSM Fault Up",
       "nvswitch Fail NvSwitchFault"},
      {"nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 12028, Non-fatal, Link 32 error",
       "nvswitch Warn NvlinkErrors"},
      {"mce: [Hardware Error]: CPU 3: Machine Check Exception: 5 Bank 4: b200000000070f0f",
       "host Fail HostFault"},
      {"mce: [Hardware Error]: CPU 3: Machine Check: 0 Bank 7: 9c00004001010090", "host Warn HostErrors"},
      {"{1}[Hardware Error]: event severity: recoverable", "host Warn HostErrors"},
      {"mlx5_core 0000:18:00.0: poll_health:801:(pid 0): device's health compromised",
       "mlx5_0/1 Warn AdapterErrors"},
      {"critical medium error, dev nvme1n1, sector 2048 op 0x0:(READ)", "nvme1n1 Warn DiskError"}};
  for (const auto& each : cases) {
    log_ = "<6>[    0.000000] Linux version 6.8.0\n";
    EXPECT_THAT(during([&] { log(each.first); }), ElementsAre(each.second));
    const auto device = each.second.substr(0, each.second.find(' '));
    EXPECT_THAT(during([&] { log("eth0: link up"); }), ElementsAre(device + " Warn EarlierFault"));
    EXPECT_EQ(document_.verdict, Verdict::Passed);
  }
}

TEST_F(HostWatch, TenantsXidsAndOrdinaryLinesAreNoFindings) {
  const auto chatter = [&] {
    log("NVRM: Xid (PCI:0000:3b:00): 31, pid=77, name=python, MMU Fault");
    log("mce: CPU0: Thermal monitoring enabled (TM1)");
    log("mlx5_core 0000:18:00.0: Port module event: module 0, Cable plugged");
    log("I/O error, dev sdc, sector 0 op 0x0:(READ)");
  };
  chatter();
  EXPECT_THAT(during(chatter), IsEmpty());
}

TEST_F(HostWatch, ALogThatCannotBeReadOnlyWarns) {
  readLog_ = []() -> std::string { throw std::runtime_error("Operation not permitted"); };
  EXPECT_THAT(during([] {}), ElementsAre(" Warn KernelLogUnreadable"));
  EXPECT_EQ(document_.verdict, Verdict::Passed);
}

TEST(LoggedXids, OneThatNvmlAlsoReportsCountsOnce) {
  NodeHistory node;
  node.gpus.push_back({.identity = {.name = "gpu0", .pciAddress = "0000:3b:00.0"}});
  node.newLog.read("<3>[  9.000001] NVRM: Xid (PCI:0000:3b:00): 48, pid=1, DBE\n");
  for (const bool heard : {false, true}) {
    if (heard) node.gpus[0].xids[48] = 1;
    const auto findings = judgeHealth(node).findings;
    ASSERT_EQ(findings.size(), 1);
    EXPECT_EQ(findings[0].device + " " + findings[0].reason, "gpu0 MemoryFault");
  }
}

}  // namespace
}  // namespace burnin::worker
