#include <gmock/gmock.h>

#include "tests/unit/worker/health_sysfs.hpp"
#include "workload-images/worker/host/disk.hpp"
#include "workload-images/worker/host/memory_plan.hpp"

namespace burnin::worker {
namespace {

double gibibytesOf(const MemoryShare& share) { return static_cast<double>(share.bytes) / kGibibyte; }

TEST(HostMemory, EachSocketGetsItsShareOfWhatIsFree) {
  const std::vector<NumaNode> nodes{{0, {0, 1}, 0, 100 * kGibibyte, 200 * kGibibyte},
                                    {1, {2, 3}, 0, 100 * kGibibyte, 0}};
  MemoryLimits limits{400 * kGibibyte, 80, {0, 1, 2, 3}, 4};
  auto shares = planMemory(nodes, limits);
  ASSERT_EQ(shares.size(), 2);
  EXPECT_NEAR(gibibytesOf(shares[0]), 225, 0.1);
  EXPECT_NEAR(gibibytesOf(shares[1]), 75, 0.1);
  EXPECT_EQ(shares[1].threads, 2);

  // A pod with a limit, and one CPU of the second socket.
  shares = planMemory(nodes, {16 * kGibibyte, 80, {3}, 1});
  ASSERT_EQ(shares.size(), 1);
  EXPECT_EQ(shares[0].node.id, 1);
  EXPECT_NEAR(gibibytesOf(shares[0]), 12, 0.1);

  limits.freeBytes = 280 * kMebibyte;
  EXPECT_TRUE(planMemory(nodes, limits).empty());
}

TEST(HostMemory, AGpusMemoryIsNeitherTestedNorSpilledOnto) {
  const std::vector<NumaNode> nodes{{0, {0}, 0, 160 * kGibibyte, 320 * kGibibyte},
                                    {1, {}, 0, 96 * kGibibyte, 0}};
  MemoryLimits limits{576 * kGibibyte, 80, {0}, 1};
  ASSERT_EQ(planMemory(nodes, limits).size(), 1);
  EXPECT_NEAR(gibibytesOf(planMemory(nodes, limits)[0]), 120, 0.1);
  limits.bindable = {0, 1};
  EXPECT_NEAR(gibibytesOf(planMemory(nodes, limits)[0]), 360, 0.1);
}

TEST(HostMemory, EveryCgroupAboveThePodLimitsIt) {
  const ScratchFolder folder;
  const fixtures::PlayedSysfs mount(folder.path());
  const auto roomOf = [&](const std::string& membership) {
    writeFile(folder.path() / "membership", membership);
    return roomInCgroups(folder.path(), folder.path() / "membership");
  };
  mount.set("kubepods/pod", {{"memory.max", "max"}, {"memory.current", "5"}});
  EXPECT_EQ(roomOf("0::/kubepods/pod\n"), std::nullopt);
  mount.set(
      "kubepods",
      {{"memory.max", "1000"}, {"memory.current", "700"}, {"memory.stat", "anon 1\ninactive_file 100"}});
  EXPECT_EQ(roomOf("0::/kubepods/pod\n"), 400);
  mount.set("kubepods/pod", {{"memory.high", "4"}});
  EXPECT_EQ(roomOf("0::/kubepods/pod\n"), 0);
  // In version 1, a container has its own group at the root of the mount.
  mount.set("memory", {{"memory.limit_in_bytes", "9000"},
                       {"memory.usage_in_bytes", "50"},
                       {"memory.stat", "hierarchical_memory_limit 300"}});
  EXPECT_EQ(roomOf("5:cpu:/x\n4:memory:/kubepods/pod\n"), 250);
}

TEST(HostDisk, WritingNeverBringsADiskNearEviction) {
  constexpr uint64_t kCapacity = 1000 * kGibibyte;
  EXPECT_EQ(diskRoom(kCapacity, 170 * kGibibyte), 0);
  for (const uint64_t free : {190 * kGibibyte, 500 * kGibibyte, kCapacity}) {
    EXPECT_GT(diskRoom(kCapacity, free), 0);
    EXPECT_GT(free - 5 * diskRoom(kCapacity, free), 180 * kGibibyte);
  }
}

}  // namespace
}  // namespace burnin::worker
