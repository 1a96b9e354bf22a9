// What Soft-RoCE cannot show: GPUs, kinds of card and broken ones. tests/vm has the real perftest.

#include "tests/fixtures/matrix.hpp"
#include "tests/unit/worker/program_fixture.hpp"
#include "tests/unit/worker/stand_in_adapters.hpp"

namespace burnin::worker {
namespace {

using testing::HasSubstr;

constexpr auto kBreaksDown = "echo ' Failed status 12: wr_id 0 syndrom 0x81' >&2; exit 1";

/// Four GPUs, of which two have an InfiniBand card beside them, and a card for the front end.
class WorkerRdma : public WorkerProgram {
 protected:
  WorkerRdma() {
    setGpus("81559 81559 81559 81559");
    setMatrix(fixtures::matrixOf(
        4, [](int a, int b) { return a % 2 == 0 && b == a / 2 + 4 ? "PIX" : "SYS"; }, {}, 3));
    addAdapter(file(""), 0);
    addAdapter(file(""), 1);
    addAdapter(file(""), 2, "Ethernet");
    perftest("");
  }

  /// `cases` are a shell's, on the arguments.
  void perftest(const std::string& cases) const {
    for (const auto* name : {"ib_write_bw", "ib_read_lat", "ib_send_bw", "ib_send_lat"})
      setProgram(name, standInPerftest(cases));
  }

  ResultDocument rdma(const std::string& more = "") {
    return startTest("rdma --devices 4 " + more).document();
  }

