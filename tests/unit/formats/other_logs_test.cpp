// The NCCL, DCGM and kernel readers share a file because each test file is slow to compile.
#include "core/formats/dcgm_log.hpp"
#include "core/formats/kernel_log.hpp"
#include "core/formats/nccl_log.hpp"
#include "tests/unit/formats/log_checks.hpp"

namespace burnin {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr auto readNccl = reportOf<NcclLogReader>;
constexpr auto readDcgm = reportOf<DcgmLogReader>;
constexpr auto readKernel = reportOf<KernelLogReader>;

const std::string kNcclStart =
    "# nThread 1 nGpus 1 minBytes 8 maxBytes 16 validation: 1\n"
    "#  Rank  0 Group  0 Pid 11 on gpu-a device  0 [0x07] Some GPU\n"
    "#  Rank  1 Group  0 Pid 12 on gpu-b device  0 [0x07] Some GPU\n"
    "#  size  count  type  redop  root  time  algbw  busbw #wrong  time  algbw  busbw #wrong\n";
const std::string kNcclRow = "  1024  256  float  sum  -1  20.5  50.00  75.00  0  20.1  51.00  76.50  0\n";
const std::string kNcclEnd = "# Out of bounds values : 0 OK\n# Avg bus bandwidth    : 75.75 \n";
const std::string kNccl = kNcclStart + kNcclRow + kNcclEnd;

std::string announced(const std::string& name, const std::string& log) {
  return "# Collective test starting: " + name + "\n" + log + "# Collective test concluded: " + name + "\n";
}

TEST(NcclLog, GivesTheSameFiguresHoweverItWasSaved) {
  EXPECT_TRUE(rc::check([] {
    const auto report = readNccl(savedAnyhow(announced("all_reduce_perf", kNccl)));
    RC_ASSERT(report.status == LogStatus::Passed);
    RC_ASSERT(report.main.name == "all_reduce_perf");
    RC_ASSERT(report.main.ranks.value() == 2U);
    RC_ASSERT(report.main.avgBusBandwidth.value() == 75.75);
    RC_ASSERT(report.main.peakBusBandwidth.value() == 76.5);
    RC_ASSERT(report.main.wrong.value() == 0U);
    RC_ASSERT(report.hosts == (HostNames{"gpu-a", "gpu-b"}));
  }));
}

TEST(NcclLog, FindsTheBusBandwidthInEveryLayout) {
  const auto start =
      replaced(kNcclStart, "#wrong  time  algbw  busbw #wrong", "error  time  algbw  busbw  error");
  for (const auto* row :
       {"8 2 float sum 20.5 1.00 2.00 2e-07 20.5 3.00 4.00 1e+00\n",
        "8 2 int8 20 1.00 4.00 0e+00 20 1.00 2.00 0e+00\n",
        "8 2 half 0 20.5 1.00 2.00 N/A 20.5 3.00 4.00 N/A\n",
        "8 2 bfloat16 none 3 1.6e+07 9.00 4.00 0 1.6e+07 9.00 2.00 N/A 2026-01-02 03:04:05\n",
        "8 2 double sum -1a:1:1 [0] NCCL INFO Launch\n 20.5 1.00 2.00 0 20.5 3.00 4.00 0\n"}) {
    const auto report = readNccl((start + row).append(kNcclEnd));
    EXPECT_EQ(report.status, LogStatus::Passed) << row;
    EXPECT_EQ(report.main.peakBusBandwidth.value_or(0), 4) << row;
  }
}

TEST(NcclLog, FailsOnWrongValuesWhateverFollows) {
  const auto wrongRow = replaced(kNcclRow, "76.50  0", "76.50  1e+06");
  const auto counted = replaced(kNccl, "0 OK", "3 FAILED");
  for (const auto& log :
       {counted, counted + kNccl, kNcclStart + wrongRow, replaced(kNccl, "75.75", "75.75 FAILED")}) {
    EXPECT_EQ(readNccl(log).status, LogStatus::Failed) << log;
  }
  EXPECT_EQ(readNccl(counted + kNccl).main.wrong.value_or(0), 3);
}

TEST(NcclLog, PassesOnlyIfEveryTestEnded) {
  const std::string error = "gpu-b: Test CUDA failure common.cu:9 'unspecified launch failure'\n";
  for (const auto& log :
       {kNcclStart + kNccl, kNccl + kNcclStart, kNcclStart + kNcclEnd, kNccl + error, error + kNccl}) {
    EXPECT_EQ(readNccl(log).status, LogStatus::Incomplete) << log;
  }
  EXPECT_EQ(readNccl(kNccl + error).cause->text, "unspecified launch failure");
  const auto many = readNccl(repeated(kNccl, NcclReport::kMaxTests + 1));
  EXPECT_EQ(many.status, LogStatus::Passed);
  EXPECT_EQ(many.tests.size(), NcclReport::kMaxTests);
}

TEST(NcclLog, NeverPassesALogCutAtAnyByte) {
  expectNoCutPasses<NcclLogReader>(kNccl, "75.75 \n");
  expectNoCutPasses<NcclLogReader>(announced("alltoall_perf", kNccl), "concluded");
}

TEST(NcclLog, NeverPassesARealLogThatIsCut) {
  expectNoCutOfSamplePasses<NcclLogReader>("nccl/allreduce-old-layout-8gpu.log", "68.4048\n");
}

std::string dcgm(const std::string& name, const std::string& results) {
  return "{\n \"metadata\": {\"version\": \"4.1\"},\n \"DCGM Diagnostic\" :\n {\n  \"test_categories\": [\n"
         "   {\"tests\": [{\n    \"name\": \"" +
         name + "\",\n    \"results\":\n    [\n" + results + "\n    ]\n   }]}\n  ]\n }\n}\n";
}

const std::string kPass = R"({"entity_id": 0, "status": "Pass", "info": ["a \"}\" b"]})";

