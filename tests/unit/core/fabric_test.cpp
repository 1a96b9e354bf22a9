#include "core/campaign/model/platforms.hpp"
#include "core/campaign/model/vendors.hpp"
#include "tests/unit/core/fleet_fixture.hpp"

namespace burnin::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Fabrics : public FleetTest {
 protected:
  static constexpr const char* kPairs = R"("groups": {"sizes": [1, 2]})";

  void offer(const std::string& resource, int count) {
    for (auto& [name, node] : observed.nodes) node.devices.push_back({resource, count, count});
  }

  void addCliques(int cliques, int size) {
    addRacks(cliques, size);
    for (auto& [name, node] : observed.nodes) node.labels.add(kCliqueLabel, rackOf(name));
  }

  Offer adaptersOf(size_t groupSize) const {
    return std::ranges::find(runs, groupSize, [](const auto& each) { return each.nodes.size(); })
        ->attachments.adapters;
  }
};

TEST_F(Fabrics, GroupsTakeAllThatIsOfferedAndSingleNodesNothing) {
  addNodes(2);
  offer("rdma/ib", 8);
  offer("rdma/hca", 1000);
  offer("example.com/fpga", 2);
  run(kPairs);
  EXPECT_EQ(adaptersOf(2), (Offer{{"rdma/hca", 1}, {"rdma/ib", 8}}));
  EXPECT_THAT(adaptersOf(1), IsEmpty());
}

TEST_F(Fabrics, WhatTheCampaignAsksForHolds) {
  addNodes(2);
  offer("rdma/ib", 8);
  offer("rdma/rdma_shared_device_a", 63);
  const std::vector<std::pair<std::string, Offer>> cases{
      {R"({"rdma": {"resource": "rdma/ib"}})", {{"rdma/ib", 8}}},
      {R"({"rdma": {"resource": "rdma/ib", "count": 2}})", {{"rdma/ib", 2}}},
      {R"({"rdma": {"count": 0}})", {}},
      {R"({"resources": {"limits": {"rdma/ib": 4}}})", {}},
      {R"({"annotations": {"k8s.v1.cni.cncf.io/networks": "a,b"}})", {{"rdma/rdma_shared_device_a", 1}}}};
  for (const auto& [pod, wanted] : cases) {
    runs.clear();
    addCampaign(fmt::format("c{}", observed.campaigns.size()),
                fmt::format(R"({{"pod": {}, "tests": [{{"name": "hpl", "hpl": {{}}, {}}}]}})", pod, kPairs));
    finish();
    EXPECT_EQ(adaptersOf(2), wanted) << pod;
  }
}

TEST_F(Fabrics, AStorageDriversAdapterIsLeftToIt) {
  addNodes(2);
  offer("nvidia.com/mlnxnics", 9);
  for (const std::string node : {"n0", "n1"})
    observed.pods["csi/" + node] = {.meta = newMeta(node), .node = node, .devices = {"nvidia.com/mlnxnics"}};
  start(kPairs);
  ASSERT_TRUE(runToEnd());
  EXPECT_EQ(adaptersOf(2), (Offer{{"nvidia.com/mlnxnics", 8}}));
}

TEST_F(Fabrics, ANodeThatOffersFewerAdaptersSpoilsNoGroup) {
  addNodes(4);
  offer(kEfaResource, 32);
  observed.nodes.at("n1").devices.back().allocatable = 31;
  run(kPairs);
  EXPECT_EQ(verdict("n1"), "Inconclusive/AdaptersUnused");
  EXPECT_THAT(result("n1").cause.message, HasSubstr("31 of the 32 vpc.amazonaws.com/efa"));
  EXPECT_THAT(sizesRunBy("n1"), ElementsAre(1));
  EXPECT_EQ(status().summary[Verdict::Passed], 3);
}