  static std::map<std::string, double> figuresOf(const ResultDocument& document, const std::string& adapter) {
    const auto device = std::ranges::find(document.devices, adapter, &DeviceReport::name);
    return device == document.devices.end() ? std::map<std::string, double>{} : device->measurements;
  }
};

TEST_F(WorkerRdma, TheFabricsCardsAreMeasuredApartFromTheOthers) {
  perftest("*mlx5_1*--use_cuda=2*) rate=11920.93 ;; *mlx5_2*) rate=953.674 ;;");
  const auto document = rdma("--judged bandwidthLoopback,bandwidthLoopbackOther");
  EXPECT_EQ(document.verdict, Verdict::Passed) << document.message;
  EXPECT_EQ(figuresOf(document, "mlx5_0"),
            (std::map<std::string, double>{{"bandwidthLoopback", 50}, {"latencyLoopbackUs", 2.5}}));
  EXPECT_EQ(figuresOf(document, "mlx5_2"), (std::map<std::string, double>{{"bandwidthLoopbackOther", 1}}));
  EXPECT_EQ(document.ranges.at("bandwidthLoopback").lowestDevice, "mlx5_1 (GUID a088:c203:0000:0001)");
  EXPECT_EQ(document.ranges.at("bandwidthLoopback").lowest, 12.5);
  EXPECT_EQ(document.parameters.at("memory"), "GPU");
}

TEST_F(WorkerRdma, HostMemoryWarnsOnlyWhereTheNodeCouldDoBetter) {
  perftest("*--use_cuda*) echo \"unrecognized option '--use_cuda=0'\"; exit 1 ;;");
  auto document = rdma();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_THAT(document.findings, testing::IsEmpty());
  EXPECT_THAT(document.parameters.at("memory"), HasSubstr("no CUDA"));
  EXPECT_THAT(document.message, HasSubstr("through host memory"));

  perftest("*--use_cuda_dmabuf*) ;; *--use_cuda*) echo \"Couldn't allocate MR\"; exit 1 ;;");
  EXPECT_EQ(rdma().parameters.at("memory"), "GPU");

  perftest(std::string{"*mlx5_1*--use_cuda*) "} + kBreaksDown + " ;;");
  document = rdma();
  EXPECT_EQ(document.verdict, Verdict::Passed);
  ASSERT_EQ(document.findings.size(), 1);
  EXPECT_EQ(document.findings[0].device + document.findings[0].reason, "mlx5_1NoGpuDirect");
}

TEST_F(WorkerRdma, AnAdapterFailsOnlyBesideALikeOneThatPasses) {
  perftest(std::string{"*mlx5_1*) "} + kBreaksDown + " ;;");
  const auto document = rdma();
  EXPECT_EQ(document.verdict, Verdict::Failed);
  EXPECT_EQ(document.reason, "AdapterFailed");
  EXPECT_THAT(document.message, HasSubstr("mlx5_1 (GUID a088:c203:0000:0001) failed twice"));

  perftest(std::string{"*mlx5_[01]*) "} + kBreaksDown + " ;;");
  EXPECT_EQ(rdma().reason, "ToolFailed");
  perftest(std::string{"*mlx5_2*) "} + kBreaksDown + " ;;");
  EXPECT_THAT(rdma().message, HasSubstr("Not tested: mlx5_2: Failed status 12"));
}

TEST_F(WorkerRdma, ASettingOrSilenceIsNeitherAFailureNorAPass) {
  for (const auto& [script, reason] :
       {std::pair{"echo 'Failed to modify QP 7 to RTR'; exit 1", "RdmaUnavailable"},
        {"echo \"Couldn't listen to port 18515\"; exit 1", "PortInUse"},
        {"exit 0", "NoResult"},
        {"kill -SEGV $$", "ToolFailed"}}) {
    perftest(std::string{"*mlx5_1*) "} + script + " ;;");
    EXPECT_EQ(rdma().reason, reason) << script;
  }
}

TEST_F(WorkerRdma, AClockThatPerftestCannotCalibrateCostsNoVerdict) {
  const std::string complain = "echo 'Correlation coefficient r^2: 0.86 < 0.9' >&2; ";
  const auto tried = file("tried").string();
  perftest("*--duration*) " + complain + "rate=0.00 ;; *127.0.0.1) [ -e " + tried + " ] || { touch " + tried +
           "; " + complain + "exit 0; } ;;");
  const auto document = rdma();
  EXPECT_EQ(document.verdict, Verdict::Passed) << document.message;
  EXPECT_EQ(figuresOf(document, "mlx5_0"),
            (std::map<std::string, double>{{"bandwidthLoopback", 50}, {"latencyLoopbackUs", 2.5}}));
}

TEST_F(WorkerRdma, NeedsTheAdaptersThatTheCampaignAsksFor) {
  std::filesystem::remove(file("dev/infiniband/uverbs1"));
  EXPECT_EQ(rdma().reason, "AdaptersUnused");
  EXPECT_THAT(rdma("--fabric some").message, HasSubstr("mlx5_1 is not the pod's"));
  std::filesystem::remove_all(file("dev"));
  EXPECT_EQ(rdma().reason, "RdmaUnavailable");
  EXPECT_EQ(rdma("--fabric none").reason, "NoAdapters");
  std::filesystem::remove_all(file("sys"));
  EXPECT_EQ(startTest("rdma --devices 0").document().reason, "NoAdapters");
}

TEST_F(WorkerRdma, ARailOrAFabricThatIsDownIsNoPass) {
  writeFile(file("sys/class/infiniband/mlx5_1/ports/1/state"), "1: DOWN");
  const auto document = rdma();
  EXPECT_EQ(document.verdict, Verdict::Inconclusive);
  EXPECT_EQ(document.reason, "PortDown");
  EXPECT_THAT(document.message, testing::AllOf(HasSubstr("down: mlx5_1;"), HasSubstr("pod.rdma.count")));
  EXPECT_EQ(rdma("--fabric some").verdict, Verdict::Passed);
  writeFile(file("sys/class/infiniband/mlx5_0/ports/1/state"), "2: INIT");
  EXPECT_EQ(rdma().reason, "PortDown");
  EXPECT_EQ(rdma("--fabric none").reason, "NoAdapters");
}

TEST_F(WorkerRdma, EfaIsTestedWithSrd) {
  std::filesystem::remove_all(file("sys"));
  addAdapter(file(""), 7, "Unknown");
  perftest("*--connection=SRD*) ;; *) echo 'Unable to create QP'; exit 1 ;;");
  EXPECT_EQ(figuresOf(rdma(), "mlx5_7")["bandwidthLoopback"], 50);
}

}  // namespace
}  // namespace burnin::worker