std::string failure(int errorId) {
  return R"({"gpu_ids": "1, 3", "status": "FAIL", "warnings": [{"warning": "why", "error_id": )" +
         std::to_string(errorId) + "}]}";
}

TEST(DcgmLog, GivesTheSameResultHoweverItWasSaved) {
  EXPECT_TRUE(rc::check([] {
    auto log = dcgm("memory", kPass + ",\n" + failure(58));
    if (*rc::gen::arbitrary<bool>()) std::replace(log.begin(), log.end() - 1, '\n', ' ');
    const auto report = readDcgm(savedAnyhow(log));
    RC_ASSERT(report.status == LogStatus::Failed);
    RC_ASSERT(report.failedGpus == (std::set<int64_t>{1, 3}));
    RC_ASSERT(report.errorIds == std::set<int64_t>{58});
    RC_ASSERT(report.problem == "memory failed: why");
    RC_ASSERT(readDcgm(savedAnyhow(dcgm("memory", kPass))).status == LogStatus::Passed);
  }));
}

TEST(DcgmLog, TellsTheSetUpFromTheHardware) {
  const std::string unnumbered = R"({"gpu_id": 0, "status": "Fail", "warnings": "why"})";
  EXPECT_FALSE(readDcgm(dcgm("software", failure(29))).blamesHardware);
  EXPECT_FALSE(readDcgm(dcgm("Persistence Mode", unnumbered)).blamesHardware);
  EXPECT_TRUE(readDcgm(dcgm("software", failure(29) + "," + failure(80))).blamesHardware);
  EXPECT_TRUE(readDcgm(dcgm("Inforom", unnumbered)).blamesHardware);
}

TEST(DcgmLog, AddsUpDocuments) {
  const auto report = readDcgm(dcgm("pcie", failure(30)) + dcgm("pcie", kPass));
  ASSERT_EQ(report.tests.size(), 1);
  EXPECT_EQ(report.tests[0].result, DcgmResult::Fail);
  EXPECT_EQ(report.version, "4.1");
}

TEST(DcgmLog, SaysWhatAnIncompleteLogLacks) {
  const auto good = dcgm("memory", kPass);
  const std::vector<std::pair<std::string, std::string>> cases{
      {dcgm("memory", R"({"status": "Skip"})"), "ran no test"},
      {dcgm("memory", ""), "has no result"},
      {dcgm("memory", kPass + R"(, {"status": [1]}, 7, null)"), "without a known status"},
      {R"({"DCGM Diagnostic": {"runtime_error": "no host engine"}})", "no host engine"},
      {R"({"DCGM Diagnostic": 1})", "ran no test"},
      {good.substr(0, 90) + "\n" + good, "stops before its end"},
      {dcgm("memory", kPass + kPass), "damaged"},
      {dcgm("memory", repeated("\"" + std::string(999, 'x') + "\",\n", 1100) + kPass), "limit of 1 MiB"}};
  for (const auto& [log, problem] : cases) {
    EXPECT_EQ(readDcgm(log).status, LogStatus::Incomplete) << problem;
    EXPECT_THAT(readDcgm(log).problem, HasSubstr(problem));
  }
}

