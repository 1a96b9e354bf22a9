#include "core/formats/dcgm_log.hpp"
#include "core/formats/host_events.hpp"
#include "core/formats/host_tool_logs.hpp"
#include "core/formats/hpl_log.hpp"
#include "core/formats/nccl_log.hpp"
#include "core/formats/perftest_log.hpp"
#include "tests/unit/formats/log_checks.hpp"

namespace burnin {
namespace {

std::string ownSample(const std::string& name) {
  const std::ifstream file{"tests/fixtures/samples/" + name};
  if (!file) throw std::runtime_error("there is no sample " + name);
  return (std::ostringstream{} << file.rdbuf()).str();
}

template <typename Log>
Log hostLogOf(const std::string& text) {
  Log log;
  LineSplitter lines([&](std::string_view line) { log.read(line); });
  lines.feed(text);
  lines.finish();
  return log;
}

TEST(OwnSamples, NeverPassWhenCutAtAnyByte) {
  expectNoCutPasses<HplLogReader>(ownSample("hpl/netlib-sweep.log"), "End of Tests.");
  expectNoCutPasses<HplLogReader>(ownSample("hpl/nvidia-rounded-size.log"), "End of Tests.");
  expectNoCutPasses<HplLogReader>(ownSample("hpl/mxp.log"), "done");
  expectNoCutPasses<NcclLogReader>(ownSample("nccl/old-layout.log"), "1.7525\n");
  expectNoCutPasses<DcgmLogReader>(ownSample("dcgm/v2-passes.json"), "}");
}

TEST(OwnSamples, TheKernelTellsOfMemoryAdaptersAndDisks) {
  using enum HostEvent::Kind;
  using testing::Key;
  KernelEvents events;
  events.read(ownSample("xid/off-the-bus.log"));
  EXPECT_THAT(events.host,
              testing::ElementsAre(Key(HostEvent{UncorrectedMachineCheck}),
                                   Key(HostEvent{Adapter, "0000:62:00.0"}), Key(HostEvent{Disk, "nvme1n1"})));
}

TEST(OwnSamples, PerftestGivesAWholeFigureOrNone) {
  for (const auto& [name, figure] :
       {std::pair{"perftest/bandwidth.log", 41.94304}, {"perftest/latency.log", 1.75}}) {
    const auto log = ownSample(name);
    EXPECT_DOUBLE_EQ(reportOf<PerftestLogReader>(log).figure, figure);
    for (size_t length = 0; length < log.size(); ++length) {
      EXPECT_THAT(reportOf<PerftestLogReader>(log.substr(0, length)).figure,
                  testing::AnyOf(0, testing::DoubleEq(figure)));
    }
  }
}

TEST(OwnSamples, PerftestsCauseComesBeforeItsConsequence) {
  const auto report = reportOf<PerftestLogReader>(ownSample("perftest/failed-transfer.log"));
  EXPECT_EQ(report.trouble, PerftestReport::Trouble::Transfer);
  EXPECT_EQ(report.figure, 0);
}

TEST(OwnSamples, StressapptestPassesOnlyAtItsEndAndKeepsTheFirstMiscompare) {
  const auto clean = ownSample("host/stressapptest-passes.log");
  EXPECT_TRUE(hostLogOf<StressapptestLog>(clean).passed);
  EXPECT_EQ(hostLogOf<StressapptestLog>(clean).mebibytes, 24000);
  EXPECT_FALSE(hostLogOf<StressapptestLog>(clean.substr(0, clean.find("PASS"))).passed);

  const auto faulty = hostLogOf<StressapptestLog>(ownSample("host/stressapptest-miscompare.log"));
  EXPECT_FALSE(faulty.passed);
  EXPECT_EQ(faulty.miscompares, 2);
  EXPECT_EQ(faulty.first.value().actual, 0xf7);
}

TEST(OwnSamples, FioAddsBothDirectionsAndNamesTheBadBlock) {
  const auto clean = ownSample("host/fio-passes.log");
  EXPECT_EQ(hostLogOf<FioLog>(clean).bytes, 6 * kMiB);
  EXPECT_EQ(hostLogOf<FioLog>(clean).bytesPerSecond, 1.5 * kMiB);
  EXPECT_EQ(hostLogOf<FioLog>(clean.substr(0, clean.find("4096"))).bytes, 0);

  const auto faulty = hostLogOf<FioLog>(ownSample("host/fio-miscompare.log"));
  EXPECT_EQ(faulty.badOffset, 8192);
  EXPECT_EQ(faulty.error, 84);
}

}  // namespace
}  // namespace burnin
