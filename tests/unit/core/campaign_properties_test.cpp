#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/api/names.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;

const Taint kForeignTaint{"nvidia.com/gpu", "present", "NoSchedule"};

/// A seeded fleet with bad, short and busy nodes, up to three campaigns on it, and an operator that dies.
class RandomFleet : public ::testing::TestWithParam<unsigned>, protected Simulation {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution{low, high}(random); }

  void SetUp() override {
    random.seed(GetParam());
    crashRate = between(0, 2) * 0.1;
    longestRunSeconds = between(1, 20);
    const int count = between(4, 12);
    const int products = between(1, 2);
    for (int i = 0; i < count; ++i) addRandomNode(fmt::format("n{}", i), fmt::format("gpu{}", i % products));
    for (int i = between(1, 3); i > 0; --i) addRandomCampaign(fmt::format("c{}", i), count);
  }

  void addRandomNode(const std::string& name, const std::string& product) {
    auto& node = addNode(name, 8, product);
    node.taints = {kForeignTaint};
    const int fate = between(0, 11);
    if (fate == 0) badNodes.insert(name);
    if (fate == 1) node.devices.front() = {"nvidia.com/gpu", 7, 7};
    if (fate <= 1) faulty.insert(name);
    if (fate == 2) occupy(name);
  }

  void addRandomCampaign(const std::string& name, int nodeCount) {
    const int size = between(2, 4);
    const int cap = between(size, nodeCount);
    const auto sizes =
        std::array{std::vector{size}, std::vector{1, size}, std::vector{size, 1}, std::vector{2, size}};
    const auto spec = fmt::format(
        R"({{"nodes": {{"waitTimeout": "6h"}}, "onSuspectTest": "Continue", "concurrency": {{"maxNodes": {}}}, "tests": [
               {{"name": "first", "sdc": {{}}}}, {{"name": "hpl", "hpl": {{}}, "groups": {{"sizes": [{}]}}}},
               {{"name": "last", "sdc": {{}}}}]}})",
        cap, fmt::join(sizes.at(static_cast<size_t>(between(0, size == 2 ? 2 : 3))), ","));
    caps[addCampaign(name, spec).meta.uid] = cap;
  }

  void endOtherPeoplesJobs() {
    std::erase_if(observed.pods, [](const auto& entry) { return entry.second.run.empty(); });
  }

  void expectNothingLeftOrHarmed() {
    EXPECT_FALSE(trespassed);
    EXPECT_TRUE(observed.pods.empty() && observed.jobs.empty());
    EXPECT_THAT(tainted(names::kTestingTaint), ::testing::IsEmpty());
    EXPECT_THAT(tainted(names::kFailedTaint), ::testing::IsSubsetOf(faulty));
    EXPECT_EQ(tainted(kForeignTaint.key).size(), observed.nodes.size());
    for (const auto& [uid, cap] : caps) EXPECT_LE(mostReserved[uid], cap);
  }

  size_t healthyNodesLike(const Node& node) const {
    return static_cast<size_t>(std::ranges::count_if(observed.nodes, [&](const auto& entry) {
      const auto* product = "nvidia.com/gpu.product";
      return !faulty.contains(entry.first) && entry.second.labels.find(product) == node.labels.find(product);
    }));
  }

  /// It ran every step, unless too few like nodes are healthy for its groups.
  void expectRightVerdict(const Campaign& campaign, const Node& node) {
    SCOPED_TRACE(campaign.meta.name + " on " + node.meta.name);
    const auto& steps = campaign.spec->steps;
    const auto largest = static_cast<size_t>(std::ranges::max(steps, {}, &Step::groupSize).groupSize);
    const auto outcome = verdict(node.meta.name, campaign.meta.name);
    if (healthyNodesLike(node) < largest) {
      EXPECT_EQ(outcome, "Inconclusive/NotEnoughNodes");
      return;
    }
    EXPECT_EQ(outcome, "Passed/AllTestsPassed");
    std::set<int> stepsRun;
    for (const auto& run : runs) {
      if (run.campaign != campaign.meta.name || std::ranges::count(run.nodes, node.meta.name) == 0) continue;
      EXPECT_EQ(std::ssize(run.nodes), steps.at(static_cast<size_t>(run.plan.step)).groupSize);
      stepsRun.insert(run.plan.step);
    }
    EXPECT_EQ(stepsRun.size(), steps.size());
  }

  std::set<std::string> faulty;
  std::map<std::string, int> caps;
};

TEST_P(RandomFleet, EndsWithExactlyTheFaultyNodesTainted) {
  runFor(between(0, 100) * 1s);
  setSuspended("c1", true);
  runFor(between(0, 30) * 1s);
  setSuspended("c1", false);
  endOtherPeoplesJobs();

  ASSERT_TRUE(runToEnd());
  expectNothingLeftOrHarmed();
  EXPECT_EQ(tainted(names::kFailedTaint), faulty);
  for (const auto& [name, campaign] : observed.campaigns) {
    for (const auto& [nodeName, node] : observed.nodes) {
      if (!faulty.contains(nodeName)) expectRightVerdict(campaign, node);
    }
  }
}

TEST_P(RandomFleet, DeletionAtAnyMomentLeavesNothingBehind) {
  runFor(between(5, 100) * 1s);
  std::erase_if(observed.campaigns, [](const auto& entry) { return entry.second.finalizers.empty(); });
  for (auto& [name, campaign] : observed.campaigns) campaign.meta.deleted = now;
  runFor(10min);
  endOtherPeoplesJobs();

  EXPECT_TRUE(observed.campaigns.empty());
  expectNothingLeftOrHarmed();
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomFleet, ::testing::Range(0U, 100U));

}  // namespace
}  // namespace burnin::testing