TEST_F(Fabrics, TheProfileTestsNvlinkWithinCliquesAndTheNetworkAcrossThem) {
  addCliques(2, 4);
  observed.computeDomainsServed = true;
  addCampaign("burn", R"({"profile": "quick"})");
  finish();
  std::map<std::string, int> pairs;
  for (const auto& each : runs) {
    if (each.nodes.size() == 1) {
      EXPECT_NE(each.plan.test, "nvlink");
      continue;
    }
    ++pairs[each.plan.test];
    const bool isOfNvlink = each.plan.test == "nvlink";
    EXPECT_EQ(racksOf(each.nodes).size(), isOfNvlink ? 1 : 2);
    EXPECT_EQ(each.attachments.nvlink, isOfNvlink ? Nvlink::Required : Nvlink::Off);
    EXPECT_EQ(each.attachments.hasComputeDomain, isOfNvlink);
  }
  EXPECT_EQ(pairs, (std::map<std::string, int>{{"nccl", 4}, {"nvlink", 4}}));
  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Fabrics, ATrayOutsideItsRacksCliqueDoesNotPass) {
  addCliques(1, 6);
  for (const auto* name : {"n0", "n1"}) observed.nodes.at(name).labels.erase(kCliqueLabel);
  observed.nodes.at("n1").labels.add(kCliqueLabel, "own");
  addCampaign("burn", R"({"profile": "quick"})");
  addCampaign("gate", R"({"profile": "quick", "nodes": {"names": ["n5"]}})");
  finish();
  EXPECT_EQ(verdict("n0"), "Inconclusive/NvlinkLeftOut");
  EXPECT_EQ(verdict("n1"), "Inconclusive/NvlinkLeftOut");
  EXPECT_EQ(status().summary[Verdict::Passed], 4);
  EXPECT_THAT(result("n5", "gate").skipped, ElementsAre("nvlink"));
}

TEST_F(Fabrics, OnlyGroupsNeedTheDaemonOfAFabricWithoutAdapters) {
  addNodes(2);
  for (auto& [name, node] : observed.nodes)
    node.labels.add("node.kubernetes.io/instance-type", "a3-megagpu-8g");
  addCampaign("burn", R"({"profile": "quick"})");
  addCampaign("gate", R"({"profile": "quick", "nodes": {"names": ["n0"]}})");
  finish();
  EXPECT_EQ(verdict("n0"), "Untested/FabricOutOfReach");
  EXPECT_EQ(verdict("n0", "gate"), kPassed);
}

TEST_F(Fabrics, GroupsOverTheNetworkAreNoPeersOfThoseOverNvlink) {
  // Two of the pairs that are drawn by name span two cliques.
  addCliques(4, 7);
  groupReport = [&](const Names& nodes) {
    const bool isWithin = racksOf(nodes).size() == 1;
    auto document = measuring(isWithin ? 800 : 100);
    document.traits["transport"] = isWithin ? "NVLink" : "InfiniBand";
    return document;
  };
  run(R"("groups": {"sizes": [2]})");
  ASSERT_TRUE(std::ranges::any_of(runs, [&](const auto& each) { return racksOf(each.nodes).size() == 2; }));
  EXPECT_EQ(status().phase, Phase::Passed);
  EXPECT_EQ(runs.size(), 14);
}

TEST_F(Fabrics, ATestOfAdaptersIsSkippedWhereThereAreNone) {
  addNodes(2);
  report = [](const std::string& /*node*/, const CreateWorkload& workload) {
    return workload.run.test == "rdma" ? ResultDocument{.reason = "NoAdapters", .message = "none in sysfs"}
                                       : measuring(1);
  };
  addCampaign(
      "burn",
      R"({"tests": [{"name": "rdma", "rdma": {}, "groups": {"sizes": [1, 2]}}, {"name": "hpl", "hpl": {}}]})");
  finish();
  EXPECT_EQ(verdict("n0"), kPassed);
  EXPECT_THAT(result("n0").skipped, ElementsAre("rdma"));
  EXPECT_THAT(result("n0").cause.message, HasSubstr("test rdma was skipped: none in sysfs"));
  EXPECT_THAT(sizesRunBy("n0"), ElementsAre(1, 1));

  addCampaign("only", R"({"pod": {"rdma": {"count": 0}}, "tests": [{"name": "rdma", "rdma": {}}]})");
  finish();
  EXPECT_EQ(verdict("n0", "only"), "Untested/NothingToTest");
}

TEST_F(Fabrics, APoolsOwnTaintIsToleratedAndAnyOtherIsNamedAtOnce) {
  addNodes(5);
  const std::vector<Taint> taints{{"sku", "gpu", "NoSchedule"},
                                  {"kubernetes.io/arch", "arm64", "NoSchedule"},
                                  {"team", "a", "NoSchedule"},
                                  {"team", "b", "NoSchedule"},
                                  {"sku", "cpu", "NoExecute"}};
  for (size_t i = 0; i < taints.size(); ++i) observed.nodes.at(fmt::format("n{}", i)).taints = {taints[i]};
  run(kOnce, R"("pod": {"tolerations": [{"key": "team", "value": "a"}]})");
  EXPECT_EQ(status().summary[Verdict::Passed], 3);
  EXPECT_EQ(verdict("n3"), "Untested/UntoleratedTaint");
  EXPECT_THAT(result("n4").cause.message,
              HasSubstr("add {key: sku, operator: Exists} to spec.pod.tolerations"));
}

}  // namespace
}  // namespace burnin::testing
