#include "workload-images/worker/ranks/plan.hpp"

#include <gtest/gtest.h>

#include "core/formats/lines.hpp"
#include "core/topology/matrix_reader.hpp"
#include "tests/fixtures/matrix.hpp"

namespace burnin::worker {
namespace {

using Names = std::vector<std::string>;

/// Two sockets of eight cores with two threads. Each has two GPUs, and each GPU a NIC beside it. Only the
/// GPUs of the second socket have an NVLink bridge.
PodLayout twoSockets() {
  const auto link = [](int a, int b) {
    if (a == 2 && b == 3) return "NV4";
    if (b == a + 4) return "PIX";
    return a % 4 / 2 == b % 4 / 2 ? "NODE" : "SYS";
  };
  return {
      {readMatrix(fixtures::matrixOf(4, link, {"0-7,16-23", "0-7,16-23", "8-15,24-31", "8-15,24-31"}, 4))},
      parseCpus("0-31"),
      {0, 1},
      {{"mlx5_0:1", true}, {"mlx5_1:1", true}, {"mlx5_2:1", true}, {"mlx5_3:1", true}}};
}

Names placesOf(const NodePlan& plan) {
  Names places;
  for (const auto& rank : plan.ranks) {
    places.push_back(rank.gpu + "|" + formatList(rank.cpus) + "|" + formatList(rank.memoryNodes) + "|" +
                     rank.port);
  }
  return places;
}

std::string refusalOf(const PlanRequest& request, const PodLayout& pod = twoSockets()) {
  const auto document = documentOf([&] {
    planNode(request, pod);
    return ResultDocument{};
  });
  EXPECT_EQ(document.reason, "InvalidPlacement");
  return document.message;
}

TEST(NodePlan, GivesEachRankWhatIsNearItsGpu) {
  const auto plan = planNode({.devices = 4, .ranks = 4}, twoSockets());
  EXPECT_EQ(placesOf(plan), (Names{"0|0-3,16-19|0|mlx5_0:1", "1|4-7,20-23|0|mlx5_1:1",
                                   "2|8-11,24-27|1|mlx5_2:1", "3|12-15,28-31|1|mlx5_3:1"}));
  EXPECT_TRUE(plan.ranks[1].ompPlaces.starts_with("{4},{5},"));
  EXPECT_TRUE(plan.warnings.empty());
}

TEST(NodePlan, StaysWithinThePod) {
  auto pod = twoSockets();
  pod.cpus = parseCpus("2-5");
  pod.memoryNodes = {0};
  pod.ports.clear();
  EXPECT_EQ(placesOf(planNode({.devices = 4, .ranks = 4}, pod)),
            (Names{"0|2|0|", "1|3|0|", "2|4||", "3|5||"}));
}

TEST(NodePlan, PassesOverANicThatIsDownOrOnAnotherFabricAndSaysSo) {
  auto pod = twoSockets();
  pod.ports.erase("mlx5_0:1");
  pod.ports["mlx5_3:1"] = false;
  const auto plan = planNode({.devices = 4, .acrossNodes = true, .ranks = 4}, pod);
  EXPECT_EQ(plan.ranks[0].port, "mlx5_1:1");
  EXPECT_EQ(plan.ranks[3].port, "mlx5_2:1");
  ASSERT_EQ(plan.warnings.size(), 2);
  EXPECT_EQ(plan.warnings[1].device + plan.warnings[1].reason, "gpu3FarNic");
  EXPECT_TRUE(planNode({.devices = 4, .ranks = 4}, pod).warnings.empty());
}

TEST(NodePlan, PicksByTheLinksAmongTheGpusThatTheUserLeftVisible) {
  EXPECT_EQ(planNode({.devices = 4, .pick = 2, .ranks = 2}, twoSockets()).gpus, (Names{"2", "3"}));
  EXPECT_EQ(
      planNode({.devices = 4, .pick = 2, .policy = PlacementPolicy::Spread, .ranks = 2}, twoSockets()).gpus,
      (Names{"0", "2"}));
  EXPECT_EQ(planNode({.devices = 4, .pick = 2, .ranks = 2, .visibleGpus = "3, 1,0"}, twoSockets()).gpus,
            (Names{"0", "1"}));
}

TEST(NodePlan, ARailHasOneGpuAndItsNicEvenUnpinned) {
  const auto plan = planNode({.devices = 4, .rail = 3}, twoSockets());
  EXPECT_EQ(plan.gpus, Names{"3"});
  EXPECT_EQ(placesOf(plan), Names{"3|12-15,28-31|1|mlx5_3:1"});
  EXPECT_EQ(placesOf(planNode({.devices = 4, .pick = 2, .pin = false, .rail = 0}, twoSockets())),
            Names{"2|||mlx5_2:1"});
}

TEST(NodePlan, PinsRanksThatShareAGpuButNotOneThatDrivesSeveral) {
  EXPECT_EQ(placesOf(planNode({.devices = 1, .ranks = 2}, twoSockets())),
            (Names{"0|0-3,16-19|0|mlx5_0:1", "0|4-7,20-23|0|mlx5_0:1"}));
  EXPECT_EQ(placesOf(planNode({.devices = 4, .ranks = 1}, twoSockets())), Names{"0|||"});
}

TEST(NodePlan, WarnsAndLeavesRanksUnpinnedWhenTheMatrixLacksAGpu) {
  const auto plan = planNode({.devices = 2, .ranks = 2, .visibleGpus = "GPU-a,GPU-b"}, twoSockets());
  EXPECT_EQ(placesOf(plan), (Names{"GPU-a|||", "GPU-b|||"}));
  EXPECT_EQ(plan.warnings.at(0).reason, "Unpinned");
  EXPECT_EQ(planNode({.devices = 5, .ranks = 5}, twoSockets()).warnings.at(0).reason, "Unpinned");
}

TEST(NodePlan, AListReplacesOnlyItsPart) {
  EXPECT_EQ(placesOf(planNode(
                {.devices = 2, .affinities = {.gpus = {"1", "0"}, .memory = {"0-1", "1"}}, .ranks = 2},
                twoSockets())),
            (Names{"1|0-3,16-19|0-1|mlx5_1:1", "0|4-7,20-23|1|mlx5_0:1"}));
  const auto plan =
      planNode({.devices = 1, .affinities = {.cpus = {"8,17", "9"}, .nics = {"mlx5_3"}}}, twoSockets());
  EXPECT_EQ(placesOf(plan), Names{"0|8,17|0|mlx5_3:1"});
  EXPECT_EQ(plan.ranks[0].ompPlaces, "{17},{8}");
}

TEST(NodePlan, RefusesListsThatThePodCannotMeet) {
  for (const auto& [lists, complaint] : std::vector<std::pair<Affinities, std::string>>{
           {{.cpus = {"0"}}, "the CPU affinity lists 1 of the 2 ranks"},
           {{.cpus = {"0", "31-32"}}, "rank 1, '31-32': the pod's cpuset has 0-31"},
           {{.cpus = {"0", "one"}}, "rank 1, 'one'"},
           {{.memory = {"2", "0"}}, "the pod's cpuset has 0-1"},
           {{.nics = {"mlx5_0", "mlx5_"}}, "no active RDMA port"},
           {{.gpus = {"0", "2"}}, "the pod has GPUs 0,1"},
           {{.gpus = {"1", "1"}}, "an earlier rank has that GPU"}}) {
    const auto message = refusalOf({.devices = 2, .affinities = lists, .ranks = 2});
    EXPECT_TRUE(hasText(message, complaint)) << message;
  }
  EXPECT_TRUE(hasText(refusalOf({.affinities = {.memory = {"0"}}}, {}), "SYS_NICE"));
  EXPECT_TRUE(hasText(refusalOf({.affinities = {.gpus = {"0"}}}), "on CPUs"));
  EXPECT_TRUE(hasText(refusalOf({.devices = 2, .pick = 1, .affinities = {.gpus = {"0"}}}), "not both"));
  EXPECT_TRUE(hasText(refusalOf({.devices = 2, .visibleGpus = "1"}), "has 1 of the 2 GPUs"));
}

}  // namespace
}  // namespace burnin::worker
