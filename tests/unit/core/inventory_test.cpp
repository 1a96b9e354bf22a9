#include "core/campaign/rules/norm.hpp"
#include "core/spec/expect_reader.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// By "part.attribute", what differs from the usual machine. A part whose value is empty is missing.
using Changes = std::map<std::string, std::string>;

Inventory machineWith(const Changes& changes) {
  Inventory inventory;
  const auto add = [&](const std::string& kind, const std::string& name, Changes values) {
    const auto part = name.empty() ? kind : name;
    for (auto& [attribute, value] : values) {
      if (const auto key = fmt::format("{}.{}", part, attribute); changes.contains(key))
        value = changes.at(key);
    }
    if (!changes.contains(part)) addPart(inventory, kind, name, values);
  };
  add("node", "",
      {{"board", "Acme X1"}, {"bios", "1.4"}, {"cores", "112"}, {"memory", "2015"}, {"kernel", "6.8.0"}});
  for (int i = 0; i < 8; ++i) {
    add("gpu", fmt::format("gpu{}", i),
        {{"model", "NVIDIA H100 80GB HBM3"}, {"vbios", "96.00.74"}, {"pcieWidth", "16"}});
    add("adapter", fmt::format("mlx5_{}", i), {{"firmware", "28.39.1002"}, {"portsUp", i < 6 ? "1" : "0"}});
  }
  for (int i = 0; i < 3; ++i) add("disk", fmt::format("nvme{}", i), {{"size", i == 0 ? "960" : "3840"}});
  return inventory;
}

class Inventories : public TendedFleet {
 protected:
  static constexpr const char* kHealth =
      R"("tests": [{"name": "health", "health": {}}, {"name": "hpl", "hpl": {}}])";

  Inventories() {
    report = [this, usual = report](const std::string& node, const CreateWorkload& workload) {
      auto document = usual(node, workload);
      if (workload.run.test == "health") document.inventory = machineWith(changes[node]);
      // So that the texts come only with the log.
      document.log.assign(kSummaryBytes, '.');
      document.message.assign(workload.run.test == "health" ? 1300 : 0, '.');
      return document;
    };
  }

  void check(const std::string& name = "burn", const std::string& more = R"("suspend": false)") {
    campaign(name, fmt::format("{}, {}", more, kHealth));
  }

  void checkAgainst(const std::string& expect, const std::string& name = "burn") {
    check(name, fmt::format(R"("nodes": {{"selector": {{}}, "expect": {}}})", expect));
  }

  const std::string& said(const std::string& node, const std::string& name = "burn") const {
    return result(node, name).cause.message;
  }

  std::map<std::string, Changes> changes;
};

TEST_F(Inventories, LessHardwareFailsAndAnotherVersionWarns) {
  joinMany(12);
  changes = {{"n1", {{"node.memory", "1951"}}}, {"n2", {{"gpu3.vbios", "96.00.30"}}},
             {"n3", {{"mlx5_2", ""}}},          {"n4", {{"gpu5.pcieWidth", "8"}}},
             {"n5", {{"node.cores", "56"}}},    {"n6", {{"nvme2.size", "1920"}}}};
  check();
  EXPECT_THAT(quarantined(), ElementsAre("n1", "n3", "n4", "n5", "n6"));
  EXPECT_EQ(verdict("n1"), "Failed/MissingHardware");
  EXPECT_EQ(said("n1"), "test health: n1 has 1951 GiB of memory; 11 peers have 2015 GiB");
  EXPECT_THAT(said("n3"), HasSubstr("n3 has 7 adapters, without mlx5_2; 11 peers have 8"));
  EXPECT_THAT(said("n4"), HasSubstr("n4 has PCIe width x8 on gpu5; 11 peers have x16"));
  EXPECT_THAT(said("n6"), HasSubstr("n6 has size 1920 GB on nvme2; 11 peers have 3840 GB"));
  EXPECT_EQ(verdict("n2"), kPassed);
  EXPECT_THAT(said("n2"), HasSubstr("n2 has VBIOS 96.00.30 on gpu3; 11 peers have 96.00.74"));
  EXPECT_EQ(said("n0"), "every test passed");
}

TEST_F(Inventories, OrderAndCapsDecideNothing) {
  joinMany(8);
  changes["n0"] = changes["n7"] = {{"node.memory", "1951"}};
  crashRate = 0.1;
  check("burn", R"("concurrency": {"maxNodes": 1})");
  EXPECT_THAT(quarantined(), ElementsAre("n0", "n7"));
}

