#include "core/formats/hpl_dat.hpp"
#include "tests/fixtures/hpl_output.hpp"
#include "tests/unit/worker/program_fixture.hpp"

namespace burnin::worker {
namespace {

using namespace fixtures;
using testing::HasSubstr;

const std::string kHplOnCpus = "hpl --script /bin/true --devices 0";
const std::string kHplOnTwoGpus = "hpl --script /bin/true --devices 2";

TEST_F(WorkerProgram, SdcPassesOnThisMachinesCpus) {
  const auto document =
      startTest("sdc --backend cpu --duration 200ms --seed 18446744073709551615").document();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_GT(document.measurements.at("gflopsPerNode"), 0);
  EXPECT_EQ(document.parameters.at("seed"), "18446744073709551615");
}

TEST_F(WorkerProgram, SdcFailsOnAnInjectedFlipAndItsReplayCommandRepeatsIt) {
  const auto* const arguments = "sdc --backend cpu --duration 1ms --seed 7 --inject bitflip";
  const auto document = startTest(arguments).document();
  EXPECT_EQ(document.verdict, Verdict::Failed);
  EXPECT_EQ(document.reason, "DataCorruption");
  EXPECT_THAT(document.findings.at(0).message, HasSubstr("seed 7: row "));

  auto replay = document.findings[0].details.at("replay");
  replay.erase(0, replay.find("sdc"));
  EXPECT_EQ(startTest(replay).document().findings.at(0), document.findings[0]);
}

TEST_F(WorkerProgram, SdcNeverFallsBackFromCuda) {
  environment_["CUDA_VISIBLE_DEVICES"] = "";
  const auto document = startTest("sdc --backend cuda --duration 1s").document();
  EXPECT_EQ(document.reason, "BackendUnavailable");
  EXPECT_THAT(document.message, HasSubstr("backend: cpu"));
  EXPECT_TRUE(document.measurements.empty());
}

TEST_F(WorkerProgram, ASecretFromItsEnvironmentIsNotInItsDocument) {
  environment_["DB_PASSWORD"] = "correct-horse";
  setMpirun("cannot log in with correct-horse\n", "exit 1");
  const auto document = startTest(kHplOnCpus).document();
  EXPECT_THAT(document.log, HasSubstr("cannot log in with [hidden]"));
  EXPECT_THAT(formatDocument(document), testing::Not(HasSubstr("correct-horse")));
}

TEST_F(WorkerProgram, SdcEndsAtItsTimeout) {
  EXPECT_EQ(startTest("sdc --backend cpu --duration 1h --timeout 100ms").document().reason, "TimedOut");
}

TEST_F(WorkerProgram, SdcEndsOnSigterm) {
  auto& run = startTest("sdc --backend cpu --duration 1h");
  run.awaitOutput("seed");
  run.terminate();
  EXPECT_EQ(run.document().reason, "Interrupted");
}

TEST_F(WorkerProgram, WrongUsageIsNamedAndExitsWithTwo) {
  const std::string indexed = "hpl --devices 0 --ssh-key /dev/null --nodes 2 --domain d --job ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "subcommand"},
      {"sdc --backend tpu --duration 1s", "--backend"},
      {"sdc --backend cpu", "--duration"},
      {"sdc --backend cpu --duration 5", "'5' is not a duration"},
      {"sdc --backend cpu --duration 0s", "longer than zero"},
      {"sdc --backend cpu --duration 1s --seed -1", "--seed"},
      {"sdc --backend cpu --duration 1s --seed 18446744073709551616", "--seed"},
      {"sdc --backend cpu --duration 1s --inject fire", "--inject"},
      {"sdc --backend cpu --duration 1s --fast", "--fast"},
      {"sdc --backend cpu --duration 1s --kernels memory,fp4", "fp4 not in"},
      {"sdc --backend cpu --duration 1s --load heavy", "heavy not in"},
      {"sdc --backend cpu --duration 1s --memory-percent 100", "from 1 to 97"},
      {"health", "--devices"},
      {"health --devices 1 --watch-period 0s", "longer than zero"},
      {"sdc --backend cuda --duration 1s --devices 65", "--devices"},
      {"hpl --devices 0 --grid 4", "such as 4x2"},
      {"hpl --devices 0 --memory-percent 100", "from 1 to 99"},
      {"hpl --devices 0 --dat-text x --block-size 1", "excludes"},
      {"hpl --devices 0 --sloppy-type FP8", "--mxp"},
      {"hpl --devices 0 --env NAME", "not NAME=VALUE"},
      {"hpl --devices 2 --policy spread", "--pick"},
      {"health --devices 0 --judged a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p,q", "--judged"},
      {"hpl --devices -1", "--devices"},
      {"hpl --devices 0 --problem-size 0", "--problem-size"},
      {"hpl --devices 0 --ssh-key /dev/null", "--hostfile or --nodes"},
      {"hpl --devices 0 --ssh-key /dev/null --hostfile /no/hosts", "cannot read /no/hosts"},
      {"hpl --devices 0 --ssh-key /dev/null --hostfile /dev/null", "lists no host"},
      {indexed + "a;b", "no DNS name"},
      {indexed + "job", "JOB_COMPLETION_INDEX"},
      {"node --devices 0 --ssh-key /no/key", "/no/key"}};
  for (const auto& [arguments, complaint] : cases) {
    const auto& run = start(arguments);
    EXPECT_EQ(run.exitCode(), 2) << arguments;
    EXPECT_THAT(run.output(), HasSubstr(complaint));
  }
}

TEST_F(WorkerProgram, AnUnwritableTerminationLogChangesNoVerdict) {
  const auto& run = start("sdc --backend cpu --duration 1ms --termination-log /no/such/log");
  EXPECT_EQ(run.exitCode(), 0);
  EXPECT_THAT(run.output(), HasSubstr("cannot write /no/such/log"));
}

TEST_F(WorkerProgram, InstallCopiesOnlyAWholeBundleAndCanRepeat) {
  std::filesystem::create_directories(file("bundle/bin"));
  std::filesystem::copy(program_, file("bundle/bin/burnin-worker"));
  program_ = file("bundle/bin/burnin-worker");
  const auto install = "install " + file("shared").string();
  EXPECT_THAT(start(install).output(), HasSubstr("is no bundle"));

  for (const auto* folder : {"bundle/lib", "bundle/licenses"})
    std::filesystem::create_directory(file(folder));
  EXPECT_EQ(start(install).exitCode(), 0);
  EXPECT_EQ(start(install).exitCode(), 0);
  program_ = file("shared/bin/burnin-worker");
  EXPECT_EQ(start("--version").exitCode(), 0);
}

TEST_F(WorkerProgram, HplIsSizedFromTheGpusThatNvmlShows) {
  setGpus("81559 81559 81559 81559 81559 81559 81559 81559");
  setMpirun(kPassedLog, "echo \"$@\"; cat $dat");
  const auto& run = startTest("hpl --script /bin/true --devices 8");
  EXPECT_THAT(run.output(), HasSubstr(kPassedLog));
  EXPECT_THAT(run.output(), HasSubstr(formatHplDat({264192, 1024, 4, 2})));
  EXPECT_THAT(run.output(), testing::ContainsRegex("-np 8 .* /bin/true --dat .* --no-multinode"));
  EXPECT_EQ(run.document().measurements.at("gflopsPerDevice"), 43750);
}

TEST_F(WorkerProgram, HplSaysWhyItHasNoGpus) {
  EXPECT_THAT(startTest(kHplOnTwoGpus).document().message, HasSubstr("Driver Not Loaded"));
  setGpus("81559");
  EXPECT_EQ(startTest(kHplOnTwoGpus).document().message, "NVML shows 1 of the 2 GPUs expected");
  setGpus("81559 lost");
  EXPECT_EQ(startTest(kHplOnTwoGpus).document().reason, "GpuLost");
  setGpus("81559 hung");
  EXPECT_EQ(startTest(kHplOnTwoGpus + " --timeout 100ms").document().reason, "TimedOut");
}

TEST_F(WorkerProgram, HplFailsOnAWrongAnswerThoughMpirunSucceeds) {
  setMpirun(kFailedLog);
  const auto document = startTest(kHplOnCpus).document();
  EXPECT_EQ(document.verdict, Verdict::Failed);
  EXPECT_EQ(document.reason, "WrongResult");
  EXPECT_EQ(document.log, kFailedLog);
}

TEST_F(WorkerProgram, HplIsInconclusiveWithoutAResult) {
  setMpirun("");
  EXPECT_EQ(startTest(kHplOnCpus).document().reason, "NoResult");
  setMpirun(kBanner, "kill -KILL $$");
  EXPECT_THAT(startTest(kHplOnCpus).document().message, HasSubstr("killed by signal 9"));
  setMpirun(kBanner, "sleep 9999");
  EXPECT_EQ(startTest(kHplOnCpus + " --timeout 200ms").document().reason, "TimedOut");
  EXPECT_EQ(startTest("hpl --devices 0 --script /no/hpl.sh").document().reason, "ToolMissing");
  EXPECT_EQ(startTest(kHplOnCpus + " --block-size 99999999").document().reason, "InvalidSize");
}

TEST_F(WorkerProgram, HplKeepsAWrongAnswerThroughSigterm) {
  setMpirun(kRow + residual("nan", "FAILED"), "sleep 9999");
  auto& run = startTest(kHplOnCpus);
  run.awaitOutput("FAILED");
  run.terminate();
  EXPECT_EQ(run.document().reason, "WrongResult");
}

TEST_F(WorkerProgram, ACrashOfItsOwnIsInconclusive) {
  setMpirun("", "kill -SEGV $PPID");
  EXPECT_EQ(startTest(kHplOnCpus).document().reason, "WorkerError");
}

}  // namespace
}  // namespace burnin::worker
