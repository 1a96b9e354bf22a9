// Launcher and node, talking through real dropbear in namespaces of the test's own.

#include <sched.h>
#include <sys/mount.h>

#include "core/formats/hpl_dat.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/stop.hpp"
#include "tests/fixtures/hpl_output.hpp"
#include "tests/fixtures/matrix.hpp"
#include "tests/unit/worker/program_fixture.hpp"
#include "tests/unit/worker/stand_in_adapters.hpp"

namespace burnin::worker {
namespace {

using namespace fixtures;
using testing::HasSubstr;

class WorkerGroup : public WorkerProgram {
 protected:
  void SetUp() override {
    if (!findOnPath("dbclient")) GTEST_SKIP() << "dropbear is not installed";
    if (unshare(CLONE_NEWNET | CLONE_NEWNS) != 0) GTEST_SKIP() << "only root may make namespaces";
    ASSERT_EQ(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), 0);
    replace("passwd", "root:x:0:0::" + file("").string() + ":/bin/sh\n");
    replace("hosts", "127.0.0.1 job-0.test job-1.test\n");
    shell("ip link set lo up");
    makeKey("key");
    writeFile(file("hostfile"), "job-0.test slots=1\n");
    // A node writes beside its own folder.
    std::filesystem::create_directory(file("bin"));
    std::filesystem::copy(program_, file("bin/burnin-worker"));
    program_ = file("bin/burnin-worker");
    setGpus("81559 81559");
    setMpirun(kPassedLog);
  }

  void TearDown() override {
    for (const auto& target : replaced_) umount(target.c_str());
  }

  void makeKey(const std::string& name) {
    shell("openssl ecparam -genkey -noout -name secp521r1 -out " + file(name).string());
  }

  WorkerRun& startNode(const std::string& key = "key") {
    return startTest("node --devices 2 --ssh-key " + file(key).string());
  }

  // A launcher has no GPUs, and the MPI Operator gives it options that dropbear does not know.
  WorkerRun& startLauncher(const std::string& more = "") {
    const auto ofNodes = environment_;
    environment_["STAND_IN_GPUS"] = std::nullopt;
    environment_["OMPI_MCA_plm_rsh_args"] = "--for-openssh";
    auto& run = startTest(hpl() + " --hostfile " + file("hostfile").string() + more);
    environment_ = ofNodes;
    return run;
  }

  std::string hpl() const {
    return "hpl --script " + script_ + " --devices 2 --ssh-key " + file("key").string();
  }

  std::string script_ = "/bin/true";

 private:
  void shell(const std::string& script) {
    const Process process({{"/bin/sh", "-c", script}, environment_});
    while (!process.exitStatus()) Process::serviceAll(kTick);
    ASSERT_TRUE(process.exitStatus()->succeeded()) << process.logTail();
  }

  void replace(const std::string& name, const std::string& content) {
    writeFile(file(name), content);
    ASSERT_EQ(
        mount(file(name).c_str(), replaced_.emplace_back("/etc/" + name).c_str(), nullptr, MS_BIND, nullptr),
        0);
  }

