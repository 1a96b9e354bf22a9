// What the real worker records of a node, and how it finds the driver.

#include "core/formats/secrets.hpp"
#include "machine/gpu/driver_paths.hpp"
#include "tests/unit/worker/health_sysfs.hpp"
#include "tests/unit/worker/program_fixture.hpp"

namespace burnin::worker {
namespace {

using testing::Contains;

class WorkerInventory : public WorkerProgram {
 protected:
  ResultDocument healthOfFullNode(int adapters, const std::string& stem) {
    setGpus("81559 81559 81559 81559,vbios=30 81559 81559 81559 81559");
    for (int i = 0; i < adapters; ++i) sysfs_.addAdapter(stem + std::to_string(100 + i) + "s0", 0x20 + i);
    for (int i = 0; i < 10; ++i) sysfs_.addNvme(i, 0x60 + i);
    for (int i = 0; i < 8; ++i) sysfs_.setNumaNode(i, std::to_string(i), 256 << 10, 1024);
    sysfs_.set("devices/system/cpu/cpu0", {{"topology/thread_siblings_list", "0"}});
    return startTest("health --devices 8").document();
  }

  static void expectAmountsInSummary(const ResultDocument& document, size_t parts) {
    ASSERT_EQ(document.verdict, Verdict::Passed);
    const auto summary = formatSummary(document);
    EXPECT_LE(summary.size(), kSummaryBytes);
    const auto kept = amountsOf(parseDocument(summary).inventory);
    EXPECT_EQ(kept, amountsOf(document.inventory));
    size_t named = 0;
    for (const auto& each : kept) named += each.names.size();
    EXPECT_EQ(named, parts);
  }

  fixtures::PlayedSysfs sysfs_{file("sys")};
};

TEST_F(WorkerInventory, AFullNodesAmountsFitItsSummary) {
  const auto document = healthOfFullNode(12, "ibp");
  expectAmountsInSummary(document, 8 + 8 + 12 + 10);
  const Parts odd{"gpu",
                  {"gpu3"},
                  {{"model", "Stand-in GPU"},
                   {"vbios", "96.00.30.00.01"},
                   {"inforom", "G520.0200.00.05"},
                   {"ecc", "on"},
                   {"pcieWidth", "16"},
                   {"pcieGeneration", "5"}}};
  EXPECT_THAT(document.inventory, Contains(odd));
  const auto node = std::ranges::find(document.inventory, kNodePart, &Parts::kind)->values;
  EXPECT_EQ(node.at("driver"), "580.95.05");
  EXPECT_EQ(node.at("memory"), "2048");
}

TEST_F(WorkerInventory, SoDoThoseOfANodeWith32EfaAdapters) {
  expectAmountsInSummary(healthOfFullNode(32, "rdmap"), 8 + 8 + 32 + 10);
}

TEST_F(WorkerInventory, ThisMachinesOwnSysfsGivesANode) {
  const auto document = startTest("health --devices 0 --sysfs /sys --kernel-log").document();
  const auto node = std::ranges::find(document.inventory, kNodePart, &Parts::kind);
  ASSERT_NE(node, document.inventory.end());
  EXPECT_GE(numberIn<int>(node->values.at("cores")), 1);
  EXPECT_GE(numberIn<int>(node->values.at("memory")), 1);
}

TEST_F(WorkerInventory, ACustomTestAddsItsLastValuesWithoutSecrets) {
  environment_["BMC_PASSWORD"] = "hunter2hunter2";
  const auto custom = "custom --devices 0 --value bmc:BMC=(.*) --value login:login=(.*) --arg " +
                      setProgram("tool", "echo BMC=1.0; echo 'BMC= 7.10:a '; echo login=$BMC_PASSWORD");
  const auto document = startTest(custom).document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_EQ(document.inventory,
            (Inventory{{kCustomPart, {}, {{"bmc", "7.10:a"}, {"login", std::string{kHiddenMark}}}}}));
  EXPECT_EQ(startTest(custom + " --value cpld:CPLD=(.*)").document().reason, "NoEvidence");
  EXPECT_EQ(startTest(custom + " --value cpld:CPLD").document().reason, "InvalidPattern");
  EXPECT_EQ(startTest(custom + " --value cpld").exitCode(), 2);
}

class WorkerOnGke : public WorkerProgram {
 protected:
  WorkerOnGke() {
    std::filesystem::create_directories(file("nvidia/bin"));
    std::filesystem::create_directory_symlink(STAND_IN_NVML_FOLDER, file("nvidia/lib64"));
    std::filesystem::rename(file("nvidia-smi"), file("nvidia/bin/nvidia-smi"));
    environment_["BURNIN_DRIVER"] = file("nvidia");
    environment_["LD_LIBRARY_PATH"] = "/own/compat";
  }
};

TEST_F(WorkerOnGke, TheWorkerAndItsRanksFindTheDriverAfterTheImagesOwnPaths) {
  if (hasText(readFile("/etc/ld.so.cache"), "libnvidia-ml.so.1")) GTEST_SKIP() << "this machine has a driver";
  setGpus("81559");
  // As over SSH, the rank starts without what the launcher has added.
  setMpirunToStartRanks("env LD_LIBRARY_PATH=/own/compat sh -c");
  const auto custom =
      "custom --devices 1 --value libraries:^/own/compat:.*/(nvidia/lib64)$ --value "
      "smi:(nvidia/bin/nvidia-smi) --arg " +
      setProgram("tool", "echo $LD_LIBRARY_PATH; command -v nvidia-smi");
  for (const auto* how : {"", " --mpi --no-pin"}) {
    const auto document = startTest(custom + how).document();
    EXPECT_EQ(document.verdict, Verdict::Passed) << document.message << document.log;
    EXPECT_THAT(document.findings, testing::IsEmpty());
    EXPECT_TRUE(document.traits.contains("links"));
  }
}

TEST_F(WorkerOnGke, LibrariesInTheLoadersCacheAreNotHidden) {
  const auto pathWithCache = [&](const std::string& library) {
    writeFile(file("cache"), std::string{"glibc-ld.so.cache"} + '\0' + library + '\0');
    setenv("BURNIN_DRIVER", file("nvidia").c_str(), 1);
    auto paths = pathsToDriver(file("cache"));
    unsetenv("BURNIN_DRIVER");
    return paths["LD_LIBRARY_PATH"].value_or("unchanged");
  };
  EXPECT_THAT(pathWithCache("/cuda/compat/libcuda.so.1"),
              testing::EndsWith("/cuda/compat:" + file("nvidia/lib64").string()));
  EXPECT_EQ(pathWithCache("/usr/lib64/libnvidia-ml.so.1"), "unchanged");
}

}  // namespace
}  // namespace burnin::worker
