// The real worker, with a stand-in for NVML and a folder for sysfs.

#include "machine/gpu/power_meter.hpp"
#include "tests/fixtures/hpl_output.hpp"
#include "tests/fixtures/matrix.hpp"
#include "tests/unit/worker/program_fixture.hpp"

namespace burnin::worker {
namespace {

using namespace fixtures;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Pair;
using Names = std::vector<std::string>;

const std::string kHpl = "hpl --script /bin/true --devices 2";
const std::string kPort = "class/infiniband/mlx5_0/ports/1/";

Names findingsOf(const ResultDocument& document) {
  Names names;
  for (const auto& finding : document.findings) {
    names.push_back(finding.device + (finding.severity == Severity::Fail ? " Fail " : " Warn ") +
                    finding.reason);
  }
  return names;
}

class WorkerHealth : public WorkerProgram {
 protected:
  void setSysfs(const std::string& name, const std::string& content) const {
    std::filesystem::create_directories(file("sys/" + name).parent_path());
    writeFile(file("attribute"), content + "\n");
    std::filesystem::rename(file("attribute"), file("sys/" + name));
  }

  void addPort(const std::string& port, const std::string& state) const {
    setSysfs(port + "state", state);
    setSysfs(port + "link_layer", "InfiniBand");
    setSysfs(port + "rate", "400 Gb/sec (4X NDR)");
    setSysfs(port + "gids/0", "fe80:0000:0000:0000:a088:c203:0012:3456");
    setSysfs(port + "counters/symbol_error", "7");
    setSysfs(port + "counters/link_downed", "N/A (no PMA)");
  }

  /// Runs HPL, which prints `output`, waits for `change`, and then runs `ending`.
  ResultDocument during(const std::function<void()>& change, const std::string& output = kPassedLog,
                        const std::string& ending = "", const std::string& arguments = kHpl) {
    std::filesystem::remove(file("go"));
    setMpirun(output,
              "echo under way; until [ -e " + file("go").string() + " ]; do sleep 0.01; done\n" + ending);
    const auto& run = startTest(arguments);
    run.awaitOutput("under way");
    change();
    writeFile(file("go"), "");
    return run.document();
  }

  std::function<void()> becoming(const std::string& second) {
    setGpus("81559 81559");
    return [this, second] { setGpus("81559 81559," + second); };
  }
};

TEST_F(WorkerHealth, HealthyGpusPassWithTheirIdentitiesInPciOrder) {
  setGpus("81559,bus=0x9a 81559,bus=0x18,busy=99,reasons=0x4,celsius=61");
  const auto document = startTest("health --devices 2").document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.findings, IsEmpty());
  EXPECT_EQ(document.measurements.at("gpusChecked"), 2);
  const DeviceReport first{"gpu0",
                           "Stand-in GPU",
                           "GPU-00000000-0000-0000-0000-000000000001",
                           "1650001",
                           "0000:18:00.0",
                           {{"busyClockMhz", 1980},
                            {"eccCorrected", 0},
                            {"eccUncorrected", 0},
                            {"maxPowerWatts", 71.5},
                            {"maxTemperatureCelsius", 61},
                            {"nvlinksUp", 4},
                            {"pcieGeneration", 5},
                            {"pcieReplays", 0},
                            {"pcieWidth", 16},
                            {"powerLimitWatts", 700},
                            {"slowdownPercent", 0}}};
  EXPECT_EQ(document.devices.at(0), first);
}

TEST_F(WorkerHealth, EveryDocumentOfAGpuNodeHasItsLinksAndLowestPowerLimit) {
  setGpus("81559 81559,limit=650000 81559");
  setMatrix(matrixOf(3, [](int a, int b) { return a + b == 1 ? "NV12" : "NV18"; }));
  setMpirun("", "kill -SEGV $PPID");
  for (const auto* test : {"health", "hpl --script /bin/true", "sdc --backend cuda --duration 1s"}) {
    const auto document = startTest(std::string{test} + " --devices 3").document();
    EXPECT_THAT(document.traits, ElementsAre(Pair("links", "2 NV18, 1 NV12"), Pair("powerLimit", "650 W")))
        << test;
    EXPECT_THAT(findingsOf(document), ElementsAre("gpu1 Warn PowerLimitLow")) << test;
  }
  EXPECT_THAT(startTest("health --devices 0").document().traits, IsEmpty());
}

TEST_F(WorkerHealth, AHungNvidiaSmiCostsOnlyTheLinks) {
  setGpus("81559");
  setProgram("nvidia-smi", "sleep 9999");
  const auto document = startTest("health --devices 1 --watch-timeout 2s").document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.traits, ElementsAre(Pair("powerLimit", "700 W")));
}