TEST_F(Inventories, APortThatIsDownIsNamedButMayBeTheSwitchs) {
  joinMany(8);
  changes["n1"] = {{"mlx5_3.portsUp", "0"}};
  check();
  EXPECT_EQ(verdict("n1"), "Inconclusive/LessHardware");
  EXPECT_THAT(said("n1"), HasSubstr("n1 has 0 ports up on mlx5_3; 7 peers have 1"));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Inventories, WhatBootingShufflesIsNoDifference) {
  joinMany(6);
  changes["n1"] = {{"nvme0.size", "3840"}, {"nvme2.size", "960"}, {"node.memory", "2013"}};
  check();
  EXPECT_EQ(said("n1"), "every test passed");
}

TEST_F(Inventories, ASecondSizeOfMachineTaintsNobodyAndANoteSettlesIt) {
  joinMany(12);
  for (const auto* node : {"n0", "n1", "n2", "n3"}) changes[node] = {{"node.memory", "1007"}};
  check();
  EXPECT_EQ(verdict("n2"), "Inconclusive/LessHardware");
  EXPECT_EQ(verdict("n4"), kPassed);
  checkAgainst(R"({"node": {"memory": "1 TB"}})", "noted");
  EXPECT_EQ(observed.campaigns.at("noted").status.phase, Phase::Passed);
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Inventories, AnotherBoardIsAnotherTypeOfMachine) {
  joinMany(12);
  changes["n0"] = changes["n1"] = {{"node.board", "Acme X2"}, {"node.memory", "1007"}};
  changes["n2"] = {{"node.board", "Acme X3"}, {"node.memory", "1007"}};
  check();
  EXPECT_EQ(said("n0"), "every test passed");
  EXPECT_EQ(verdict("n2"), "Inconclusive/LessHardware");
}

TEST_F(Inventories, ALoneNewNodeIsHeldAgainstTheFleetAndPassesOnceMended) {
  joinMany(6);
  check();
  join("new");
  changes["new"] = {{"nvme1", ""}};
  check("gate", R"("nodes": {"names": ["new"]})");
  EXPECT_THAT(said("new", "gate"), HasSubstr("new has 2 disks, without nvme1; 6 peers have 3"));
  for (const bool isMended : {false, true}) {
    if (isMended) changes.clear();
    edit("new").annotate(names::kRetestAnnotation, "failed");
    settle();
    EXPECT_EQ(quarantined().empty(), isMended);
  }
}

TEST_F(Inventories, ANodeWithoutPeersIsHeldAgainstItsPastAndLosesItsPass) {
  join("n0");
  check();
  changes["n0"] = {{"node.memory", "1951"}};
  for (const auto* name : {"second", "third"}) {
    check(name);
    EXPECT_EQ(verdict("n0", name), "Inconclusive/LessHardware");
    EXPECT_THAT(said("n0", name), HasSubstr("at its last pass it had 2015 GiB"));
  }
  campaign("other");
  EXPECT_FALSE(observed.nodes.at("n0").labels.find(names::kVerdictLabel));
}

TEST_F(Inventories, ANodeThatItsPeersUpgradeLeavesBehindIsNotTainted) {
  joinMany(8);
  check();
  for (int i = 1; i < 8; ++i) changes[fmt::format("n{}", i)] = {{"node.memory", "4031"}};
  check("second");
  EXPECT_EQ(verdict("n0", "second"), "Inconclusive/LessHardware");
}

TEST_F(Inventories, AFleetThatIsWrongThroughoutFailsTheNoteAndIsNotTainted) {
  joinMany(4);
  const std::vector<std::pair<std::string, std::string>> notes{
      {R"({"node": {"memory": "4Ti"}})", "n0 has 2015 GiB of memory; spec.nodes.expect has 4096 GiB"},
      {R"({"gpu": {"vbios": "96.00.99"}})", "VBIOS 96.00.74 on gpu0, gpu1, gpu2, gpu3 and 4 more"},
      {R"({"adapter": {"count": 8, "portsUp": 1}})", "0 ports up on mlx5_6, mlx5_7"},
      {R"({"disk": {"count": 4}})", "n0 has 3 disks; spec.nodes.expect has 4"},
      {R"({"node": {"acs": "off"}})", "no known PCIe ACS"},
      {R"({"custom": {"bmc": "1"}})", "reported no custom values"}};
  for (size_t i = 0; i < notes.size(); ++i) {
    const auto name = fmt::format("note{}", i);
    checkAgainst(notes[i].first, name);
    EXPECT_EQ(verdict("n0", name), "Inconclusive/NotAsExpected");
    EXPECT_THAT(said("n0", name), HasSubstr(notes[i].second));
  }
  checkAgainst(R"({"node": {"memory": "2TB", "bios": "1.4"}, "gpu": {"pcieWidth": "x16"},
                   "adapter": {"count": 6, "portsUp": 1}, "disk": {"count": 2, "size": "3.84T"}})");
  EXPECT_EQ(verdict("n0"), kPassed);
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Inventories, ASlowNodesVerdictSaysHowItDiffers) {
  joinMany(8);
  changes["n2"] = {{"node.bios", "1.1"}};
  gflops["n2"] = 70;
  check();
  EXPECT_EQ(verdict("n2"), "Failed/Slow");
  EXPECT_THAT(said("n2"), ::testing::EndsWith("Unlike its peers: n2 has BIOS 1.1; 7 peers have 1.4"));
}