TEST(DcgmLog, NeverPassesALogCutAtAnyByte) { expectNoCutPasses<DcgmLogReader>(dcgm("memory", kPass), "}"); }

TEST(DcgmLog, NeverPassesARealLogThatIsCut) {
  expectNoCutOfSamplePasses<DcgmLogReader>("dcgm/v3-level1-pass.json", "}");
}

std::string xid(uint64_t code, const std::string& text = "pid=1, name=a, something") {
  return "NVRM: Xid (PCI:0000:1b:00): " + std::to_string(code) + ", " + text + "\n";
}

std::string sxid(const std::string& grade) {
  return "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 20034, " + grade + ", Link 3 down\n";
}

const std::string kLostAtProbe =
    "NVRM: The NVIDIA GPU 0000:2c:00.0\nNVRM: (PCI ID: 10de:0000) installed in this system has\n"
    "NVRM: fallen off the bus and is not responding to commands.\n";

TEST(KernelLog, GivesTheSameEventsHoweverItWasSaved) {
  EXPECT_TRUE(rc::check([] {
    const auto code = *rc::gen::inRange<uint64_t>(1, 200);
    const std::vector<LoggedXid> events{
        {code, "0000:1b:00"}, {20034, "0000:05:00.0", true}, {79, "0000:2c:00.0", false, true}};
    RC_ASSERT(readKernel(savedAnyhow(xid(code) + sxid("Fatal") + kLostAtProbe)).events == events);
  }));
}

TEST(KernelLog, FailsOnlyOnEventsThatBlameTheHardware) {
  for (const auto& log : {xid(48), xid(149, "NETIR Fatal XC0 i0"), sxid("Fatal"), kLostAtProbe}) {
    EXPECT_EQ(readKernel(log).status, LogStatus::Failed) << log;
  }
  for (const auto& log : {xid(13, "name=a Fatal job"), xid(145, "RLW Nonfatal XC0 i0"), sxid("Non-fatal")}) {
    EXPECT_EQ(readKernel(log).status, LogStatus::Passed) << log;
  }
  EXPECT_EQ(readKernel("[    0.000000] Linux version 6.8\n").status, LogStatus::Incomplete);
}

TEST(KernelLog, CountsALostGpuOnce) {
  const std::string lost = "NVRM: GPU 0000:1b:00.0: GPU has fallen off the bus.\n";
  EXPECT_THAT(readKernel(xid(79) + lost).events, ElementsAre(LoggedXid{79, "0000:1b:00"}));
  EXPECT_THAT(readKernel(lost).events, ElementsAre(LoggedXid{79, "0000:1b:00.0", false, true}));
}

TEST(KernelLog, NeverPassesAFaultThatIsCut) {
  for (const auto& fault :
       {xid(119), xid(149, "pid=1, name=a, NETIR Fatal XC0"), sxid("Fatal"), kLostAtProbe}) {
    for (auto length = fault.find("0000:") + 8; length < fault.size(); ++length) {
      EXPECT_NE(readKernel(xid(13) + fault.substr(0, length)).status, LogStatus::Passed)
          << fault.substr(0, length);
    }
  }
}

TEST(KernelLog, MissesNoFaultPastTheListedEvents) {
  std::string log;
  for (size_t i = 0; i < KernelReport::kMaxEvents; ++i) log += xid(1000 + i);
  const auto report = readKernel(log + xid(48));
  EXPECT_EQ(report.events.size(), KernelReport::kMaxEvents);
  EXPECT_EQ(report.findings.size(), KernelReport::kMaxFindings + 1);
  EXPECT_THAT(report.problem, HasSubstr("Xid 48 on 0000:1b:00"));
}

}  // namespace
}  // namespace burnin