TEST_F(WorkerHealth, JudgedMeasurementsGetTheirRanges) {
  setGpus("81559,celsius=70 81559,celsius=50");
  const auto ranges = startTest("health --devices 2 --judged maxTemperatureCelsius,absent").document().ranges;
  EXPECT_THAT(ranges, ElementsAre(Pair("maxTemperatureCelsius", DeviceRange{"gpu1", 50, "gpu0", 70, 60, 2})));
}

TEST_F(WorkerHealth, StandingFaultsAreReadFromTheDriver) {
  const std::vector<std::pair<std::string, Names>> cases{
      {"lost", {"gpu1 Fail GpuLost"}},
      {"status=16", {"gpu1 Fail ResetRequired"}},
      {"optional=16", {"gpu1 Fail ResetRequired"}},
      {"status=8", {"gpu1 Fail PowerCable"}},
      {"recovery=1", {"gpu1 Fail ResetRequired"}},
      {"recovery=6", {"gpu1 Fail ResetRequired"}},
      {"recovery=7", {"gpu1 Fail ResetRequired"}},
      {"unrepairable", {"gpu1 Fail MemoryFault"}},
      {"retiredCorrected=60,retiredUncorrected=3", {"gpu1 Fail RetiredPages"}},
      {"retiredCorrected=5", {}},
      {"retirementPending", {"gpu1 Warn RowRemapPending"}},
      {"everCorrected=3000000000", {"gpu1 Fail CorrectedEccStorm"}},
      {"gen=1,busy=100", {"gpu1 Fail PcieDegraded"}},
      {"gen=1", {}},
      {"fabric=3,fabricHealth=0x1aa", {}},
      {"fabric=3,fabricStatus=3", {}},
      {"fabric=3,fabricHealth=0x4", {"gpu1 Warn FabricDegraded"}},
      {"id=0x1eb8,reasons=0x48", {"gpu1 Warn ThermalSlowdown"}},
      {"recovery=3", {"gpu1 Warn PeerDrainRequested"}},
      {"remapFailed", {"gpu1 Fail RowRemapFailed"}},
      {"remapPending", {"gpu1 Warn RowRemapPending"}},
      {"sram", {"gpu1 Fail SramThresholdExceeded"}},
      {"ecc=0", {"gpu1 Warn EccDisabled"}},
      {"everUncorrected=2", {"gpu1 Warn EarlierEccErrors"}},
      {"reasons=0x88", {"gpu1 Fail PowerBrake"}},
      {"reasons=0x48", {"gpu1 Fail ThermalSlowdown"}},
      {"reasons=0x8", {"gpu1 Fail HardwareSlowdown"}},
      {"width=8", {"gpu1 Warn PcieNarrow"}},
      {"width=8,busy=100,remote=2", {"gpu1 Fail PcieDegraded"}},
      {"linksUp=0", {"gpu1 Fail NvlinkDown"}},
      {"linksUp=0,mig", {}},

      {"limit=500000", {"gpu1 Warn PowerLimitLow"}},
      {"xid=79,replays=999,everCorrected=999,linkErrors=9,reasons=0x117", {}},
      {"optional=3,remapFailed,sram,reasons=0x88", {}},
      {"optional=4,remapFailed,sram,reasons=0x88", {}}};
  for (const auto& [gpu, findings] : cases) {
    setGpus("81559,remote=2 81559," + gpu);
    const auto document = startTest("health --devices 2").document();
    EXPECT_EQ(findingsOf(document), findings) << gpu;
    const bool fails = !findings.empty() && findings[0].starts_with("gpu1 Fail");
    EXPECT_EQ(document.verdict, fails ? Verdict::Failed : Verdict::Passed) << gpu;
  }
}

