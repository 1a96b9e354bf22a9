#include <gmock/gmock.h>

#include <csignal>

#include "machine/system/files.hpp"
#include "machine/system/process.hpp"
#include "machine/system/resources.hpp"
#include "workload-images/worker/group/ssh.hpp"

namespace burnin::worker {
namespace {

ExitStatus finish(const Process& process) {
  while (!process.exitStatus()) Process::serviceAll(kTick);
  return *process.exitStatus();
}

Resources limitedBy(const std::map<std::string, std::string>& files) {
  const ScratchFolder cgroup;
  for (const auto& [name, content] : files) {
    std::filesystem::create_directories((cgroup.path() / name).parent_path());
    writeFile(cgroup.path() / name, content + "\n");
  }
  return withinCgroup({64, 1000}, cgroup.path());
}

TEST(Resources, FollowTheLimitsOfBothCgroupVersions) {
  EXPECT_EQ(limitedBy({}), (Resources{64, 1000}));
  EXPECT_EQ(limitedBy({{"cpu.max", "max 100000"}, {"memory.max", "max"}}), (Resources{64, 1000}));
  EXPECT_EQ(limitedBy({{"cpu.max", "250000 100000"}, {"memory.max", "600"}}), (Resources{2, 600}));
  EXPECT_EQ(limitedBy({{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}}).cpus, 64);
  EXPECT_EQ(limitedBy({{"cpu/cpu.cfs_quota_us", "5000"}, {"cpu/cpu.cfs_period_us", "100000"}}).cpus, 1);
  EXPECT_EQ(limitedBy({{"memory/memory.limit_in_bytes", "300"}}).memoryBytes, 300);
}

TEST(Process, KeepsErrorsOutOfAnUnfinishedOutputLine) {
  std::vector<std::string> lines;
  const Process process({{"/bin/sh", "-c", "printf a; echo error >&2; printf $B$HOME; exit 7"},
                         {{"B", "b"}, {"HOME", std::nullopt}}},
                        [&](std::string_view line) { lines.emplace_back(line); });
  EXPECT_EQ(finish(process).code, 7);
  EXPECT_THAT(lines, testing::UnorderedElementsAre("ab", "error"));
}

TEST(Process, DoesNotWaitForAGrandchildThatHoldsItsOutput) {
  EXPECT_TRUE(finish(Process({{"/bin/sh", "-c", "sleep 9999 &"}})).succeeded());
}

TEST(Process, KillsAChildThatIgnoresTheRequestToEnd) {
  Process process({{"/bin/sh", "-c", "trap '' TERM; echo ready; sleep 9999"}});
  while (process.logTail().empty()) Process::serviceAll(kTick);
  process.terminate();
  EXPECT_EQ(finish(process).signal, SIGKILL);
}

TEST(Process, NamesAProgramThatCannotStart) {
  EXPECT_THAT([] { Process({{"/no/such/program"}}); },
              testing::ThrowsMessage<std::system_error>(testing::HasSubstr("/no/such/program")));
}

TEST(AuthorizedKey, LeavesOtherKeysAsTheyWere) {
  const ScratchFolder home;
  const auto file = home.path() / ".ssh/authorized_keys";
  std::filesystem::create_directory(file.parent_path());
  writeFile(file, "their key");
  {
    const AuthorizedKey key(home.path(), "our key");
    EXPECT_EQ(readFile(file), "our key gpu-burnin\ntheir key");
  }
  EXPECT_EQ(readFile(file), "their key");
}

}  // namespace
}  // namespace burnin::worker
