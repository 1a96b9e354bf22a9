#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

std::shared_ptr<const TestKind> hpl(const char* settings) { return readHpl(nlohmann::json::parse(settings)); }

std::string commandOf(const char* settings) {
  std::string command;
  for (const auto& word : hpl(settings)->invocation({.devices = 8}).arguments) command += word + "|";
  return command;
}

std::optional<double> floorOn(std::string_view product, int devices = 8, const char* settings = "{}") {
  for (const auto& limit : hpl(settings)->defaultLimits({product, devices})) {
    if (!limit.min) continue;
    EXPECT_EQ(limit.measurement, "gflopsPerDevice");
    EXPECT_EQ(limit.severity, Severity::Warn);
    EXPECT_EQ(limit.groupSize, 1);
    return limit.min;
  }
  return std::nullopt;
}

TEST(HplKind, HandsEverySettingToTheWorker) {
  EXPECT_EQ(commandOf(R"({"pin": true, "variant": "HPL"})"), "hpl|--devices|8|");
  EXPECT_EQ(commandOf(R"({"dat": "a\n b"})"), "hpl|--devices|8|--dat-text|a\n b|");
  EXPECT_EQ(
      commandOf(
          R"({"blockSize": 512, "memoryPercent": 50, "grid": {"p": 2, "q": 4}, "variant": "MxP", "sloppyType": "FP8"})"),
      "hpl|--devices|8|--block-size|512|--memory-percent|50|--grid|2x4|--mxp|--sloppy-type|FP8|");
  EXPECT_EQ(
      commandOf(R"({"affinity": {"gpus": ["1", "0"], "cpus": ["0,2"], "memory": ["1"], "nics": ["mlx5_0"]},
                          "pin": false, "ucxTransports": ["rc", "sm"], "mpirunOptions": ["--tag-output"]})"),
      "hpl|--devices|8|--gpu-affinity|1|--gpu-affinity|0|--cpu-affinity|0,2|--memory-affinity|1|"
      "--nic-affinity|mlx5_0|--mpirun-option|--tag-output|--no-pin|--env|UCX_TLS=rc,sm|");
}

TEST(HplKind, RefusesSettingsThatContradictEachOther) {
  EXPECT_THROW(hpl(R"({"dat": "a", "blockSize": 1})"), std::invalid_argument);
  EXPECT_THROW(hpl(R"({"dat": "a", "variant": "MxP"})"), std::invalid_argument);
  EXPECT_THROW(hpl(R"({"sloppyType": "FP8"})"), std::invalid_argument);
}

TEST(HplKind, ComparesGpuNodesWithTheirPeers) {
  EXPECT_TRUE(hpl("{}")->defaultLimits({"", 0}).empty());
  const auto limit = hpl("{}")->defaultLimits({"Tesla-T4", 1}).at(0);
  EXPECT_EQ(limit.measurement, "gflopsPerNode");
  EXPECT_EQ(limit.worseThanPeers, 0.08);
}

TEST(HplKind, HasAFloorOnlyWhereAPublishedFigureApplies) {
  EXPECT_EQ(floorOn("NVIDIA-H100-80GB-HBM3"), 32800);
  EXPECT_EQ(floorOn("A100-SXM4-40GB"), 12000);
  for (const auto* product :
       {"NVIDIA-H100-PCIe", "NVIDIA-H200-NVL", "NVIDIA-GH200-480GB", "NVIDIA-GB200", "NVIDIA-A100-80GB-PCIe",
        "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb", "NVIDIA-H200-SHARED", ""}) {
    EXPECT_EQ(floorOn(product), std::nullopt) << product;
  }
  EXPECT_EQ(floorOn("NVIDIA-H200", 2), std::nullopt);
  for (const auto* settings : {R"({"variant": "MxP"})", R"({"problemSize": 9})", R"({"dat": "a"})"}) {
    EXPECT_EQ(floorOn("NVIDIA-H200", 8, settings), std::nullopt) << settings;
  }
}

}  // namespace
}  // namespace burnin