TEST_F(WorkerHealth, ACauseThatMayLieOutsideTheNodeNeitherPassesNorFailsIt) {
  for (const auto& [gpu, reason] : {std::pair{"fabric=1", "FabricNotReady"},
                                    {"fabric=2", "FabricNotReady"},
                                    {"fabric=3,fabricStatus=999", "FabricNotReady"},
                                    {"fabric=3,fabricHealth=0x1", "FabricDegraded"},
                                    {"fabric=3,fabricHealth=0x10", "FabricDegraded"},
                                    {"fabric=3,fabricHealth=0x400", "FabricDegraded"},
                                    {"links=18,linksUp=14,remote=2", "NvlinkDown"},
                                    {"links=18,linksUp=14,remote=2,linkCount=14", "NvlinkDown"},
                                    {"links=36,linksUp=35,remote=2", "NvlinkDown"},
                                    {"recovery=5", "ImexUnavailable"},
                                    {"recovery=8", "ResetRequired"},
                                    {"gen=1,busy=100", "PcieDegraded"},
                                    {"width=4,busy=100,remote=2", "PcieDegraded"},
                                    {"everCorrected=3000000000", "CorrectedEccStorm"}}) {
    setGpus(std::string{gpu} + " " + gpu);
    const auto document = startTest("health --devices 2").document();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive) << gpu;
    EXPECT_EQ(document.reason, reason) << gpu;
  }
}

TEST_F(WorkerHealth, ABoardWhoseGpusHaveMostlyLostAllLinksDoesNotPass) {
  for (const auto& [gpus, verdict] :
       {std::pair{"remote=2 linksUp=0 linksUp=0 linksUp=0", Verdict::Inconclusive},
        {"sxm,linksUp=0 sxm,linksUp=0 sxm,linksUp=0 sxm,linksUp=0", Verdict::Inconclusive},
        {"linksUp=0 linksUp=0 linksUp=0 linksUp=0", Verdict::Passed}}) {
    setGpus(gpus);
    EXPECT_EQ(startTest("health --devices 4").document().verdict, verdict) << gpus;
  }
}

TEST_F(WorkerHealth, DirectLinksMayDifferInAVirtualMachineAndBeDownOnAll) {
  for (const auto& [gpus, verdict] :
       {std::pair{"vm,linksUp=2 vm vm", Verdict::Passed},
        {"linksUp=2 81559 81559", Verdict::Failed},
        {"vm,remote=2,linksUp=2 vm,remote=2 vm,remote=2", Verdict::Failed},
        {"links=18,linksUp=12 links=18,linksUp=12 links=18,linksUp=12", Verdict::Passed}}) {
    setGpus(gpus);
    EXPECT_EQ(startTest("health --devices 3").document().verdict, verdict) << gpus;
  }
}

TEST_F(WorkerHealth, LinksThatAnA100DoesNotHaveAreNotDown) {
  setGpus("major=8,remote=2,links=18,linksUp=12,linkCount=12");
  EXPECT_EQ(startTest("health --devices 1").document().verdict, Verdict::Passed);
}

TEST_F(WorkerHealth, ALinkIsHeldToWhatThePortAboveItCanDo) {
  const std::string port = "devices/pci0000:00/0000:00:02.0/";
  setSysfs(port + "0000:02:00.0/vendor", "0x10de");
  setSysfs(port + "0000:02:00.0/class", "0x030200");
  std::filesystem::create_directories(file("sys/bus/pci/devices"));
  std::filesystem::create_directory_symlink("../../../" + port + "0000:02:00.0",
                                            file("sys/bus/pci/devices/0000:02:00.0"));
  const auto in = [&](const char* width, const char* speed, const std::string& gpu) {
    setSysfs(port + "max_link_width", width);
    setSysfs(port + "max_link_speed", speed + std::string{" GT/s PCIe"});
    setGpus("busy=100 busy=100," + gpu);
    return findingsOf(startTest("health --devices 2").document());
  };
  EXPECT_THAT(in("8", "32.0", "width=8"), ElementsAre("gpu1 Warn PcieNarrow"));
  EXPECT_THAT(in("4", "32.0", "width=4"), ElementsAre("gpu1 Warn PcieNarrow"));
  EXPECT_THAT(in("8", "32.0", "width=4"), ElementsAre("gpu1 Fail PcieDegraded"));
  EXPECT_THAT(in("16", "32.0", "width=8"), ElementsAre("gpu1 Fail PcieDegraded"));
  EXPECT_THAT(in("16", "32.0", "width=8,vm"), ElementsAre("gpu1 Warn PcieNarrow"));
  EXPECT_THAT(in("255", "32.0", "width=8"), ElementsAre("gpu1 Warn PcieNarrow"));
  EXPECT_THAT(in("16", "8.0", "gen=3"), IsEmpty());
  EXPECT_THAT(in("16", "32.0", "gen=3"), ElementsAre("gpu1 Fail PcieDegraded"));
}

