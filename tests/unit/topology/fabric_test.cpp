#include "core/topology/fabric.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/topology/matrix_reader.hpp"
#include "tests/fixtures/matrix.hpp"
#include "workload-images/worker/network/usage.hpp"

namespace burnin::worker {
namespace {

using Adapters = std::vector<Adapter>;
using testing::HasSubstr;

/// Adds mlx5_N and so on, each on a card of its own.
Adapters& addCards(Adapters& adapters, int count, Transport transport, double gigabits = 400,
                   const std::string& chip = "cx7") {
  for (int i = 0; i < count; ++i) {
    const auto number = adapters.size();
    adapters.push_back({fmt::format("mlx5_{}", number), 1, transport, true, true, gigabits,
                        fmt::format("0000:{:02x}:00.0", number), chip});
  }
  return adapters;
}

Adapters cards(int count, Transport transport, double gigabits = 400) {
  Adapters adapters;
  return addCards(adapters, count, transport, gigabits);
}

/// Four GPUs. The first `beside` NICs are each beside one of them, in turn.
Topology fourGpus(int nics, int beside) {
  const auto link = [=](int a, int b) {
    if (b < 4) return "NV18";
    return a < 4 && b - 4 < beside && b % 4 == a ? "PIX" : "SYS";
  };
  return readMatrix(fixtures::matrixOf(4, link, {}, nics));
}

/// Each rail's number in its name, and its GPUs.
std::string railsOf(const Adapters& adapters, int beside) {
  const auto topology = fourGpus(static_cast<int>(adapters.size()), beside);
  std::string text;
  for (const auto& rail : chooseFabric(adapters, &topology, 4).rails)
    text += fmt::format("{}:{} ", rail.name.substr(5), fmt::join(rail.gpus, ","));
  return text;
}

TEST(Fabric, AnInfiniBandPortDoesNotDisplaceTheRoceAdaptersBesideTheGpus) {
  auto adapters = cards(4, Transport::Roce);
  addCards(adapters, 1, Transport::InfiniBand, 100);
  EXPECT_EQ(railsOf(adapters, 4), "0:0 1:1 2:2 3:3 ");
  EXPECT_EQ(railsOf(adapters, 0), "0:0 1:1 2:2 3:3 ");
}

TEST(Fabric, LeavesOutStorageCardsOfTheSameChipAndTakesSeveralForEachGpu) {
  EXPECT_EQ(railsOf(cards(6, Transport::InfiniBand), 4), "0:0 1:1 2:2 3:3 ");
  EXPECT_EQ(railsOf(cards(5, Transport::InfiniBand), 5), "0:0 1:1 2:2 3:3 ");
  EXPECT_EQ(railsOf(cards(8, Transport::Roce), 8), "0:0 1:1 2:2 3:3 4:0 5:1 6:2 7:3 ");
  EXPECT_EQ(railsOf(cards(2, Transport::InfiniBand), 2), "0:0 1:1,2,3 ");
}

TEST(Fabric, ARailThatIsDownOrSlowKeepsItsPlace) {
  auto adapters = cards(6, Transport::InfiniBand);
  adapters[1].active = false;
  adapters[2].gigabits = 100;
  EXPECT_EQ(railsOf(adapters, 4), "0:0 1:1 2:2 3:3 ");
}

TEST(Fabric, AVirtualFunctionStandsForItsPort) {
  auto adapters = cards(2, Transport::InfiniBand);
  for (const auto* name : {"vf0", "vf1", "vf2"}) {
    adapters.push_back(adapters[1]);
    adapters.back().name = name;
    adapters.back().virtualFunction = true;
  }
  for (auto& adapter : adapters) adapter.opens = adapter.name == "vf1";
  const auto fabric = chooseFabric(adapters, nullptr, 2);
  ASSERT_EQ(fabric.rails.size(), 2);
  EXPECT_EQ(fabric.rails[1].name, "vf1");
  EXPECT_TRUE(fabric.others.empty());
}

TEST(Fabric, TheBridgeToTheNvSwitchesIsNoAdapter) {
  auto adapters = cards(4, Transport::InfiniBand, 100);
  for (int i = 0; i < 4; ++i) adapters[i].function = fmt::format("0000:05:00.{}", i);
  EXPECT_TRUE(chooseFabric(adapters, nullptr, 8).rails.empty());
  adapters.resize(2);
  EXPECT_EQ(chooseFabric(adapters, nullptr, 8).rails.size(), 2);
  adapters[0].marksSwitch = true;
  const auto fabric = chooseFabric(adapters, nullptr, 8);
  EXPECT_TRUE(fabric.rails.empty() && fabric.others.empty());
}

TEST(Fabric, AFrontEndOrAPortThatIsDownIsNone) {
  EXPECT_FALSE(chooseFabric(cards(1, Transport::Roce), nullptr, 1).dedicated);
  EXPECT_FALSE(chooseFabric(cards(2, Transport::Roce, 25), nullptr, 2).dedicated);
  EXPECT_FALSE(chooseFabric(cards(2, Transport::Roce, 100), nullptr, 8).dedicated);
  EXPECT_TRUE(chooseFabric(cards(4, Transport::Roce, 100), nullptr, 8).dedicated);
  auto adapters = cards(1, Transport::InfiniBand);
  EXPECT_TRUE(chooseFabric(adapters, nullptr, 8).dedicated);
  adapters[0].active = false;
  EXPECT_FALSE(chooseFabric(adapters, nullptr, 8).dedicated);
}

TEST(Fabric, ASlowCardBesideAGpuDoesNotDisplaceAFastOneOnARootPort) {
  for (const auto transport : {Transport::InfiniBand, Transport::Roce}) {
    Adapters adapters;
    addCards(adapters, 1, Transport::Roce, 25, "cx4");
    addCards(adapters, 1, transport, 100);
    EXPECT_EQ(railsOf(adapters, 1), "1:0,1,2,3 ");
  }
}

TEST(Fabric, SeveralInfiniBandCardsAreTheFabricEvenWhenDown) {
  auto adapters = cards(4, Transport::InfiniBand, 10);
  for (auto& adapter : adapters) adapter.active = false;
  addCards(adapters, 1, Transport::Roce, 100);
  EXPECT_EQ(railsOf(adapters, 4), "0:0 1:1 2:2 3:3 ");
  EXPECT_EQ(railsOf(adapters, 0), "0:0 1:1 2:2 3:3 ");

  adapters = cards(4, Transport::Roce);
  addCards(adapters, 2, Transport::InfiniBand, 10);
  adapters[4].active = adapters[5].active = false;
  EXPECT_EQ(railsOf(adapters, 6), "0:0 1:1 2:2 3:3 ");
}

TEST(Fabric, ASparePortIsNotDownUnlessMostCardsHaveTwoCables) {
  auto adapters = cards(8, Transport::InfiniBand);
  for (int i = 0; i < 8; ++i) {
    adapters[i].function = fmt::format("0000:0{}:00.{}", i / 2, i % 2);
    adapters[i].active = i % 2 == 0;
  }
  const auto down = [&] { return railsDown(chooseFabric(adapters, nullptr, 4)).size(); };
  EXPECT_EQ(down(), 0);
  adapters[0].active = false;
  EXPECT_EQ(down(), 2);
  for (auto& adapter : adapters) adapter.active = adapter.name != "mlx5_3";
  EXPECT_EQ(down(), 1);
}

/// Two like nodes, unless a test changes one.
class NetworkOfTwo : public testing::Test {
 protected:
  void have(const Adapters& adapters, int gpus = 4, const std::vector<int>& picked = {}) {
    auto node = examineNetwork(chooseFabric(adapters, nullptr, gpus), picked, {});
    node.hasImexChannel = node.hasLibfabric = false;
    node.efaPlugin.clear();
    nodes_ = {node, node};
  }

