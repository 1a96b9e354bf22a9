// The real worker, whose ranks are a script that tells where it runs.

#include "core/formats/hpl_dat.hpp"
#include "machine/system/cpus.hpp"
#include "machine/system/memory_policy.hpp"
#include "tests/fixtures/hpl_output.hpp"
#include "tests/fixtures/matrix.hpp"
#include "tests/unit/worker/program_fixture.hpp"

namespace burnin::worker {
namespace {

using namespace fixtures;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;

class WorkerRanks : public WorkerProgram {
 protected:
  void SetUp() override {
    if (first_ == last_) GTEST_SKIP() << "pinning shows only with two CPUs";
    setGpus("81559 81559");
    // Crossed, so that no default gives the same.
    setMatrix(matrixOf(2, [](int a, int b) { return a + b == 3 ? "PIX" : "SYS"; }, {last_, first_}, 2));
    setMpirunToStartRanks();
    writeFile(file("log"), kPassedLog);
    setProgram("hpl.sh", R"sh(rank=$OMPI_COMM_WORLD_LOCAL_RANK
echo "rank $rank: $CUDA_VISIBLE_DEVICES|$(sed -n 's/Cpus_allowed_list:.//p' /proc/self/status)|$OMP_PLACES|$UCX_NET_DEVICES|"
printf '<%s>' "$@"; echo
[ "$1" != --dat ] || cat "$2"
[ $rank != 0 ] || cat "${0%/*}/log")sh");
  }

  void addNic(const std::string& number) const {
    for (const auto& [name, content] : std::map<std::string, std::string>{
             {"sys/class/infiniband/mlx5_" + number + "/ports/1/state", "4: ACTIVE"},
             {"sys/class/infiniband_verbs/uverbs" + number + "/ibdev", "mlx5_" + number},
             {"dev/infiniband/uverbs" + number, ""}}) {
      std::filesystem::create_directories(file(name).parent_path());
      writeFile(file(name), content);
    }
  }

  WorkerRun& hpl(const std::string& more = "", int devices = 2) {
    return startTest("hpl --script " + file("hpl.sh").string() + " --devices " + std::to_string(devices) +
                     " " + more);
  }

  WorkerRun& hplWithDat(const std::string& dat) {
    writeFile(file("dat"), dat);
    const auto worker =
        std::exchange(program_, setProgram("with-dat", "exec " + program_ + " \"$@\" --dat-text \"$(cat " +
                                                           file("dat").string() + ")\""));
    auto& run = hpl();
    program_ = worker;
    return run;
  }