TEST_F(WorkerHealth, AnOldDriverIsJudgedByWhatItHas) {
  environment_["LD_LIBRARY_PATH"] = OLD_NVML_FOLDER;
  setGpus("81559,sram 81559,reasons=0x80");
  EXPECT_THAT(findingsOf(startTest("health --devices 2").document()), ElementsAre("gpu1 Fail PowerBrake"));
  setGpus("fabric=1");
  EXPECT_EQ(startTest("health --devices 1").document().reason, "FabricNotReady");
}

TEST_F(WorkerHealth, AThermalSlowdownSaysHowHotTheCoreAndTheMemoryWere) {
  setGpus("81559,reasons=0x40,celsius=73,memoryCelsius=95 81559");
  const auto document = startTest("health --devices 2").document();
  EXPECT_THAT(document.findings.at(0).message, HasSubstr("the core reached 73 °C and the memory 95 °C"));
  EXPECT_EQ(document.devices.at(0).measurements.at("maxMemoryTemperatureCelsius"), 95);
  EXPECT_FALSE(document.devices.at(1).measurements.contains("maxMemoryTemperatureCelsius"));
}

TEST_F(WorkerHealth, ATestLeavesGpusThatOthersUseAlone) {
  setMpirun(kPassedLog, "touch " + file("ran").string());
  for (const auto& [gpus, use] :
       {std::pair{"81559 81559,usedMib=70000", "GPU 1 is not idle: other processes hold 70000 MiB"},
        {"81559,busy=97,usedMib=900 81559", "GPU 0 is not idle: it is 97% busy, with 900 MiB in use"}}) {
    setGpus(gpus);
    const auto document = startTest(kHpl).document();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive);
    EXPECT_EQ(document.reason, "GpusInUse");
    EXPECT_THAT(document.message, HasSubstr(use));
    EXPECT_FALSE(std::filesystem::exists(file("ran")));
    EXPECT_EQ(startTest("health --devices 2").document().verdict, Verdict::Passed);
  }
  EXPECT_EQ(startTest(kHpl + " --watch-period 1m --timeout 3s").document().reason, "GpusInUse");
  EXPECT_EQ(startTest(kHpl + " --share-gpus").document().verdict, Verdict::Passed);
}

TEST_F(WorkerHealth, AnAgentAPageCacheAndAStaleLoadAreNoUse) {
  setMpirun(kPassedLog);
  for (const auto* gpus :
       {"81559,usedMib=600 81559", "81559,grace,usedMib=70000 81559", "81559,busy=100 81559"}) {
    setGpus(gpus);
    EXPECT_EQ(startTest(kHpl).document().verdict, Verdict::Passed) << gpus;
  }
}

TEST_F(WorkerHealth, ATestWaitsForTheLastOnesProcessesToLeave) {
  setMpirun(kPassedLog);
  setGpus("81559 81559,usedMib=70000");
  const auto& run = startTest(kHpl + " --watch-period 1s");
  run.awaitOutput("health: watching");
  setGpus("81559 81559");
  EXPECT_EQ(run.document().verdict, Verdict::Passed);
}

TEST_F(WorkerHealth, GpusThatCannotBeSeenAreNotBlamed) {
  EXPECT_EQ(startTest("health --devices 2").document().reason, "NvmlUnavailable");
  for (const auto& [gpus, reason] : {std::pair{"", "GpusMissing"},
                                     {"81559", "GpusMissing"},
                                     {"81559 status=4", "GpusMissing"},
                                     {"81559 status=999", "GpusMissing"},
                                     {"optional=3 optional=3", "NvmlUnavailable"}}) {
    setGpus(gpus);
    const auto document = startTest("health --devices 2").document();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive) << gpus;
    EXPECT_EQ(document.reason, reason) << gpus;
  }
}

