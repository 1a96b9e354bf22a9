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

TEST(NcclLog, ARoundingErrorThatIsCutShortIsNoWrongValueWithoutTheHead) {
  const auto report = readNccl("8 2 float sum 20.5 1.00 2.00 1e-07 20.5 3.00 4.00 1");
  EXPECT_FALSE(report.hasWrongValues);
  EXPECT_NE(report.status, LogStatus::Failed);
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

TEST(NcclLog, TakesNoTimeOfAnIterationForWrongValues) {
  const std::string row =
      "8 2 float sum -1 99000.1 1.00 2.00 0 98000.1 99900.2 99900.2 0.41 100300 3.00 4.00 0 99000.5 100700 "
      "100700 0.41\n";
  const auto report = readNccl(kNcclStart + row + kNcclEnd);
  EXPECT_EQ(report.status, LogStatus::Passed);
  EXPECT_EQ(report.main.peakBusBandwidth.value_or(0), 4);
  EXPECT_EQ(readNccl(kNcclStart + replaced(row, "4.00 0", "4.00 7") + kNcclEnd).status, LogStatus::Failed);
}

const std::string kNcclJson =
    R"({"args":["/bin/alltoall_perf"],"nccl_version":22703,"config":{"devices":[{"rank":0,"hostname":"gpu-a"},)"
    R"({"rank":1,"hostname":"gpu-b"}]},"results":[{"size":8,"out_of_place":{"bus_bw":2.5,"nwrong":0.000000},)"
    R"("in_place":{"bus_bw":3.5,"nwrong":null}}],"out_of_bounds":{"count":0,"okay":"true"},)"
    R"("average_bus_bandwidth":{"bandwidth":3.0,"okay":"unchecked"},"errors":[""]})";

TEST(NcclLog, ReadsTheJsonOfEveryVersion) {
  const auto misspelt = replaced(kNcclJson, R"(bandwidth":{"bandwidth)", R"(bandwidith":{"bandwidith)");
  for (const auto& log : {kNcclJson, misspelt}) {
    const auto report = readNccl(log);
    EXPECT_EQ(report.status, LogStatus::Passed) << report.problem;
    EXPECT_EQ(report.main.name, "alltoall_perf");
    EXPECT_EQ(report.main.ranks.value_or(0), 2);
    EXPECT_EQ(report.main.avgBusBandwidth.value_or(0), 3);
    EXPECT_EQ(report.main.peakBusBandwidth.value_or(0), 3.5);
  }
  for (const auto& [right, wrong] :
       {std::pair{"0.000000", "128.000000"}, {"true", "false"}, {"unchecked", "false"}})
    EXPECT_EQ(readNccl(replaced(kNcclJson, right, wrong)).status, LogStatus::Failed) << wrong;
  expectNoCutPasses<NcclLogReader>(kNcclJson, "}");
}

TEST(NcclLog, ErrorsOfTheSetUpAreNoCrashes) {
  const std::string consequences =
      "b:2:2 [0] misc/socket.cc:49 NCCL WARN socketProgress: Connection closed by remote peer\n"
      "a: Test NCCL failure common.cu:9 'unhandled system error'\n";
  for (const auto& [warning, reason] :
       {std::pair{"Call to ibv_reg_mr_iova2 failed with error Cannot allocate memory", "MemoryLockLimited"},
        {"Call to ibv_create_cq failed with error Cannot allocate memory", "MemoryLockLimited"},
        {"MNNVL (cliqueSize 8) is available but not working on this system. Check the IMEX channel "
         "configuration",
         "ImexUnavailable"},
        {"MNNVL is available but not working on this system. Check the IMEX configuration",
         "ImexUnavailable"}}) {
    const auto report =
        readNccl((kNcclStart + "a:1:1 [0] init.cc:9 NCCL WARN " + warning + "\n").append(consequences));
    EXPECT_EQ(reasonOf(report.cause.value()), reason) << warning;
  }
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

TEST(DcgmLog, BlamesTheHardwareOnlyForErrorsThatAreKnownToMeanIt) {
  using enum DcgmBlame;
  const auto saying = [](int errorId, const std::string& message) {
    return replaced(failure(errorId), "why", message);
  };
  const std::string unnumbered = R"({"gpu_id": 0, "status": "Fail", "warnings": "why"})";
  const std::vector<std::tuple<std::string, std::string, DcgmBlame>> cases{
      {"software", failure(29), Setup},
      {"Persistence Mode", unnumbered, Setup},
      {"software", failure(29) + "," + failure(80), Hardware},
      {"Inforom", unnumbered, Hardware},
      {"memory", unnumbered, Unclear},
      {"pcie", failure(46), Unclear},
      {"memory", failure(999), Unclear},
      {"memory", saying(101, "Detected XID 45 for GPU 0"), Unclear},
      {"memory", saying(101, "Detected XID 79 for GPU 0"), Hardware},
      {"nvbandwidth", saying(38, "The memory copy utilization is too high"), Setup},
      {"memory", saying(51, "cuCtxCreate: device is busy or unavailable"), Setup},
      {"memory", saying(51, "cuMemcpy: uncorrectable ECC error encountered"), Hardware}};
  for (const auto& [test, results, blame] : cases)
    EXPECT_EQ(readDcgm(dcgm(test, results)).blame, blame) << results;
  for (const int software : {19, 20, 27, 32, 37, 44, 49, 51, 53,  54,  56,  59,  64,  65, 66,
                             67, 69, 77, 78, 92, 93, 94, 97, 112, 117, 122, 124, 129, 130})
    EXPECT_NE(readDcgm(dcgm("memory", failure(software))).blame, Hardware) << software;
}

TEST(DcgmLog, ABareFailureTakesItsErrorFromTheSummary) {
  const auto withSummary = [](int errorId) {
    const auto summary = replaced(failure(errorId), R"("gpu_ids": "1, 3", )", "");
    return readDcgm(replaced(dcgm("software", R"({"entity_id": 2, "status": "Fail"})"), R"("results")",
                             R"("test_summary": )" + summary + R"(, "results")"));
  };
  EXPECT_EQ(withSummary(112).blame, DcgmBlame::Setup);
  EXPECT_EQ(withSummary(112).failedGpus, std::set<int64_t>{2});
  EXPECT_EQ(withSummary(112).failures.size(), 1);
  EXPECT_EQ(withSummary(80).blame, DcgmBlame::Hardware);
}

std::string dcgmTable(const std::string& rows) {
  const std::string rule = "+---------------------------+------------------------------------------------+\n";
  return rule +
         "| Diagnostic | Result |\n+======+======+\n|-----  Metadata  ----+-----|\n| DCGM Version | 4.2.3 "
         "|\n" +
         "+-----  Hardware  ----------+------------------------------------------------+\n" + rows + rule;
}

TEST(DcgmLog, ReadsTheTableOfEachVersionHoweverItWasSaved) {
  // The warning is cut within the words that tell its kind.
  const std::string warning = " | GPU 2 gave up in its second round with a memo  |\n|  | ry mismatch |\n";
  const auto third = "| memory | Pass - GPUs: 0, 1 |\n|  | Fail - GPU: 2 |\n| Warning" + warning;
  const auto fourth = "| memory | Fail |\n|  | GPU0: Pass |\n|  | GPU2: Fail |\n| Warning: GPU2" + warning;
  EXPECT_TRUE(rc::check([&] {
    const auto report =
        readDcgm(savedAnyhow(dcgmTable(*rc::gen::element(third, fourth) + "| pcie | Pass |\n")));
    RC_ASSERT(report.status == LogStatus::Failed);
    RC_ASSERT(report.blame == DcgmBlame::Hardware);
    RC_ASSERT(report.failedGpus == std::set<int64_t>{2});
    RC_ASSERT(report.version == "4.2.3");
    RC_ASSERT(report.tests.size() == 2U);
  }));
}

TEST(DcgmLog, NeverPassesATableThatIsCutOrHasAnUnknownResult) {
  expectNoCutPasses<DcgmLogReader>(dcgmTable("| memory | Pass - All |\n"), "\n+---------------------------+");
  EXPECT_EQ(readDcgm(dcgmTable("| memory | Pass - All |\n| pcie | Hmm |\n")).status, LogStatus::Incomplete);
}

TEST(DcgmLog, NeverPassesARunThatDiedOrLostItsStart) {
  const auto passing = dcgmTable("| memory | Pass - All |\n");
  const std::string category = "+-----  Hardware  ----------+----------+\n";
  const auto headless = category + "| memory | Pass - All |\n+---------------------------+\n";
  for (const auto& [text, problem] : std::vector<std::pair<std::string, std::string>>{
           {passing + "Error: Unable to complete diagnostic for group 2. Return: (-11) Timeout.\n",
            "Timeout"},
           {"Error: Unable to connect to host engine. Host engine connection invalid.\n" + passing,
            "host engine"},
           {headless + passing, "lacks its start"}}) {
    const auto report = readDcgm(text);
    EXPECT_EQ(report.status, LogStatus::Incomplete) << text;
    EXPECT_THAT(report.problem, HasSubstr(problem));
  }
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

TEST(KernelLog, JudgesARecoveryActionByWhatItAsksFor) {
  using enum LogStatus;
  const std::array statuses{Passed, Failed, Failed, Passed, Failed, Incomplete, Failed, Failed, Incomplete};
  for (size_t action = 0; action < statuses.size(); ++action) {
    const auto log =
        xid(154, "GPU recovery action changed from 0x1 (Old) to 0x" + std::to_string(action) + " (New)");
    EXPECT_EQ(readKernel(log).status, statuses.at(action)) << action;
  }
  EXPECT_EQ(readKernel(xid(154, "GPU recovery action changed from 0x0 (None) to 0")).status, Incomplete);
}

TEST(KernelLog, NeverPassesAGpuOrAnNvlinkThatDidNotStart) {
  const std::string loaded = "NVRM: loading NVIDIA UNIX Kernel Module\n";
  for (const auto* line :
       {"NVRM: GPU 0000:3d:00.0: RmInitAdapter failed! (0x1:0x2:3)\n",
        "NVRM: The NVIDIA probe routine failed for 1 device(s).\n", "NVRM: No NVIDIA GPU found.\n",
        "NVRM: This PCI I/O region assigned to your NVIDIA device is invalid:\n",
        "NVRM: knvlinkTrain: Failed to train a link\n", "nvidia-nvswitch2: Failed to start\n"}) {
    const auto report = readKernel(loaded + line);
    EXPECT_EQ(report.status, LogStatus::Incomplete) << line;
    EXPECT_THAT(report.problem, HasSubstr("did not start"));
  }
  const std::string harmless =
      "nvidia-nvlink: Nvlink Core is being initialized\nsystemd: nvidia-nvswitch.service failed\n";
  EXPECT_EQ(readKernel(loaded + harmless).status, LogStatus::Passed);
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
