#include "tests/unit/core/guarded_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class Devices : public GuardedFleet {
 protected:
  Node& addMachine(const std::string& name, int count, int cpus = 128, int gibibytes = 2000) {
    auto& node = join(name);
    node.cpus = cpus;
    node.memoryMebibytes = gibibytes * 1024;
    offer(name, count, count);
    return node;
  }

  void addMachinesOfEight() {
    for (const auto* name : {"big0", "big1", "big2"}) addMachine(name, 8);
  }

  void offer(const std::string& name, int capacity, int allocatable) {
    edit(name).devices = {{"nvidia.com/gpu", capacity, allocatable}};
  }
};

TEST_F(Devices, SmallerMachinesOfOneProductMayHaveFewer) {
  addMachinesOfEight();
  addMachine("fewer-cpus", 4, 64);
  addMachine("less-memory", 4, 128, 1000);
  campaign("burn");

  EXPECT_EQ(status().phase, Phase::Passed);
}

TEST_F(Devices, AMachineAlikeInCpusAndMemoryMayNot) {
  addMachinesOfEight();
  addMachine("short", 7, 128, 1995);
  campaign("burn");

  EXPECT_EQ(verdict("short"), "Failed/MissingDevices");
  EXPECT_THAT(quarantined(), ElementsAre("short"));
}

TEST_F(Devices, ANodeIsHeldToWhatItOncePassedWith) {
  addMachine("only", 8);
  campaign("first");
  offer("only", 7, 7);
  campaign("burn");
  EXPECT_EQ(verdict("only"), "Failed/MissingDevices");

  // Whoever releases it has accepted it as it is.
  release("only");
  campaign("last");
  EXPECT_EQ(verdict("only", "last"), kPassed);
}

TEST_F(Devices, GkesSharedPoolSetsNoCountForAWholeOne) {
  for (const auto* name : {"shared0", "shared1", "shared2"})
    addMachine(name, 16).labels.add("cloud.google.com/gke-gpu-sharing-strategy", "time-sharing");
  addMachine("whole", 8);
  campaign("burn");

  EXPECT_EQ(verdict("whole"), kPassed);
  EXPECT_EQ(verdict("shared0"), "Untested/GpusShared");
}

TEST_F(Devices, AWithheldGpuFailsItsNodeOnlyIfHealthFindsAFault) {
  addMachinesOfEight();
  offer("big0", 8, 7);
  offer("big1", 8, 7);
  failingTests = {"inspection"};
  breakNodes({"big1"}, "GpuLost");
  crashRate = 0.2;
  campaign("burn");

  EXPECT_EQ(verdict("big0"), "Inconclusive/DevicesWithheld");
  EXPECT_THAT(result("big0").cause.message, HasSubstr("restart the plugin's pod"));
  EXPECT_EQ(verdict("big1"), "Failed/GpuLost");
  EXPECT_THAT(quarantined(), ElementsAre("big1"));

  badGpus.clear();
  offer("big1", 8, 8);
  edit("big1").annotate(names::kRetestAnnotation, "failed");
  settle();
  EXPECT_THAT(quarantined(), IsEmpty());
}

TEST_F(Devices, ASelectorTakesOnlyNodesThatHaveHadOrAreLabelledWithTheResource) {
  const auto addBare = [&](const std::string& name) -> Node& {
    return observed.nodes[name] = {.meta = newMeta(name)};
  };
  join("has");
  join("had");
  campaign("first");
  auto& had = edit("had");
  had.devices.clear();
  had.labels = {};
  addBare("control-plane");
  addBare("cpu").labels.add("nvidia.com/gpu.present", "false");
  addBare("labelled").labels.add("nvidia.com/gpu.present", "true");
  campaign("burn", fmt::format(R"("nodes": {{"holdUntilPassed": true}}, {})", kSdc));

  EXPECT_EQ(status().summary.total, 3);
  EXPECT_THAT(tainted(names::kPendingTaint), ElementsAre("had", "labelled"));
  ASSERT_EQ(status().warnings.size(), 1);
  EXPECT_EQ(status().warnings[0].nodeCount, 2);
}

TEST_F(Devices, ABusyNodeWhoseGpuIsWithheldAfterItsLastTestDoesNotPass) {
  addMachine("n0", 8);
  addCampaign("burn", fmt::format("{{{}}}", kSdc));
  while (runs.empty()) step();
  occupy("n0");
  offer("n0", 8, 7);
  finish();

  EXPECT_EQ(verdict("n0"), "Inconclusive/DevicesWithheld");
}

}  // namespace
}  // namespace burnin::testing
