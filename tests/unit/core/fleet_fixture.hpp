#pragma once

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/api/names.hpp"
#include "tests/unit/core/simulation.hpp"

namespace burnin::testing {

using Names = std::vector<std::string>;

inline constexpr const char* kOnce = R"("iterations": 1)";

inline ResultDocument measuring(double gflops) {
  return {.verdict = Verdict::Passed, .measurements = {{"gflopsPerNode", gflops}}};
}

inline const ResultDocument kWrongAnswer{
    .verdict = Verdict::Failed, .reason = "WrongResult", .message = "residual 3e7"};
inline const ResultDocument kCrashed{.reason = "ToolFailed", .message = "mpirun exited with 1"};

inline bool has(const Names& nodes, const std::string& node) { return std::ranges::count(nodes, node) > 0; }

class FleetTest : public ::testing::Test, protected Simulation {
 protected:
  /// n0, n1 and so on, in racks r0, r1 and so on.
  void addRacks(int racks, int size) {
    for (int i = 0; i < racks * size; ++i)
      addNode(fmt::format("n{}", i)).labels.add("rack", fmt::format("r{}", i / size));
  }

  std::string rackOf(const std::string& node) const {
    return std::string{*observed.nodes.at(node).labels.find("rack")};
  }

  std::set<std::string> racksOf(const Names& nodes) const {
    std::set<std::string> racks;
    for (const auto& node : nodes) racks.insert(rackOf(node));
    return racks;
  }

  /// Of one HPL test. Both are lists of JSON members.
  void start(const std::string& ofTest, const std::string& ofSpec = R"("suspend": false)") {
    addCampaign("burn",
                fmt::format(R"({{{}, "tests": [{{"name": "hpl", "hpl": {{}}, {}}}]}})", ofSpec, ofTest));
  }

  void finish() {
    ASSERT_TRUE(runToEnd());
    EXPECT_FALSE(trespassed);
    EXPECT_THAT(tainted(names::kTestingTaint), ::testing::IsEmpty());
  }

  void run(const std::string& ofTest, const std::string& ofSpec = R"("suspend": false)") {
    start(ofTest, ofSpec);
    finish();
  }

  void editSpec(const std::function<void(CampaignSpec&)>& edit) {
    auto& spec = observed.campaigns.at("burn").spec;
    auto edited = std::make_shared<CampaignSpec>(*spec);
    edit(*edited);
    spec = edited;
  }

  const CampaignStatus& status() const { return observed.campaigns.at("burn").status; }

  /// Such as "True"; empty if the campaign has no such condition.
  std::string condition(const std::string& type) const {
    const auto found = std::ranges::find(status().conditions, type, &Condition::type);
    return found == status().conditions.end() ? "" : found->status;
  }

  std::set<std::string> quarantined() const { return tainted(names::kFailedTaint); }

  std::vector<size_t> sizesRunBy(const std::string& node) const {
    std::vector<size_t> sizes;
    for (const auto& each : runs) {
      if (has(each.nodes, node)) sizes.push_back(each.nodes.size());
    }
    return sizes;
  }

  size_t runsOf(const std::string& node) const { return sizesRunBy(node).size(); }
};

}  // namespace burnin::testing
