#include "core/api/campaign_json.hpp"
#include "tests/unit/core/tended_fleet.hpp"

namespace burnin::testing {
namespace {

using namespace std::chrono_literals;

class Soak : public TendedFleet {
 protected:
  /// Of eight GPUs, with a warning in words that no other run has.
  ResultDocument fullReport(const std::string& node) {
    auto document = measuring(100);
    document.measurements["seconds"] = 3600;
    for (int gpu = 0; gpu < 8; ++gpu) {
      auto& device = document.devices.emplace_back(
          DeviceReport{fmt::format("gpu{}", gpu), "H100", fmt::format("GPU-{}-{:032}", node, gpu)});
      for (int i = 0; i < 24; ++i) device.measurements[fmt::format("gflopsKernel{}", i)] = 1e5 / 7;
    }
    document.findings.push_back(
        {fmt::format("gpu{}", runs.size() % 8), "Hot", fmt::format("{:-<200}", runs.size()), Severity::Warn});
    return document;
  }
};

TEST_F(Soak, AfterAWeekEveryStoredObjectIsUnder100Kilobytes) {
  joinMany(2);
  report = [this](const std::string& node, const CreateWorkload&) { return fullReport(node); };
  longestRunSeconds = 3600;
  addCampaign("burn", R"({"repeat": {"duration": "168h"}, "tests": [
      {"name": "sdc", "sdc": {}, "timeout": "2h"},
      {"name": "hpl", "hpl": {}, "timeout": "2h", "iterations": 5, "groups": {"sizes": [1, 2]}},
      {"name": "nccl", "nccl": {}, "timeout": "2h"}]})");
  for (const auto end = now + 1000h; !allCompleted() && now < end; now += 5min) step();

  ASSERT_EQ(verdict("n0"), kPassed);
  ASSERT_GE(result("n0").timeUnderLoad, 168h);
  for (const auto& [kind, object] :
       {std::pair{"result", stored("n0")}, {"record", record("n0")}, {"campaign", statusPatch(status())}}) {
    EXPECT_LT(object.dump().size(), 90'000) << kind;
    fmt::print("{}: {} bytes\n", kind, object.dump().size());
  }
}

}  // namespace
}  // namespace burnin::testing
