#include "tests/unit/core/guarded_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;

constexpr int kNodes = 14;
constexpr size_t kBudget = 2;
constexpr int kEvents = 14;

/// A scheduled fleet to which things happen in a seeded order, each before the last has settled, under an
/// operator that dies.
class RandomLifecycle : public GuardedFleet, public ::testing::WithParamInterface<unsigned> {
 protected:
  int between(int low, int high) { return std::uniform_int_distribution{low, high}(random); }
  std::string anyNode() { return fmt::format("n{}", between(0, kNodes - 1)); }

  void startCampaign(const std::string& test) {
    json nodes = json::object();
    if (between(0, 1) == 0) nodes["names"] = std::set{anyNode(), anyNode(), anyNode(), anyNode()};
    if (between(0, 2) == 0) nodes["include"] = {"Quarantined"};
    addCampaign(
        fmt::format("c{}", ++campaignsMade),
        fmt::format(R"({{"nodes": {}, "onFailure": "{}", "concurrency": {{"maxNodes": {}}}, "tests": [{}]}})",
                    nodes.dump(), between(0, 3) == 0 ? "Report" : "Taint", between(1, 6), test));
  }

  void breakAnyNode() {
    const auto reasons = std::to_array({"Slow", "Slow", "UncorrectedEcc", "GpuLost", "DataCorruption"});
    const auto node = anyNode();
    breakNodes({node}, reasons.at(static_cast<size_t>(between(0, reasons.size() - 1))));
    everBad.insert(node);
  }

  void onAFailedNode(const std::function<void(const std::string&)>& act) {
    const auto failed = labelled(Verdict::Failed);
    if (!failed.empty()) act(*std::next(failed.begin(), between(0, static_cast<int>(failed.size()) - 1)));
  }

  void letSomethingHappen() {
    const std::vector<std::function<void()>> events{
        [&] { breakAnyNode(); },
        [&] { breakAnyNode(); },
        [&] { startCampaign(R"({"name": "sdc", "sdc": {}})"); },
        [&] { startCampaign(R"({"name": "sdc", "sdc": {}})"); },
        [&] { onAFailedNode([&](const auto& node) { release(node); }); },
        [&] { onAFailedNode([&](const auto& node) { badGpus.erase("GPU-" + node + "-0"); }); },
        [&] {
          onAFailedNode([&](const auto& node) { edit(node).annotate(names::kRetestAnnotation, "failed"); });
        },
        [&] {
          onAFailedNode([&](const auto& node) {
            std::erase_if(edit(node).taints,
                          [](const Taint& taint) { return taint.key == names::kFailedTaint; });
          });
        },
        [&] { deleteCampaigns(fmt::format("c{}", between(1, campaignsMade + 1))); },
        [&] { runFor(20min); }};
    events.at(static_cast<size_t>(between(0, static_cast<int>(events.size()) - 1)))();
    runFor(between(0, 25) * 1s);
  }

  void deleteCampaigns(const std::string& prefix) {
    for (auto& [name, campaign] : observed.campaigns) {
      if (name.starts_with(prefix)) campaign.meta.deleted = now;
    }
    std::erase_if(observed.campaigns, [](const auto& entry) {
      return entry.second.meta.deleted && entry.second.finalizers.empty();
    });
  }

  /// These hold after every single write.
  void nodeEdited(const Node& node) override {
    SCOPED_TRACE(node.meta.name);
    EXPECT_LE(quarantined().size(), kBudget);
    EXPECT_TRUE(!isQuarantined(node) || isLabelled(node, Verdict::Failed));
    EXPECT_TRUE(!isLabelled(node, Verdict::Failed) || everBad.contains(node.meta.name));
  }

  void expectMarksAgreeWithRecord(const Node& node) {
    const auto& record = observed.records.at(node.meta.name);
    EXPECT_EQ(isLabelled(node, Verdict::Failed), standsFailed(node));
    EXPECT_EQ(isLabelled(node, Verdict::Failed), record.verdict == Verdict::Failed);
    EXPECT_EQ(isLabelled(node, Verdict::Failed), record.quarantine != nullptr);
    EXPECT_EQ(isLabelled(node, Verdict::Failed), node.condition->status == "False");
    EXPECT_EQ(isLabelled(node, Verdict::Passed), record.verdict == Verdict::Passed);
    EXPECT_EQ(isLabelled(node, Verdict::Passed), node.condition->status == "True");
    EXPECT_FALSE(awaitsTaint(node) && quarantined().size() < kBudget);
  }

  /// A schedule that has stopped says so.
  void expectInSight(const Node& node) {
    if (scheduleStatus().conditions.at(0).status == "False") return;
    const auto& name = node.meta.name;
    EXPECT_TRUE(isQuarantined(node) || visitsTo(name).back() > now - 70min);
    EXPECT_TRUE(!badGpus.contains("GPU-" + name + "-0") || isQuarantined(node) || awaitsTaint(node));
  }

  int campaignsMade = 0;
  std::set<std::string> everBad;
};

TEST_P(RandomLifecycle, MarksAgreeWithTheStandingVerdictAndNoNodeDropsOutOfSight) {
  random.seed(GetParam());
  crashRate = between(0, 2) * 0.1;
  idleStride = 2min;
  joinMany(kNodes);
  schedule(fmt::format(R"("every": "1h", "maxNodes": {})", between(2, 7)));
  runFor(5min);
  for (int i = 0; i < kEvents; ++i) letSomethingHappen();
  runFor(10min);
  deleteCampaigns("c");
  runFor(80min);
  for (int i = 0; i < 200 && !allCompleted(); ++i) step();
  runFor(10s);

  EXPECT_FALSE(trespassed);
  for (const auto& [name, node] : observed.nodes) {
    SCOPED_TRACE(name);
    expectMarksAgreeWithRecord(node);
    expectInSight(node);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomLifecycle, ::testing::Range(0U, 40U));

}  // namespace
}  // namespace burnin::testing