  std::vector<std::string> replaced_;
};

TEST_F(WorkerGroup, RanksGetTheInputAndTheirNodesEnvironment) {
  setMpirun(kPassedLog, R"($OMPI_MCA_plm_rsh_agent $OMPI_MCA_plm_rsh_args job-0.test "cat $dat; env")");
  const auto& node = startNode();
  const auto& launcher = startLauncher();
  EXPECT_EQ(launcher.document().verdict, Verdict::Passed) << launcher.output();
  EXPECT_THAT(launcher.output(), HasSubstr(formatHplDat({132096, 1024, 2, 1})));
  EXPECT_THAT(launcher.output(), HasSubstr("STAND_IN_GPUS="));
  EXPECT_THAT(launcher.output(), testing::Not(HasSubstr("could not release")));
  EXPECT_GT(node.document().measurements.at("seconds"), 0);
  EXPECT_EQ(readFile(file(".ssh/authorized_keys")), "");
}

TEST_F(WorkerGroup, ANodePlacesAndReportsItsOwnRanks) {
  setGpus("81559,limit=600000 81559");
  const auto cpu = std::to_string(allowedCpus().back());
  setMatrix(matrixOf(2, nvlinks, {cpu, cpu}));
  setMpirunToStartRanks("$OMPI_MCA_plm_rsh_agent job-0.test");
  writeFile(file("log"), kPassedLog);
  script_ = setProgram("hpl.sh", "echo sees $CUDA_VISIBLE_DEVICES $OWN $GIVEN; cat " + file("log").string());
  environment_["OWN"] = "the-node's";
  const auto& node = startNode();
  environment_.erase("OWN");
  const auto& launcher = startLauncher(" --pick 1 --env GIVEN=$HOME");
  EXPECT_EQ(launcher.document().verdict, Verdict::Passed) << launcher.output();
  EXPECT_THAT(launcher.output(), HasSubstr("sees 0 the-node's $HOME"));
  EXPECT_EQ(launcher.document().traits, (std::map<std::string, std::string>{{"powerLimit", "600 W"}}));
  EXPECT_EQ(node.document().traits.at("links"), "1 NV18");
  EXPECT_THAT(node.document().parameters.at("rank0"), testing::StartsWith("gpu 0 cpus " + cpu));
  EXPECT_EQ(node.document().devices.at(0).measurements.at("rankFirstCpu"), allowedCpus().back());
}

TEST_F(WorkerGroup, ANodeThatCannotPlaceItsRanksIsNamedBeforeAnyRuns) {
  const auto& node = startNode();
  const auto& launcher = startLauncher(" --cpu-affinity 8191 --cpu-affinity 8190");
  EXPECT_EQ(launcher.document().reason, "InvalidPlacement");
  EXPECT_THAT(launcher.document().message, testing::StartsWith("job-0.test: the CPU affinity of rank 0"));
  EXPECT_THAT(launcher.output(), testing::Not(HasSubstr("HPLinpack")));
  EXPECT_EQ(node.document().verdict, Verdict::Passed);
}

TEST_F(WorkerGroup, TheTimeoutStartsOnlyWhenAllHaveAnswered) {
  setMpirun(kBanner, "sleep 9999");
  const auto& launcher = startLauncher(" --timeout 1ms");
  launcher.awaitOutput("waiting for job-0.test");
  const auto& node = startNode();
  EXPECT_EQ(launcher.document().reason, "TimedOut");
  EXPECT_THAT(node.document().message, HasSubstr("served its group"));
}

TEST_F(WorkerGroup, ANodeWithoutItsGpusIsNamedAndReleased) {
  setGpus("81559");
  const auto& node = startNode();
  EXPECT_EQ(startLauncher().document().message, "job-0.test: NVML shows 1 of the 2 GPUs expected");
  EXPECT_EQ(node.document().reason, "GpusMissing");
}

TEST_F(WorkerGroup, ANodeWhoseGpusAreInUseIsNamed) {
  setGpus("81559 81559,usedMib=70000");
  const auto& node = startNode();
  const auto document = startLauncher().document();
  EXPECT_EQ(document.reason, "GpusInUse");
  EXPECT_THAT(document.message, HasSubstr("job-0.test: GPU 1 is not idle"));
  EXPECT_EQ(node.document().reason, "GpusInUse");
}

TEST_F(WorkerGroup, ANodeThatLosesAGpuDoesNotPass) {
  setMpirun(kPassedLog, "echo 81559 >" + file("gpus").string());
  const auto& node = startNode();
  EXPECT_EQ(startLauncher().document().verdict, Verdict::Passed);
  EXPECT_EQ(node.document().reason, "GpusMissing");
}

TEST_F(WorkerGroup, ANodeReportsItsOwnHardwareFault) {
  setMpirun(kBanner, "echo 81559 81559,lost >" + file("gpus").string() + "; exit 1");
  const auto& node = startNode();
  EXPECT_EQ(startLauncher().document().reason, "ToolFailed");
  EXPECT_EQ(node.document().verdict, Verdict::Failed);
  EXPECT_EQ(node.document().reason, "GpuLost");
}

TEST_F(WorkerGroup, TheFirstPodOfAnIndexedJobReportsItsOwnHardwareFault) {
  environment_["JOB_COMPLETION_INDEX"] = "0";
  setMpirun(kPassedLog, "echo 81559 81559,uncorrected=1 >" + file("gpus").string());
  EXPECT_EQ(startTest(hpl() + " --nodes 1 --job job --domain test").document().reason, "UncorrectedEcc");
}

TEST_F(WorkerGroup, TheFirstPodsOnlyFindingsUnderAWrongResultAreItsHardwares) {
  environment_["JOB_COMPLETION_INDEX"] = "0";
  const auto arguments = hpl() + " --nodes 1 --job job --domain test";
  setMpirun(kFailedLog);
  EXPECT_THAT(startTest(arguments).document().findings, testing::IsEmpty());

  setMpirun(kFailedLog, "echo 81559 81559,uncorrected=1 >" + file("gpus").string());
  const auto document = startTest(arguments).document();
  EXPECT_EQ(document.reason, "WrongResult");
  EXPECT_EQ(document.findings.at(0).reason, "UncorrectedEcc");
}

TEST_F(WorkerGroup, AnInterruptedLauncherReleasesItsNodes) {
  setMpirun(kBanner, "sleep 9999");
  const auto& node = startNode();
  auto& launcher = startLauncher();
  launcher.awaitOutput("HPLinpack");
  launcher.terminate();
  EXPECT_EQ(node.document().verdict, Verdict::Passed);
}

TEST_F(WorkerGroup, AnotherJobsLauncherCannotReleaseANode) {
  makeKey("other-key");
  auto& node = startNode("other-key");
  node.awaitOutput("serving SSH");
  auto& launcher = startLauncher();
  launcher.awaitOutput("waiting for job-0.test");
  launcher.terminate();
  EXPECT_EQ(launcher.document().reason, "Interrupted");
  EXPECT_THAT(launcher.output(), HasSubstr("host key mismatch"));
  node.terminate();
  EXPECT_EQ(node.document().reason, "Interrupted");
}

TEST_F(WorkerGroup, AGarbledKeyIsNamed) {
  writeFile(file("key"), "not a key");
  EXPECT_THAT(startNode().document().message, HasSubstr("as an SSH private key"));
}

TEST_F(WorkerGroup, TheFirstPodOfAnIndexedJobServesAndLaunches) {
  environment_["JOB_COMPLETION_INDEX"] = "0";
  const auto& run = startTest(hpl() + " --nodes 1 --job job --domain test");
  EXPECT_EQ(run.document().measurements.at("gflops"), 350000) << run.output();
}

TEST_F(WorkerGroup, TheOtherPodsOfAnIndexedJobAreNodesWithoutATimeout) {
  environment_["JOB_COMPLETION_INDEX"] = "1";
  const auto& node = startTest(hpl() + " --nodes 2 --job job --domain test --timeout 1ms");
  EXPECT_EQ(startLauncher().document().verdict, Verdict::Passed);
  EXPECT_EQ(node.document().verdict, Verdict::Passed);
}

TEST_F(WorkerGroup, ANodeServesOnThePortThatItIsGivenAndSaysIfThatIsTaken) {
  const auto arguments = "node --devices 2 --ssh-port 2345 --ssh-key " + file("key").string();
  const auto& first = startTest(arguments);
  setMpirun(kPassedLog, "until [ -e " + file("go").string() + " ]; do sleep 0.1; done");
  const auto& launcher = startLauncher(" --ssh-port 2345");
  launcher.awaitOutput("HPLinpack");
  EXPECT_EQ(startTest(arguments).document().reason, "PortInUse");
  writeFile(file("go"), "");
  EXPECT_EQ(launcher.document().verdict, Verdict::Passed);
  EXPECT_EQ(first.document().verdict, Verdict::Passed);
}

/// One node answers to two names, and has an InfiniBand card beside each GPU.
class WorkerPair : public WorkerGroup {
 protected:
  void SetUp() override {
    WorkerGroup::SetUp();
    writeFile(file("hostfile"), "job-0.test slots=1\njob-1.test slots=1\n");
    setMatrix(matrixOf(2, [](int a, int b) { return b == a + 2 ? "PIX" : "SYS"; }, {}, 2));
    addAdapter(file(""), 0);
    addAdapter(file(""), 1);
  }