  const std::string first_ = std::to_string(allowedCpus().front());
  const std::string last_ = std::to_string(allowedCpus().back());
};

TEST_F(WorkerRanks, RunNearTheirGpusAndAreRecorded) {
  addNic("0");
  addNic("1");
  const auto& run = hpl();
  EXPECT_THAT(run.output(), HasSubstr("rank 0: 0,1|" + last_ + "|{" + last_ + "}|mlx5_1:1|"));
  EXPECT_THAT(run.output(), HasSubstr("rank 1: 0,1|" + first_ + "|{" + first_ + "}|mlx5_0:1|"));
  const auto document = run.document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.findings, IsEmpty());
  const std::string memory = allowedMemoryNodes().contains(0) ? " memory 0" : "";
  EXPECT_EQ(document.parameters.at("rank0"), "gpu 0 cpus " + last_ + memory + " nic mlx5_1:1");
  EXPECT_EQ(document.devices.at(1).serial, "1650001");
  EXPECT_EQ(document.devices.at(1).measurements.at("rank"), 1);
}

TEST_F(WorkerRanks, GetOnlyANicThatThePodCanOpenAndUcxMayUse) {
  addNic("0");
  addNic("1");
  std::filesystem::remove(file("dev/infiniband/uverbs1"));
  EXPECT_THAT(hpl().output(), Not(HasSubstr("mlx5_1:1")));
  EXPECT_THAT(hpl("--env UCX_TLS=tcp,sm").output(), Not(HasSubstr("mlx5_0:1")));
  EXPECT_THAT(hpl("--env UCX_NET_DEVICES=eth0").document().parameters.at("rank1"), HasSubstr("nic eth0"));
}

TEST_F(WorkerRanks, TheRecordIsWhereTheyRanAndNotThePlan) {
  setMpirunToStartRanks("taskset -c " + first_ + " sh -c");
  EXPECT_EQ(hpl("--no-pin").document().parameters.at("rank0"), "gpu 0 cpus " + first_);
}

TEST_F(WorkerRanks, RunUnpinnedWithAWarningWithoutAMatrix) {
  for (const auto& [script, complaint] :
       {std::pair{"echo Failed to run; exit 9", "code 9 (Failed to run)"}, {"echo GPU0", "topo -m"}}) {
    setProgram("nvidia-smi", script);
    const auto& run = hpl();
    EXPECT_THAT(run.output(), Not(HasSubstr("|{")));
    EXPECT_EQ(run.document().verdict, Verdict::Passed);
    const auto finding = run.document().findings.at(0);
    EXPECT_EQ(finding.reason, "Unpinned");
    EXPECT_EQ(finding.severity, Severity::Warn);
    EXPECT_THAT(finding.message, HasSubstr(complaint));
  }
  EXPECT_THAT(hpl("--no-pin").document().findings, IsEmpty());
}

TEST_F(WorkerRanks, OnCpusArePinnedOnlyAsListed) {
  EXPECT_FALSE(hpl("", 0).document().parameters.contains("rank0"));
  std::string lists;
  for (size_t i = 0; i < allowedCpus().size(); ++i) lists += " --cpu-affinity " + last_;
  EXPECT_THAT(hpl(lists, 0).output(), HasSubstr("rank 0: |" + last_ + "|"));
}

TEST_F(WorkerRanks, PickedGpusSizeTheProblemAndShareItsSpeed) {
  setGpus("81559 81559 81559 81559");
  setMatrix(matrixOf(4, [](int a, int b) { return a == 1 && b == 3 ? "NV4" : "SYS"; }));
  const auto& run = hpl("--pick 2", 4);
  EXPECT_THAT(run.output(), HasSubstr("rank 1: 1,3|"));
  EXPECT_THAT(run.output(), HasSubstr(formatHplDat({132096, 1024, 2, 1})));
  EXPECT_EQ(run.document().measurements.at("gflopsPerDevice"), 175000);
  EXPECT_EQ(run.document().devices.at(3).measurements.at("rank"), 1);
  EXPECT_THAT(hpl("--pick 2 --policy spread", 4).output(), HasSubstr("rank 1: 0,1|"));
}

TEST_F(WorkerRanks, MxpGetsItsSizesAndThisNodesGpus) {
  writeFile(file("log"), kMxpLog);
  const auto& run = hpl("--mxp --sloppy-type FP8 --problem-size 4096 --gpu-affinity 1 --gpu-affinity 0");
  EXPECT_THAT(run.output(), HasSubstr("<--n><4096><--nb><2048><--nprow><2><--npcol><1><--nporder><row>"
                                      "<--sloppy-type><FP8><--gpu-affinity><1:0>"));
  EXPECT_EQ(
      run.document().measurements,
      (std::map<std::string, double>{{"gflops", 5000}, {"gflopsPerDevice", 2500}, {"gflopsPerNode", 5000}}));
  EXPECT_EQ(run.document().parameters.at("sloppyType"), "FP8");
}

TEST_F(WorkerRanks, TheUsersSizesDatAndOptionsReachTheTools) {
  const auto& run = hpl("--grid 1x2 --memory-percent 10 --mpirun-option --bind-to --mpirun-option core");
  EXPECT_THAT(run.output(), HasSubstr(formatHplDat({46080, 1024, 1, 2})));
  EXPECT_THAT(run.output(), HasSubstr("--bind-to core"));
  EXPECT_THAT(run.output(), Not(HasSubstr("--bind-to none")));
  const auto dat = formatHplDat({777, 7, 1, 2});
  EXPECT_THAT(hplWithDat("\r\n" + dat).output(), HasSubstr(readHplDat(dat, 2).text));
}

TEST_F(WorkerRanks, GpusThatAreSlowInFp64GetAProblemThatFitsTheTimeout) {
  const auto solves = [](int n) { return HasSubstr(formatHplDat({n, 1024, 2, 1})); };
  EXPECT_THAT(hpl().output(), solves(132096));
  // One has the speed of a B300, 1.27 TFLOPS.
  setGpus("81559 81559,major=10,minor=3,cores=20480");
  EXPECT_THAT(hpl("--timeout 30m").output(), solves(110592));
  EXPECT_THAT(hpl("--timeout 30m --problem-size 132096").output(), solves(132096));
}

TEST_F(WorkerRanks, WrongSettingsEndBeforeAnythingRuns) {
  for (const auto& [run, reason] : {std::pair{&hpl("--grid 2x2"), "InvalidSize"},
                                    {&hplWithDat(formatHplDat({777, 7, 2, 2})), "InvalidInput"},
                                    {&hpl("--mxp", 0), "InvalidInput"},
                                    {&hpl("--pick 3"), "InvalidPlacement"},
                                    {&hpl("--cpu-affinity " + first_), "InvalidPlacement"}}) {
    EXPECT_EQ(run->document().reason, reason);
    EXPECT_THAT(run->output(), Not(HasSubstr("mpirun -")));
  }
}

TEST_F(WorkerRanks, OneThatCannotStartIsNoCrash) {
  writeFile(file("hpl.sh"), "#!/no/shell\n");
  const auto document = hpl().document();
  EXPECT_EQ(document.reason, "ToolMissing");
  EXPECT_THAT(document.message, StartsWith("cannot run "));

  setProgram("hpl.sh", "");
  setProgram("mpirun", "while [ \"$2\" != rank ]; do shift; done; OMPI_COMM_WORLD_LOCAL_RANK=2 \"$@\"");
  EXPECT_EQ(hpl().document().reason, "LaunchFailed");
}

TEST_F(WorkerRanks, KeepTheirArgumentsWhateverTheyLookLike) {
  setProgram("mpirun", "while [ \"$2\" != rank ]; do shift; done; \"$@\" -h -- '' --version sdc ++ 'a b'");
  EXPECT_THAT(hpl().output(), HasSubstr("<--no-multinode><-h><--><><--version><sdc><++><a b>"));
}

}  // namespace
}  // namespace burnin::worker