TEST_F(WorkerHealth, AMissingGpuIsBlamedWhenThePciBusHasLostIt) {
  const auto addDevice = [&](const std::string& address, const std::string& kind, const std::string& config) {
    setSysfs("bus/pci/devices/" + address + "/vendor", "0x10de");
    setSysfs("bus/pci/devices/" + address + "/class", kind);
    setSysfs("bus/pci/devices/" + address + "/config", config);
  };
  addDevice("0000:01:00.0", "0x030200", "\xde\x10");
  addDevice("0000:01:00.1", "0x040300", "\xff\xff");
  addDevice("0000:01:00.4", "0x030200", "\xff\xff");
  setSysfs("bus/pci/devices/0000:01:00.4/physfn", "");
  addDevice("0000:02:00.0", "0x030200", "\xff\xff");
  setGpus("81559");
  EXPECT_THAT(findingsOf(startTest("health --devices 2").document()),
              ElementsAre("0000:02:00.0 Fail GpuLost"));
  EXPECT_EQ(startTest("health --devices 1").document().verdict, Verdict::Passed);
}

TEST_F(WorkerHealth, AHungDriverEndsInAVerdict) {
  setGpus("81559 hung");
  EXPECT_EQ(startTest("health --devices 2 --watch-timeout 300ms").document().reason, "NvmlHung");
  EXPECT_EQ(startTest(kHpl + " --watch-timeout 300ms").document().reason, "NvmlHung");
  EXPECT_EQ(during(becoming("hung"), kPassedLog, "", kHpl + " --watch-timeout 2s").reason, "NvmlHung");
  EXPECT_EQ(during(becoming("hung,xid=119"), kPassedLog, "", kHpl + " --watch-timeout 2s").reason,
            "GpuFault");
}

TEST_F(WorkerHealth, TestsOfCpusLeaveNvmlAlone) {
  setGpus("lost");
  const auto document = startTest("health --devices 0").document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.message, HasSubstr("no GPU or RDMA port"));
  EXPECT_THAT(document.measurements, ElementsAre(Pair("cpusUsable", testing::Gt(0)), Pair("gpusChecked", 0),
                                                 Pair("portsActive", 0), Pair("portsChecked", 0)));
  EXPECT_EQ(startTest("sdc --backend cpu --duration 1ms --devices 1").document().verdict, Verdict::Passed);
}

TEST_F(WorkerHealth, SdcOnCudaKeepsItsOwnReasonUnlessAGpuIsLost) {
  EXPECT_EQ(startTest("sdc --backend cuda --duration 1s --devices 8").document().reason,
            "BackendUnavailable");
  setGpus("81559 lost");
  EXPECT_EQ(startTest("sdc --backend cuda --duration 1s").document().reason, "GpuLost");
}

TEST_F(WorkerHealth, FaultsThatAppearUnderATestAreFound) {
  const std::vector<std::pair<std::string, Names>> cases{
      {"xid=13+45+13", {"gpu1 Warn XidSeen"}},
      {"corrected=2000000", {"gpu1 Fail CorrectedEccStorm"}},
      {"xid=48", {"gpu1 Fail MemoryFault"}},
      {"uncorrected=1", {"gpu1 Fail UncorrectedEcc"}},
      {"corrected=500", {"gpu1 Warn CorrectedEcc"}},
      {"replays=500", {"gpu1 Warn PcieReplays"}},
      {"linksUp=3", {"gpu1 Fail NvlinkDown"}},
      {"linkErrors=5", {"gpu1 Warn NvlinkErrors"}},
      {"nvlink5,linkErrors=5", {"gpu1 Warn NvlinkErrors"}}};
  for (const auto& [gpu, findings] : cases) {
    const auto document = during(becoming(gpu));
    EXPECT_EQ(findingsOf(document), findings) << gpu;
    EXPECT_EQ(document.verdict, findings[0].starts_with("gpu1 Fail") ? Verdict::Failed : Verdict::Passed)
        << gpu;
    EXPECT_EQ(document.measurements.at("gflops"), 350000);
  }
}