TEST_F(Inventories, ARetestBeforeAnyPeerHasPassedReleasesNoNodeThatStillLacksMemory) {
  joinMany(6);
  changes["n1"] = {{"node.memory", "1951"}};
  addCampaign("burn", fmt::format(R"({{"repeat": {{"count": 10000}}, {}}})", kHealth));
  runFor(std::chrono::minutes{1});
  for (const bool isMended : {false, true}) {
    ASSERT_THAT(quarantined(), ElementsAre("n1"));
    if (isMended) changes.clear();
    edit("n1").annotate(names::kRetestAnnotation, "failed");
    runFor(std::chrono::minutes{1});
  }
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Inventories, WhatManyLoseUnderTestTaintsNoneAndPassesNone) {
  joinMany(10);
  report = [usual = report](const std::string& node, const CreateWorkload& workload) {
    auto document = usual(node, workload);
    if (workload.run.test == "after")
      document.inventory = machineWith(node < "n6" ? Changes{{"nvme1", ""}} : Changes{});
    return document;
  };
  longestRunSeconds = 60;
  campaign(
      "burn",
      R"("tests": [{"name": "health", "health": {}}, {"name": "hpl", "hpl": {}}, {"name": "after", "health": {}}])");
  EXPECT_EQ(status().summary[Verdict::Inconclusive], 6);
  EXPECT_THAT(said("n0"), HasSubstr("n0 has 2 disks, without nvme1; earlier in this campaign it had 3"));
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Inventories, MissingCoresShowWhereNoLabelNamesTheGpus) {
  joinMany(6);
  for (auto& [name, node] : observed.nodes) {
    node.labels.erase("nvidia.com/gpu.product");
    node.cpus = name == "n1" ? 112 : 224;
  }
  changes["n1"] = {{"node.cores", "56"}};
  check();
  EXPECT_EQ(verdict("n1"), "Inconclusive/LessHardware");
}

TEST_F(Inventories, AnotherBoardsMemoryIsNotSlow) {
  joinMany(10);
  changes["n0"] = {{"node.board", "Acme X0"}};
  report = [usual = report](const std::string& node, const CreateWorkload& workload) {
    auto document = usual(node, workload);
    document.measurements["bandwidthHostMemory"] = node < "n2" ? 150 : 250;
    return document;
  };
  campaign("burn", R"("tests": [{"name": "health", "health": {}}, {"name": "host", "host": {}}])");
  EXPECT_THAT(quarantined(), ElementsAre("n1"));
}

TEST_F(Inventories, AmountsNeedNoLog) {
  joinMany(6);
  silentKubelets = {"n1"};
  changes["n1"] = {{"node.memory", "1951"}};
  addCampaign("burn", fmt::format("{{{}}}", kHealth));
  runFor(std::chrono::minutes{2});
  EXPECT_EQ(verdict("n1"), "Failed/MissingHardware");
}

TEST_F(Inventories, AlikeNodesShareOneCopy) {
  joinMany(3);
  check();
  EXPECT_EQ(&*result("n0").inventory, &*result("n2").inventory);
  EXPECT_EQ(&*result("n0").inventory, &*observed.records.at("n1").inventory->parts);
  EXPECT_EQ(*result("n0").inventory, machineWith({}));
}

TEST(Norms, ValuesThatAreEachMachinesOwnMakeNoneOdd) {
  std::vector<Inventory> machines(40);
  Norm norm;
  for (size_t i = 0; i < machines.size(); ++i) {
    addPart(machines[i], kCustomPart, "", {{"serial", std::to_string(i)}});
    norm.add(machines[i]);
  }
  EXPECT_THAT(norm.differencesOf(machines[0]), IsEmpty());
}

TEST(Notes, AMistakeIsNamed) {
  const auto errorOf = [](const char* text) -> std::string {
    try {
      readExpectations(nlohmann::json::parse(text));
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(errorOf(R"({"gpu": {"vbois": "1"}})"), "nodes.expect.gpu has no 'vbois'; did you mean 'vbios'?");
  EXPECT_EQ(errorOf(R"({"node": {"memory": "lots"}})"),
            "nodes.expect.node.memory is 'lots', which is no number of GiB");
  EXPECT_THAT(errorOf(R"({"disk": {"count": "nan"}})"), HasSubstr("no number"));
}

}  // namespace
}  // namespace burnin::testing