  GroupNetwork network() const {
    return {demands_, {"a", "b"}, nodes_, [this](const std::string& name) {
              return settings_.contains(name) ? std::optional{settings_.at(name)} : std::nullopt;
            }};
  }

  /// The reason or "Passed", and the traits, after NCCL has printed `lines`.
  std::string after(const std::vector<std::string>& lines = {}) {
    NcclNetwork log;
    for (const auto& line : lines) log.read("gpu-2:71:92 [0] NCCL INFO " + line);
    auto usage = network().expected(traffic_);
    if (!network().objectionTo(usage, false)) usage = network().observed(traffic_, log);
    const auto objection = network().objectionTo(usage, false);
    message_ = objection ? objection->what() : "";
    auto traits = usage.traits();
    return fmt::format("{} {} {}", objection ? objection->document().reason : "Passed", traits["transport"],
                       traits["adapters"]);
  }

  /// The reasons of both nodes' own doubts.
  std::string doubts(bool inPair = false) const {
    std::string reasons;
    for (const size_t node : {0, 1}) {
      const auto doubt = inPair ? network().doubtInPair(node) : network().doubtAbout(node);
      reasons += (node == 0 ? "" : " ") + (doubt ? doubt->document().reason : "-");
    }
    return reasons;
  }

  NetworkDemands demands_;
  Traffic traffic_ = Traffic::Nccl;
  std::vector<NodeNetwork> nodes_;
  std::map<std::string, std::string> settings_;
  std::string message_;
};

constexpr auto kSocket = "Using network Socket";
constexpr auto kInOneDomain = "comm 0x55 rank 1 nRanks 8 nNodes 1 localRanks 8 localRank 1 MNNVL 1";
constexpr auto kAcrossNodes = "comm 0x55 rank 1 nRanks 8 nNodes 2 localRanks 4 localRank 1 MNNVL 0";

TEST_F(NetworkOfTwo, APodWithoutItsAdaptersIsRefusedUnlessTheCampaignAsksForThat) {
  auto adapters = cards(4, Transport::InfiniBand);
  for (auto& adapter : adapters) adapter.opens = adapter.name == "mlx5_0";
  have(adapters);
  EXPECT_EQ(after(), "AdaptersUnused InfiniBand 1 of 4: mlx5_0");
  EXPECT_THAT(message_, HasSubstr("lacks mlx5_1 mlx5_2 mlx5_3"));
  have(adapters, 4, {0});
  EXPECT_EQ(after(), "Passed InfiniBand 1 of 1: mlx5_0");
  have(adapters);
  demands_.fabric = FabricDemand::Some;
  EXPECT_EQ(after(), "Passed InfiniBand 1 of 4: mlx5_0");

  const auto given = nodes_[0];
  adapters[0].opens = false;
  have(adapters);
  nodes_[0] = given;
  EXPECT_EQ(after(), "TcpFallback TCP 0 of 4");
  EXPECT_THAT(message_, testing::AllOf(HasSubstr("the pod of b"), HasSubstr("pod.rdma.count: 0")));
  demands_.fabric = FabricDemand::None;
  EXPECT_EQ(after({kSocket}), "Passed TCP 0 of 4");
}

TEST_F(NetworkOfTwo, ARailThatIsDownIsTheDoubtOfItsOwnNode) {
  auto adapters = cards(4, Transport::InfiniBand);
  have(adapters);
  const auto healthy = nodes_[0];
  adapters[3].active = false;
  have(adapters, 4, {0});
  EXPECT_EQ(doubts(), "- -");
  have(adapters);
  EXPECT_EQ(doubts(), "PortDown PortDown");
  nodes_[0] = healthy;
  EXPECT_EQ(doubts(), "- PortDown");
  demands_.fabric = FabricDemand::Some;
  EXPECT_EQ(doubts(true), "- -");

  for (auto& adapter : adapters) adapter.active = false;
  have(adapters);
  EXPECT_EQ(doubts(), "PortDown PortDown");
  demands_.fabric = FabricDemand::None;
  EXPECT_EQ(doubts(), "- -");
  EXPECT_EQ(after({kSocket}), "Passed TCP 0 of 0");
}

TEST_F(NetworkOfTwo, ANodeMayNotLeaveARailOfItsPartnerUntested) {
  auto adapters = cards(2, Transport::InfiniBand);
  adapters[1].function = "0000:00:00.1";
  have(adapters);
  const auto healthy = nodes_[0];
  adapters[1].active = false;
  have(adapters);
  EXPECT_EQ(doubts(true), "- -");
  nodes_[1] = healthy;
  EXPECT_EQ(doubts(true), "PortDown -");
  have(cards(1, Transport::InfiniBand));
  nodes_[0] = healthy;
  EXPECT_EQ(doubts(true), "- AdaptersUnused");
}

TEST_F(NetworkOfTwo, NodesWithoutAFabricPassOverTcp) {
  have({});
  EXPECT_EQ(after({kSocket}), "Passed TCP 0 of 0");
  auto frontEnd = cards(1, Transport::Roce, 100);
  have(frontEnd);
  EXPECT_EQ(after({kSocket}), "Passed TCP 0 of 1");
  demands_.rdmaGiven = true;
  EXPECT_EQ(after({kSocket}), "TcpFallback TCP 0 of 1");
}

TEST_F(NetworkOfTwo, NcclsLogTellsWhatWasUsed) {
  have(cards(2, Transport::InfiniBand));
  for (const auto* line : {kSocket, "Channel 00/0 : 3[3] -> 4[0] [send] via NET/Socket/0",
                           "NET/OFI Selected Provider is tcp;ofi_rxm (found 1 nics)",
                           "NET/OFI Selected provider is sockets, fabric is 10.0.0.0/8"}) {
    EXPECT_EQ(after({"Using network IBext_v8", line}), "TcpFallback TCP 0 of 2") << line;
    EXPECT_THAT(message_, HasSubstr("gpu-2:71:92"));
  }
  const std::string ib = "Using network IB";
  for (const std::string ports : {"[0]mlx5_0:1/IB [1]mlx5_1:1/IB/SHARP [2]mlx5_10:1/RoCE [RO]",
                                  "[0]={[0] mlx5_0:1/IB, [1] mlx5_1:1/IB} "}) {
    EXPECT_EQ(after({"NET/Socket : Using [0]eth0:10.0.0.1<0>", "NET/IB : Using " + ports + "; OOB eth0", ib}),
              "Passed InfiniBand 2 of 2: mlx5_0 mlx5_1");
  }
  EXPECT_EQ(after({"NET/IB : Using [0]mlx5_1:1/IB [RO]; OOB eth0", ib}),
            "AdaptersUnused InfiniBand 1 of 2: mlx5_1");
  EXPECT_THAT(message_, HasSubstr("NCCL_IB_HCA"));
  EXPECT_EQ(after({"NET/IB : Using [0]mlx5_0:1/IB [1]ml", ib}), "Passed InfiniBand 2 of 2: mlx5_0 mlx5_1");
}

TEST_F(NetworkOfTwo, WithoutNcclsLogUcxsSettingsTell) {
  have(cards(2, Transport::Roce));
  traffic_ = Traffic::Mpi;
  settings_ = {{"UCX_TLS", "tcp,sm"}};
  EXPECT_EQ(after(), "TcpFallback TCP 0 of 2");
  EXPECT_EQ(after({"Using network IB"}), "Passed RoCE 2 of 2: mlx5_0 mlx5_1");
  settings_ = {{"UCX_TLS", "tcp,rc_x"}, {"UCX_NET_DEVICES", "mlx5_1:1,eth0"}};
  EXPECT_EQ(after(), "AdaptersUnused RoCE 1 of 2: mlx5_1");
}

TEST_F(NetworkOfTwo, EfaNeedsItsLibrariesAndGetsItsSettings) {
  have(cards(32, Transport::Efa, 100), 8);
  EXPECT_EQ(after(), "EfaUnsupported TCP 0 of 32");
  EXPECT_THAT(message_, HasSubstr("aws-ofi-nccl"));

  nodes_[0].efaPlugin = "/opt/libnccl-net-ofi.so";
  settings_ = {{"HPL_USE_NVSHMEM", "1"}};
  auto variables = network().variablesFor(traffic_);
  EXPECT_FALSE(variables.contains("HPL_USE_NVSHMEM"));
  EXPECT_EQ(variables["OMPI_MCA_pml"] + variables["NCCL_NET_PLUGIN"], "^ucx/opt/libnccl-net-ofi.so");
  EXPECT_EQ(after({kSocket}), "EfaUnsupported TCP 0 of 32");
  EXPECT_THAT(
      after({"NET/OFI Selected provider is efa, fabric is efa (found 8 nics)", "Using network Libfabric"}),
      testing::MatchesRegex(R"(Passed EFA 32 of 32: mlx5_0 .{40,60}[0-9] \.\.\.)"));
}

TEST_F(NetworkOfTwo, AnNvlinkDomainMustBeUsedAndThenNeedsNoFabric) {
  auto adapters = cards(4, Transport::InfiniBand);
  for (auto& adapter : adapters) adapter.opens = false;
  have(adapters);
  demands_.nvlink = NvlinkDemand::Require;
  nodes_[0].hasImexChannel = true;
  EXPECT_EQ(after(), "ImexUnavailable TCP 0 of 4");
  EXPECT_THAT(message_, HasSubstr("the pod of b"));
  nodes_[1].hasImexChannel = true;
  EXPECT_EQ(after({kSocket, kInOneDomain}), "Passed NVLink 0 of 4");
  EXPECT_EQ(after({kSocket, kAcrossNodes}), "NvlinkLeftOut TCP 0 of 4");
  EXPECT_EQ(after({kSocket, kInOneDomain, kAcrossNodes}), "NvlinkLeftOut TCP 0 of 4");
}

TEST_F(NetworkOfTwo, ARunThatIsToTestTheNetworkMayNotUseNvlink) {
  have(cards(4, Transport::InfiniBand));
  EXPECT_EQ(after({"Using network IB", kInOneDomain}), "Passed NVLink 0 of 4");
  demands_.nvlink = NvlinkDemand::Off;
  EXPECT_EQ(network().variablesFor(Traffic::Mpi).at("NCCL_MNNVL_ENABLE"), "0");
  EXPECT_EQ(after({"Using network IB", kInOneDomain}), "AdaptersUnused NVLink 0 of 4");
}

}  // namespace
}  // namespace burnin::worker
