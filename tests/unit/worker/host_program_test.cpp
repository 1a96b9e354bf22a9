// The real worker with the real stressapptest and fio, or with scripts where a tool has to misbehave.

#include "machine/system/cpus.hpp"
#include "tests/unit/worker/health_sysfs.hpp"
#include "tests/unit/worker/program_fixture.hpp"

namespace burnin::worker {
namespace {

using testing::HasSubstr;

class WorkerHost : public WorkerProgram {
 protected:
  WorkerHost() {
    std::filesystem::create_directory(file("scratch"));
    environment_["TMPDIR"] = file("scratch");
    environment_["BURNIN_MEMORY_LIMIT"] = "1073741824";
  }

  void TearDown() override { EXPECT_TRUE(std::filesystem::is_empty(file("scratch"))); }

  WorkerRun& startHost(const std::string& more = "", const std::string& duration = "1s") {
    // However full this machine's disk is.
    return startTest("host --memory-percent 5 --keep-free-percent 0 --duration " + duration + " " + more);
  }

  /// Saves the five seconds that the real one takes at least.
  void skipStress() const {
    setProgram("stressapptest", "echo 'Stats: Completed: 10.00M'; echo 'Status: PASS'");
  }

  fixtures::PlayedSysfs sysfs_{file("sys")};
};

TEST_F(WorkerHost, AHealthyMachinePassesWithItsSpeeds) {
  const auto document = startHost("--devices 0").document();
  ASSERT_EQ(document.verdict, Verdict::Passed) << document.message << document.log;
  EXPECT_THAT(document.findings, testing::IsEmpty());
  // A twentieth of the limit, less its margin.
  EXPECT_NEAR(document.measurements.at("memoryTestedGib"), 0.0375, 0.001);
  EXPECT_GT(document.measurements.at("memoryCheckedGib"), 0);
  ASSERT_EQ(document.devices.size(), 2);
  EXPECT_EQ(document.devices[0].name, file("scratch"));
  EXPECT_EQ(document.devices[1].name, "numa0");
  for (const auto* name : {"bandwidthDiskWrite", "bandwidthDiskRead"})
    EXPECT_GT(document.devices[0].measurements.at(name), 0);
  for (const auto* name : {"bandwidthHostMemory", "latencyHostMemoryNs"})
    EXPECT_GT(document.devices[1].measurements.at(name), 0);
}

TEST_F(WorkerHost, StressapptestFindsItsInjectedError) {
  const auto document = startHost("--inject host-memory").document();
  EXPECT_EQ(document.reason, "MemoryMiscompare");
  EXPECT_THAT(document.message,
              testing::ContainsRegex("NUMA node 0 gave back 0x.*ba.* at virtual address 0x"));
  EXPECT_EQ(document.parameters.at("inject"), "host-memory");
}

TEST_F(WorkerHost, FioFindsAFlippedBit) {
  skipStress();
  const auto document = startHost("--inject host-disk").document();
  EXPECT_EQ(document.reason, "DiskMiscompare");
  EXPECT_THAT(document.message, HasSubstr("in the 4 MiB from byte 4194304"));
  EXPECT_EQ(document.findings.at(0).device, file("scratch"));
}

TEST_F(WorkerHost, AMiscompareNamesTheDimmThatCountedErrors) {
  sysfs_.setDimm("mc0/dimm1", 0, 0);
  setProgram("stressapptest",
             "echo 9 > " + file("sys/devices/system/edac/mc/mc0/dimm1/dimm_ce_count").string() +
                 "\necho 'Hardware Error: miscompare on CPU 0(0x1) at 0x7f10(0x0:DIMM Unknown): "
                 "read:0x01, reread:0x01 expected:0x03'; kill -SEGV $$");
  const auto document = startHost().document();
  EXPECT_EQ(document.reason, "MemoryMiscompare");
  EXPECT_THAT(document.message, HasSubstr("replace DIMM CPU1_DIMM_B2"));
}

TEST_F(WorkerHost, AFaultThatGoesUnnoticedIsNoPass) {
  skipStress();
  EXPECT_EQ(startHost("--inject host-memory").document().reason, "FaultMissed");
  EXPECT_EQ(startHost("--inject host-disk --folder /dev/shm").document().reason, "FaultMissed");
}

TEST_F(WorkerHost, AFolderThatIsInMemoryOrAbsentIsLeftOut) {
  skipStress();
  const auto document = startHost("--folder /dev/shm --folder " + file("absent").string()).document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  ASSERT_EQ(document.findings.size(), 2);
  for (const auto& finding : document.findings) EXPECT_EQ(finding.reason, "DiskUntested");
}

TEST_F(WorkerHost, AToolsTroubleNeverFailsTheNode) {
  for (const auto& [script, reason] : std::map<std::string, std::string>{{"kill -KILL $$", "OutOfMemory"},
                                                                         {"kill -SEGV $$", "ToolFailed"},
                                                                         {"echo 'Status: PASS'", "NoWork"}}) {
    setProgram("stressapptest", script);
    const auto document = startHost("--folder /dev/shm").document();
    EXPECT_EQ(document.verdict, Verdict::Inconclusive);
    EXPECT_EQ(document.reason, reason);
  }
  skipStress();
  for (const auto& [script, reason] : std::map<std::string, std::string>{
           {"echo 'fio: pid=7, err=5/file:io_u.c:1, func=io_u error'; exit 1", "DiskError"},
           {"echo 'fio: pid=7, err=28/file:io_u.c:1, func=io_u error'; exit 1", ""},
           {"kill -SEGV $$", "ToolFailed"},
           {"true", "NoWork"}}) {
    setProgram("fio", script);
    const auto document = startHost().document();
    EXPECT_NE(document.verdict, Verdict::Failed);
    EXPECT_EQ(document.reason, reason);
  }
}

TEST_F(WorkerHost, TheStressGivesWayWhenTheNodeGetsShort) {
  sysfs_.setNumaNode(0, "0-8191", 4096, 2048);
  const auto& run = startHost("--folder /dev/shm", "1h");
  run.awaitOutput("stressing");
  sysfs_.setNumaNode(0, "0-8191", 4096, 50);
  EXPECT_EQ(run.document().reason, "OutOfMemory");
  EXPECT_THAT(run.output(), HasSubstr("gives its own back"));
}

TEST_F(WorkerHost, EachSocketsStressHasAParentOnThatSocket) {
  const auto cpus = allowedCpus();
  if (cpus.size() < 2) GTEST_SKIP() << "it takes two CPUs";
  sysfs_.setNumaNode(1000, std::to_string(cpus[0]), 4096, 2048);
  sysfs_.setNumaNode(1001, std::to_string(cpus[1]), 4096, 2048);
  sysfs_.setNumaNode(1002, "", 4096, 2048);
  setProgram("stressapptest", "sleep 0.2; awk '/Cpus_allowed_list/ { print $2 }' /proc/$PPID/status >> " +
                                  file("cpus").string() +
                                  "\necho 'Stats: Completed: 10.00M'; echo 'Status: PASS'");
  const auto document = startHost("--folder /dev/shm").document();
  const auto lists = readFile(file("cpus"));
  EXPECT_THAT(wordsOf(lists),
              testing::UnorderedElementsAre(std::to_string(cpus[0]), std::to_string(cpus[1])));
  // The memory really lies on other nodes, and so says nothing about these.
  EXPECT_THAT(document.devices, testing::ElementsAre(DeviceReport{"numa1000"}, DeviceReport{"numa1001"}));
  EXPECT_EQ(std::ranges::count(document.findings, "HostUntested", &Finding::reason), 2);
}

TEST_F(WorkerHost, AStressThatCoversLittleOfWhatWasAskedWarns) {
  skipStress();
  sysfs_.setNumaNode(0, "0-8191", 4096, 400);
  // The pod has no CPU on the socket with most of the memory.
  sysfs_.setNumaNode(1, "8191", 4096, 4000);
  const auto document = startTest("host --duration 1s --folder /dev/shm --memory-percent 90").document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.findings, testing::Contains(testing::Field(&Finding::device, "numa1")));
  EXPECT_THAT(document.findings,
              testing::Contains(testing::Field(&Finding::message, HasSubstr("of the 0.9 GiB asked for"))));
}

TEST_F(WorkerHost, ItsFileHasNoNameThatCouldOutliveIt) {
  setProgram("fio", "ls -A $TMPDIR > " + file("seen").string() + "; kill -TERM $PPID; sleep 999");
  EXPECT_EQ(startHost().document().reason, "Interrupted");
  EXPECT_EQ(readFile(file("seen")), "");
}

}  // namespace
}  // namespace burnin::worker