  /// Returns the launcher's run, when both have ended.
  const WorkerRun& runHpl(const std::string& more = "") {
    const auto& node = startNode();
    const auto& launcher = startLauncher(more);
    EXPECT_EQ(node.document().verdict, Verdict::Passed);
    return launcher;
  }

  const WorkerRun& startRdma() {
    return startTest("rdma --devices 2 --soak 1m --hostfile " + file("hostfile").string() + " --ssh-key " +
                     file("key").string());
  }

  static std::string networkOf(const WorkerRun& run) {
    auto document = run.document();
    return document.reason + " " + document.traits["transport"] + " " + document.traits["adapters"];
  }
};

TEST_F(WorkerPair, WhatThePodsLackIsSaidBeforeTheRun) {
  EXPECT_EQ(networkOf(runHpl()), " InfiniBand 2 of 2: mlx5_0 mlx5_1");
  EXPECT_EQ(runHpl(" --nvlink require").document().reason, "ImexUnavailable");
  std::filesystem::remove(file("dev/infiniband/uverbs1"));
  EXPECT_EQ(networkOf(runHpl()), "AdaptersUnused InfiniBand 1 of 2: mlx5_0");
  EXPECT_EQ(networkOf(runHpl(" --pick 1")), " InfiniBand 1 of 1: mlx5_0");
  EXPECT_EQ(networkOf(runHpl(" --nic-affinity mlx5_0 --nic-affinity mlx5_0")), " InfiniBand 1 of 1: mlx5_0");
  std::filesystem::remove_all(file("dev"));
  const auto& refused = runHpl();
  EXPECT_EQ(networkOf(refused), "TcpFallback TCP 0 of 2");
  EXPECT_THAT(refused.output(), testing::Not(HasSubstr("HPLinpack")));
  EXPECT_EQ(networkOf(runHpl(" --fabric none")), " TCP 0 of 2");
}

TEST_F(WorkerPair, ARunEndsAsSoonAsNcclShowsTheWrongNetwork) {
  setMpirun("a:1:1 [0] NCCL INFO Channel 00/0 : 1[1] -> 2[0] [send] via NET/Socket/0\n", "sleep 9999");
  EXPECT_EQ(networkOf(runHpl()), "TcpFallback TCP 0 of 2");
  std::filesystem::create_directories(file("dev/nvidia-caps-imex-channels"));
  writeFile(file("dev/nvidia-caps-imex-channels/channel0"), "");
  EXPECT_EQ(runHpl(" --nvlink require").document().reason, "NvlinkLeftOut");
}

TEST_F(WorkerPair, RanksGetTheFabricsSettings) {
  addAdapter(file(""), 2, "Ethernet");
  setMpirunToStartRanks("$OMPI_MCA_plm_rsh_agent job-0.test");
  script_ = setProgram("hpl.sh", "echo has $NCCL_IB_HCA $NCCL_DEBUG $NCCL_MNNVL_ENABLE $UCX_NET_DEVICES");
  EXPECT_THAT(runHpl(" --nvlink off").output(), HasSubstr("has =mlx5_0:1,mlx5_1:1 INFO 0 mlx5_1:1"));
}

TEST_F(WorkerPair, ANodeReportsItsOwnRailThatIsDown) {
  writeFile(file("sys/class/infiniband/mlx5_1/ports/1/state"), "1: DOWN");
  for (const bool isRdma : {false, true}) {
    const auto& node = startNode();
    const auto& launcher = isRdma ? startRdma() : startLauncher();
    EXPECT_EQ(node.document().reason, "PortDown");
    EXPECT_EQ(launcher.document().reason, "PartnerFailed");
  }
  EXPECT_EQ(runHpl(" --fabric some").document().verdict, Verdict::Passed);
}

TEST_F(WorkerPair, CountersComeFromTheHostOrAreSaidToBeMissing) {
  const std::string counters = "/class/infiniband/mlx5_1/ports/1/counters";
  std::filesystem::remove_all(file("sys" + counters));
  std::filesystem::create_directories(file("host" + counters));
  const auto counter = file("host" + counters + "/symbol_error").string();
  for (const auto* name : {"ib_write_bw", "ib_read_lat"})
    setProgram(name, standInPerftest("*mlx5_1*--bidirectional*) echo 500 1<>" + counter + " ;;"));
  writeFile(counter, "0");
  const auto& node = startNode();
  EXPECT_THAT(startRdma().document().message, HasSubstr("errors were not counted on 1 of the rails"));
  std::vector<std::string> counted;
  for (const auto& device : node.document().devices) {
    if (device.measurements.contains("errors")) counted.push_back(device.name);
  }
  EXPECT_THAT(counted, testing::ElementsAre("mlx5_0"));

  writeFile(counter, "0");
  environment_["BURNIN_HOST_SYSFS"] = file("host");
  const auto& second = startNode();
  const auto& launcher = startRdma();
  EXPECT_EQ(launcher.document().reason, "LinkFailed") << launcher.output() << second.output();
}

TEST_F(WorkerPair, ALinkFailsForTooManyErrorsForItsBytes) {
  const auto soakWith = [&](const std::string& errors) {
    const auto counter = file("sys/class/infiniband/mlx5_1/ports/1/counters/symbol_error").string();
    writeFile(counter, "0");
    const auto perftest =
        standInPerftest("*mlx5_1*--bidirectional*) echo " + errors + " 1<>" + counter + " ;;");
    for (const auto* name : {"ib_write_bw", "ib_read_lat"}) setProgram(name, perftest);
    const auto& node = startNode();
    const auto& launcher = startRdma();
    EXPECT_EQ(node.document().verdict, Verdict::Passed);
    return launcher.document();
  };
  // A minute at 50 GB/s allows 24.
  EXPECT_EQ(soakWith("11").verdict, Verdict::Passed);
  const auto document = soakWith("500");
  EXPECT_EQ(document.reason, "LinkFailed");
  EXPECT_THAT(document.message, testing::StartsWith("rail 1 between mlx5_1 (GUID a088:c203:0000:0001) and"));
}

}  // namespace
}  // namespace burnin::worker
