#include "workload-images/worker/sdc/verdict.hpp"

#include <gtest/gtest.h>

namespace burnin::sdc {
namespace {

DeviceRecord deviceAt(const char* name, double gflops, const char* platform = "usual") {
  DeviceRecord device{.info = {.name = name}, .platform = platform, .kernels = kernelsNamed({"known-fp64"})};
  device.add({.checked = 3, .rates = {{"gflopsKnownFp64", gflops * 1e9, Seconds{1}}}}, true);
  return device;
}

TEST(SdcVerdict, WarnsOfADeviceFarBehindItsLikeSiblings) {
  const Record record{{deviceAt("a", 60), deviceAt("b", 20), deviceAt("c", 54), deviceAt("d", 5, "other")}};
  const auto document = verdictOn({}, record, "");
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_EQ(document.measurements.at("gflopsPerNode"), 139);
  ASSERT_EQ(document.findings.size(), 1);
  EXPECT_EQ(document.findings[0].device, "b");
  EXPECT_EQ(document.findings[0].severity, Severity::Warn);
  EXPECT_EQ(document.findings[0].message, "it runs at 35% of its siblings' speed");
}

TEST(SdcVerdict, SpeedLeavesOutTheWarmUpAndPulsesAndIsThatOfTheSlowestPath) {
  auto device = deviceAt("a", 1);
  const auto pass = [&](double gigas, bool timed) {
    device.add({.rates = {{"gflopsKnownFp64", gigas * 1e9, Seconds{1}},
                          {"bandwidthToPeer", 300e9, Seconds{1}, "b"},
                          {"bandwidthToPeer", 20e9, Seconds{1}, "c"}}},
               timed);
  };
  pass(50, true);
  pass(90, false);
  pass(60, true);
  const auto measurements = verdictOn({}, {{device}}, "").devices.at(0).measurements;
  EXPECT_EQ(measurements.at("gflopsKnownFp64"), 55);
  EXPECT_EQ(measurements.at("bandwidthToPeer"), 20);
}

TEST(SdcVerdict, AFaultThatGoesUnnoticedIsNoPass) {
  EXPECT_EQ(verdictOn({.fault = "swap"}, {{deviceAt("a", 1)}}, "").reason, "FaultMissed");
  EXPECT_EQ(verdictOn({.fault = "slow"}, {{deviceAt("a", 1)}}, "").verdict, Verdict::Passed);
}

}  // namespace
}  // namespace burnin::sdc
