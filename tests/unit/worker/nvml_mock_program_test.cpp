// The real worker on NVIDIA's mock of NVML, which shares no declaration with us. $NVML_MOCK names the
// library.

#include <fmt/core.h>

#include "machine/system/environment.hpp"
#include "tests/unit/worker/program_fixture.hpp"

namespace burnin::worker {
namespace {

class NvidiasMock : public WorkerProgram {
 protected:
  void SetUp() override {
    if (library_.empty()) GTEST_SKIP() << "NVML_MOCK does not name NVIDIA's mock of libnvidia-ml.so";
    ASSERT_TRUE(std::filesystem::is_regular_file(library_)) << "NVML_MOCK names no file: " << library_;
    std::filesystem::create_symlink(std::filesystem::absolute(library_), file("libnvidia-ml.so.1"));
    environment_["LD_LIBRARY_PATH"] = file("");
  }

  ResultDocument healthWith(const std::filesystem::path& profile) {
    environment_["MOCK_NVML_CONFIG"] = profile;
    return startTest("health --devices 1").document();
  }

  /// Of three busy GPUs. Each argument is a list of YAML members: for all, for the second, and for their
  /// links.
  std::string verdictOn(const std::string& all, const std::string& second, const std::string& links) {
    writeFile(file("profile.yaml"), fmt::format(R"(version: "1.0"
system: {{driver_version: 580.95.05}}
device_defaults: {{name: Profiled, compute_capability: {{major: 9}}, utilization: {{gpu: 100}}, {}}}
devices:
  - {{index: 0, uuid: GPU-0, pci: {{bus_id: "0000:10:00.0"}}}}
  - {{index: 1, uuid: GPU-1, pci: {{bus_id: "0000:11:00.0"}}, {}}}
  - {{index: 2, uuid: GPU-2, pci: {{bus_id: "0000:12:00.0"}}}}
nvlink: {{version: 4, {}}}
)",
                                                all, second, links));
    const auto document = healthWith(file("profile.yaml"));
    // The mock falls back on GPUs of its own if it cannot read a profile.
    EXPECT_EQ(document.devices.at(0).model, "Profiled");
    std::string verdict{nameOf(document.verdict)};
    if (document.verdict != Verdict::Passed) verdict += " " + document.reason;
    if (document.verdict == Verdict::Failed) verdict += " " + document.findings.at(0).device;
    return verdict;
  }

  const std::filesystem::path library_ = variableOrEmpty("NVML_MOCK");
};

TEST_F(NvidiasMock, EachOfItsOwnMachinesIsHealthy) {
  const auto profiles = library_.parent_path() / "configs";
  if (!std::filesystem::exists(profiles)) GTEST_SKIP() << "the mock's profiles are not in " << profiles;
  ASSERT_FALSE(std::filesystem::is_empty(profiles));
  for (const auto& profile : std::filesystem::directory_iterator(profiles)) {
    const auto document = healthWith(profile);
    EXPECT_EQ(document.verdict, Verdict::Passed) << profile << document.message;
    EXPECT_TRUE(document.findings.empty()) << profile << formatDocument(document);
    EXPECT_GT(document.devices.at(0).measurements.at("powerLimitWatts"), 50) << profile;
  }
}

/// Each GPU has 18 links to a switch, of which so many are up.
std::string switchLinks(const std::array<int, 3>& up) {
  std::string text = "device_links: [";
  for (size_t gpu = 0; gpu < up.size(); ++gpu) {
    text += fmt::format("{{index: {}, links: [", gpu);
    for (int link = 0; link < 18; ++link) {
      text += fmt::format("{{link: {}, state: {}, remote_device_type: switch}},", link,
                          link < up.at(gpu) ? "active" : "inactive");
    }
    text += "]},";
  }
  return text + "]";
}

TEST_F(NvidiasMock, FaultsGetTheVerdictsThatTheyGetFromTheStandIn) {
  struct Case {
    std::string verdict, all, second, links;
  };
  const std::string hot = "clocks_throttle_reasons: {hw_slowdown: true, hw_thermal_slowdown: true}";
  const std::string ecc = "ecc: {mode_current: enabled";
  const std::vector<Case> cases{
      {"Passed", "fabric: {state: completed}", "", switchLinks({18, 18, 18})},
      {"Passed", "pci: {device_id: 0x1EB810DE}", hot},
      {"Failed ThermalSlowdown gpu1", "", hot},
      {"Failed PowerBrake gpu1", "", "clocks_throttle_reasons: {hw_power_brake_slowdown: true}"},
      {"Failed GpuLost gpu1", "", "failure: {mode: lost, after_calls: 20}"},
      {"Failed RowRemapFailed gpu0", "remapped_rows: {failure_occurred: true}"},
      {"Failed SramThresholdExceeded gpu1", "", ecc + ", sram: {threshold_exceeded: true}}"},
      {"Failed CorrectedEccStorm gpu1", ecc + "}",
       ecc + ", errors: {aggregate: {single_bit: {total: 3000000000}}}}"},
      {"Failed NvlinkDown gpu1", "", "", switchLinks({18, 14, 18})},
      {"Inconclusive NvlinkDown", "", "", switchLinks({14, 14, 14})},
      {"Inconclusive FabricNotReady", "fabric: {state: not_started}"},
      {"Inconclusive FabricNotReady", "fabric: {state: in_progress}"},
      {"Inconclusive FabricDegraded", "fabric: {health: {degraded_bandwidth: true}}"},
      {"Inconclusive FabricDegraded", "fabric: {health: {route_unhealthy: true}}"},
      {"Inconclusive FabricDegraded", "fabric: {health: {incorrect_configuration: no_partition}}"},
      {"Inconclusive PcieDegraded", "pcie: {max_link_gen: 5, current_link_gen: 1}"}};
  for (const auto& [verdict, all, second, links] : cases)
    EXPECT_EQ(verdictOn(all, second, links), verdict) << all << second;
}

}  // namespace
}  // namespace burnin::worker