TEST_F(WorkerHealth, ACrashOfHplIsHardwareOnlyWithEvidence) {
  const auto document = during(becoming("xid=79"), kBanner, "exit 1");
  EXPECT_EQ(document.verdict, Verdict::Failed);
  EXPECT_EQ(document.reason, "GpuLost");
  EXPECT_EQ(document.findings.at(0).details.at("serial"), "1650001");
  EXPECT_EQ(document.findings.at(0).details.at("xid"), "79");
  EXPECT_EQ(during(becoming("xid=31"), kBanner, "exit 1").reason, "ToolFailed");
  EXPECT_EQ(during(becoming("xid=48"), kFailedLog).reason, "WrongResult");
}

TEST_F(WorkerHealth, ALostGpuEndsATestThatHangs) {
  EXPECT_EQ(during(becoming("lost"), kBanner, "sleep 9999").reason, "GpuLost");
}

TEST_F(WorkerHealth, AFaultOutlivesACrashOfTheWorker) {
  const auto change = becoming("xid=48");
  setMpirun(kBanner, "until [ -e " + file("go").string() + " ]; do sleep 0.01; done; kill -SEGV $PPID");
  const auto& run = startTest(kHpl);
  run.awaitOutput("HPLinpack");
  change();
  run.awaitOutput("health: MemoryFault on gpu1");
  writeFile(file("go"), "");
  EXPECT_EQ(run.document().reason, "MemoryFault");
  EXPECT_THAT(run.document().message, HasSubstr("burnin-worker crashed"));
}

TEST_F(WorkerHealth, PortsAreReportedByGuid) {
  addPort(kPort, "4: ACTIVE");
  addPort("class/infiniband/mlx5_1/ports/1/", "1: DOWN");
  setSysfs("class/infiniband/mlx5_1/ports/1/link_layer", "Ethernet");
  setSysfs("class/infiniband/mlx5_1/node_guid", "a088:c203:00ab:cdef");
  const auto document = startTest("health --devices 0").document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.findings, IsEmpty());
  EXPECT_EQ(document.measurements.at("portsChecked"), 2);
  EXPECT_EQ(document.measurements.at("portsActive"), 1);
  const DeviceReport first{"mlx5_0/1",
                           "InfiniBand",
                           "a088:c203:0012:3456",
                           "",
                           "",
                           {{"active", 1}, {"bandwidthOfLink", 50}, {"linkDrops", 0}, {"linkErrors", 0}}};
  EXPECT_EQ(document.devices.at(0), first);
  EXPECT_EQ(document.devices.at(1).uuid, "a088:c203:00ab:cdef");
}

TEST_F(WorkerHealth, PortsAreWatchedUnderATest) {
  setGpus("81559 81559");
  const auto after = [&](const std::string& name, const std::string& value) {
    addPort(kPort, "4: ACTIVE");
    return findingsOf(during([&] { setSysfs(kPort + name, value); }));
  };
  EXPECT_THAT(after("state", "1: DOWN"), ElementsAre("mlx5_0/1 Warn PortDown"));
  EXPECT_THAT(after("state", "2: INIT"), ElementsAre("mlx5_0/1 Warn PortInactive"));
  EXPECT_THAT(after("counters/symbol_error", "65535"),
              ElementsAre("mlx5_0/1 Warn PortErrors", "mlx5_0/1 Warn PortCounterFull"));
  setSysfs(kPort + "phys_state", "3: Disabled");
  EXPECT_THAT(after("state", "1: DOWN"), ElementsAre("mlx5_0/1 Warn PortInactive"));
}

TEST_F(WorkerHealth, ThePowerMeterFindsAGpuByUuid) {
  const SharedLibrary standIn(STAND_IN_NVML_FOLDER "/libnvidia-ml.so.1");
  setenv("STAND_IN_GPUS", file("gpus").c_str(), 1);
  setGpus("81559 81559,milliwatts=682250");
  const PowerMeter meter("GPU-00000000-0000-0000-0000-000000000001");
  EXPECT_EQ(meter.read().value().drawWatts, 682.25);
  EXPECT_EQ(meter.read().value().limitWatts, 700);
  setGpus("81559 81559,optional=3");
  EXPECT_FALSE(meter.read());
  EXPECT_THROW(PowerMeter("GPU-other"), std::runtime_error);
}

}  // namespace
}  // namespace burnin::worker
