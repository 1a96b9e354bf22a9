#include <gtest/gtest.h>

#include <functional>

#include "core/formats/xid.hpp"
#include "workload-images/worker/health/merge.hpp"

namespace burnin::worker {
namespace {

using Change = std::function<void(GpuReading&)>;

std::string findingsOf(const std::vector<Finding>& findings) {
  std::string text;
  for (const auto& finding : findings) {
    text += (text.empty() ? "" : ", ") + finding.device +
            (finding.severity == Severity::Fail ? " Fail " : " Warn ") + finding.reason;
  }
  return text;
}

/// `count` readings of a busy and healthy GPU, but for `change`.
struct Phase {
  int count;
  Change change = [](GpuReading&) {};
};
using Phases = std::vector<Phase>;

GpuHistory gpuAfter(size_t index, const Phases& phases) {
  const auto number = std::to_string(index);
  GpuHistory gpu{
      .identity = {"gpu" + number, "H100", "GPU-" + number, "S" + number, "0000:0" + number + ":00.0"}};
  for (const auto& [count, change] : phases) {
    GpuReading reading{.busyPercent = 100,
                       .pcieWidth = 16,
                       .powerWatts = 690,
                       .slowdowns = std::vector<Slowdown>{},
                       .snapshot = GpuSnapshot{.eccEnabled = true, .uncorrected = 0, .maxPcieWidth = 16}};
    for (unsigned link = 0; link < 4; ++link) reading.snapshot->nvlinks[link] = {.up = true};
    change(reading);
    for (int i = 0; i < count; ++i) gpu.add(reading);
  }
  return gpu;
}

NodeHistory nodeOf(const std::vector<Phases>& gpus) {
  NodeHistory node{.expectedGpus = gpus.size()};
  for (const auto& phases : gpus) node.gpus.push_back(gpuAfter(node.gpus.size(), phases));
  return node;
}

Change slowed(Slowdown kind, unsigned busy = 100) {
  return [=](GpuReading& reading) {
    reading.slowdowns = std::vector{kind};
    reading.busyPercent = busy;
  };
}

Change width(unsigned lanes, unsigned busy = 100) {
  return [=](GpuReading& reading) {
    reading.pcieWidth = lanes;
    reading.busyPercent = busy;
  };
}

Change generation(unsigned number, unsigned busy = 100) {
  return [=](GpuReading& reading) {
    reading.pcieGeneration = number;
    reading.snapshot->maxPcieGeneration = 5;
    reading.busyPercent = busy;
  };
}

Change links(unsigned up, bool toSwitch = false) {
  return [=](GpuReading& reading) {
    for (auto& [index, link] : reading.snapshot->nvlinks) link = {index < up, index < up && toSwitch};
  };
}

Change uncorrected(std::optional<uint64_t> count) {
  return [=](GpuReading& reading) { reading.snapshot->uncorrected = count; };
}

Change recovery(RecoveryAction action) {
  return [=](GpuReading& reading) { reading.snapshot->recovery = action; };
}

Change access(GpuAccess state) {
  return [=](GpuReading& reading) { reading = {.access = state}; };
}

Phases repeated(int times, const Phases& phases) {
  Phases all;
  for (int i = 0; i < times; ++i) all.insert(all.end(), phases.begin(), phases.end());
  return all;
}

const Phases kHealthy{{20}};

TEST(Health, GpusAreJudgedByTheirReadingsAndTheirSiblings) {
  struct Case {
    const char* name;
    std::vector<Phases> gpus;
    const char* findings;
  };
  const auto brake = slowed(Slowdown::PowerBrake);
  const auto cap = slowed(Slowdown::SoftwareThermal);
  const Phases switched{{2, links(4, true)}};
  const std::vector<Case> cases{
      {"healthy", {kHealthy, kHealthy}, ""},
      {"tells nothing", {{{20, access(GpuAccess::Answers)}}, kHealthy}, ""},
      {"lost, then other errors",
       {{{1, access(GpuAccess::Lost)}, {1, access(GpuAccess::Unreadable)}}},
       "gpu0 Fail GpuLost"},
      {"one failed reading", {{{1}, {1, access(GpuAccess::Unreadable)}, {1}}}, ""},
      {"the lost GPU leads",
       {{{1}, {1, links(3)}}, {{1, access(GpuAccess::Lost)}}},
       "gpu1 Fail GpuLost, gpu0 Fail NvlinkDown"},
      {"old ECC errors", {{{9, uncorrected(2)}}}, "gpu0 Warn EarlierEccErrors"},
      {"old ECC errors, told late",
       {{{1, uncorrected({})}, {1, uncorrected(2)}}},
       "gpu0 Warn EarlierEccErrors"},
      {"old ECC errors, cleared", {{{1, uncorrected(2)}, {1}}}, "gpu0 Warn EarlierEccErrors"},
      {"a new ECC error, cleared", {{{1}, {1, uncorrected(1)}, {1}}}, "gpu0 Fail UncorrectedEcc"},
      {"a failed remapping, told once",
       {{{1, [](GpuReading& r) { r.snapshot->remapFailed = true; }}, {1}}},
       "gpu0 Fail RowRemapFailed"},
      {"the SRAM threshold, told once",
       {{{1, [](GpuReading& r) { r.snapshot->sramThresholdExceeded = true; }}, {1}}},
       "gpu0 Fail SramThresholdExceeded"},
      {"a reset, asked for once", {{{1, recovery(RecoveryAction::Reset)}, {1}}}, "gpu0 Fail ResetRequired"},
      {"a drain that is over", {{{1, recovery(RecoveryAction::DrainPeers)}, {1}}}, ""},
      {"a moment's slowdown", {{{2, slowed(Slowdown::Hardware)}, {20}}}, ""},
      {"a short brake", {{{9, brake}, {20}}}, "gpu0 Warn PowerBrake"},
      {"a long brake", {{{10, brake}, {900}}}, "gpu0 Fail PowerBrake"},
      {"a brake at each pulse", {repeated(10, {{1, brake}, {9}})}, "gpu0 Fail PowerBrake"},
      {"rare brakes in a long run", {repeated(10, {{1, brake}, {10}})}, "gpu0 Warn PowerBrake"},
      {"capped for heat at times", {{{60, cap}, {61}}}, "gpu0 Warn ThermalSlowdown"},
      {"capped for heat in a short run", {{{59, cap}}}, "gpu0 Warn ThermalSlowdown"},
      {"capped for heat half the time", {{{60, cap}, {60}}}, "gpu0 Fail ThermalSlowdown"},
      {"capped for heat while idle", {{{99, slowed(Slowdown::SoftwareThermal, 0)}}}, ""},
      {"PCIe narrows when idle", {{{9, width(1, 0)}, {9}, {9, width(1, 0)}}, kHealthy}, ""},
      {"PCIe is slow to widen", {{{9, width(8)}, {9}}, kHealthy}, ""},
      {"PCIe dips", {{{9}, {4, width(8)}}, kHealthy}, ""},
      {"PCIe narrows under load", {{{9}, {5, width(8)}}}, "gpu0 Fail PcieDegraded"},
      {"PCIe narrow in an unknown slot", {{{5, width(8)}}, kHealthy, kHealthy}, "gpu0 Warn PcieNarrow"},
      {"PCIe at Gen1 when idle", {{{9, generation(1, 0)}}, {{9, generation(5)}}}, ""},
      {"PCIe at Gen1 beside siblings",
       {{{9, generation(1)}}, {{9, generation(5)}}},
       "gpu0 Fail PcieDegraded"},
      {"PCIe falls to Gen1", {{{9, generation(5)}, {9, generation(1)}}}, "gpu0 Fail PcieDegraded"},
      {"PCIe at Gen4 in an unknown slot",
       {{{9, generation(4)}}, {{9, generation(5)}}},
       "gpu0 Warn PcieNarrow"},
      {"unrepairable memory, told once",
       {{{1, [](GpuReading& r) { r.snapshot->unrepairableMemory = true; }}, {1}}},
       "gpu0 Fail MemoryFault"},
      {"PCIe narrow and idle", {{{9, width(8, 0)}}, kHealthy}, "gpu0 Warn PcieNarrow"},
      {"PCIe narrow on all",
       {{{9, width(8)}}, {{9, width(8)}}},
       "gpu0 Warn PcieNarrow, gpu1 Warn PcieNarrow"},
      {"PCIe width of 0", {{{9, width(0)}}, kHealthy}, ""},
      {"no bridges", {{{2, links(0)}}, {{2, links(0)}}}, ""},
      {"one card with no bridge", {{{2, links(0)}}, kHealthy, kHealthy}, ""},
      {"no link to the switches", {{{2, links(0)}}, switched, switched}, "gpu0 Fail NvlinkDown"},
      {"a link fewer than siblings", {{{2, links(3)}}, kHealthy, kHealthy}, "gpu0 Fail NvlinkDown"},
      {"a link more than siblings", {kHealthy, {{2, links(3)}}, {{2, links(3)}}}, ""},
      {"links come up late", {{{1, links(0)}, {1}}, kHealthy}, ""},
      {"one GPU loses a link to a switch",
       {{{1, links(4, true)}, {1, links(3, true)}}, switched},
       "gpu0 Fail NvlinkDown"},
      {"a link goes down", {{{1}, {1, links(3)}}}, "gpu0 Fail NvlinkDown"}};
  for (const auto& [name, gpus, findings] : cases) {
    EXPECT_EQ(findingsOf(judgeHealth(nodeOf(gpus)).findings), findings) << name;
  }
}

TEST(Health, AnNvlinkSwitchThatGoesDownNeitherPassesNorFailsANode) {
  const Phases cutOff{{1, links(4, true)}, {1, links(3, true)}};
  const auto document = withHealth({.verdict = Verdict::Passed}, judgeHealth(nodeOf({cutOff, cutOff})));
  EXPECT_EQ(document.verdict, Verdict::Inconclusive);
  EXPECT_EQ(findingsOf(document.findings), "gpu0 Warn NvlinkDown, gpu1 Warn NvlinkDown");
}

TEST(Health, ARealFaultComesBeforeADrillsEvenInTheSummary) {
  const ResultDocument drill{
      .verdict = Verdict::Failed,
      .reason = "DataCorruption",
      .parameters = {{"inject", "nan"}},
      .findings = std::vector(3, Finding{"gpu0", "DataCorruption", std::string(900, 'x')})};
  const auto merged = withHealth(drill, judgeHealth(nodeOf({{{1}, {1, uncorrected(1)}}})));
  const auto summary = parseDocument(formatSummary(merged));
  EXPECT_EQ(summary.reason, "UncorrectedEcc");
  EXPECT_EQ(summary.findings.at(0).reason, "UncorrectedEcc");
  EXPECT_EQ(withHealth(drill, judgeHealth(nodeOf({kHealthy}))).reason, "DataCorruption");
}

TEST(Health, OnlyThePassiveCardsThatDcgmExcusesMayStayAtTheirThermalCap) {
  const auto findings = [](unsigned id, Slowdown kind) {
    auto node = nodeOf({{{600, slowed(kind)}}});
    node.gpus[0].snapshot.deviceId = id;
    return findingsOf(judgeHealth(node).findings);
  };
  for (const unsigned id : {0x1eb8, 0x1e78, 0x1e30, 0x1df6})
    EXPECT_EQ(findings(id, Slowdown::SoftwareThermal), "gpu0 Warn ThermalSlowdown") << id;
  EXPECT_EQ(findings(0x1df6, Slowdown::HardwareThermal), "gpu0 Fail ThermalSlowdown");
  EXPECT_EQ(findings(0x2330, Slowdown::SoftwareThermal), "gpu0 Fail ThermalSlowdown");
}

TEST(Health, AnH800HasFewerLinksToItsSwitchesByDesign) {
  auto node = nodeOf({{{2, links(2, true)}}});
  EXPECT_EQ(findingsOf(judgeHealth(node).findings), "gpu0 Warn NvlinkDown");
  node.gpus[0].identity.model = "NVIDIA H800";
  EXPECT_EQ(findingsOf(judgeHealth(node).findings), "");
}

TEST(Health, AnotherModelIsNoSibling) {
  auto node = nodeOf({{{2, links(2)}}, kHealthy, kHealthy});
  node.gpus[0].identity.model = "A40";
  EXPECT_EQ(findingsOf(judgeHealth(node).findings), "");
}

TEST(Health, OnlyXidsOfTheHardwareFailANode) {
  std::map<std::string, std::vector<uint64_t>> failing;
  for (uint64_t code = 0; code < 1000; ++code) {
    auto node = nodeOf({{{1}}});
    node.gpus[0].xids[code] = 1000;
    const auto findings = judgeHealth(node).findings;
    ASSERT_EQ(findings.size(), classOfXid(code) == XidClass::Consequence ? 0 : 1) << code;
    if (!findings.empty() && findings[0].severity == Severity::Fail)
      failing[findings[0].reason].push_back(code);
  }
  const decltype(failing) expected{
      {"GpuLost", {79}},
      {"PowerCable", {54}},
      {"NvlinkFault", {74}},
      {"MemoryFault", {48, 64, 95, 140}},
      {"GpuFault", {46, 62, 110, 119, 120, 136, 143, 155, 156, 158, 167, 169, 173}}};
  EXPECT_EQ(failing, expected);
}

PortReading port(PortState state, uint64_t downed = 0, uint64_t symbolErrors = 0, double gigabits = 400) {
  return {.identity = {.name = "p"},
          .state = state,
          .gigabits = gigabits,
          .counters = {{kLinkDowned, {downed}}, {"symbol_error", {symbolErrors}}}};
}

TEST(Health, PortsAreJudgedByWhatChanges) {
  using enum PortState;
  struct Case {
    const char* name;
    std::vector<PortReading> readings;
    const char* findings;
    /// Why a test that passed is Inconclusive.
    const char* doubt = "";
  };
  auto virtualFunction = port(Active);
  virtualFunction.virtualFunction = true;
  const std::vector<Case> cases{
      {"no cable", {port(Down), port(Down)}, ""},
      {"plugged in", {port(Down, 0, 0, 10), port(Active)}, ""},
      {"old errors", {port(Active, 9, 99), port(Active, 9, 99)}, ""},
      {"counters cleared", {port(Active, 9, 99), port(Active)}, ""},
      {"unreadable", {port(Active), port(Unknown)}, ""},
      {"errors after clearing", {port(Active, 0, 99), port(Active, 0, 3)}, "p Warn PortErrors"},
      {"goes down", {port(Active), port(Down, 1, 0, 10)}, "p Warn PortDown", "PortDown"},
      {"a virtual function goes down", {virtualFunction, port(Down)}, "p Warn PortDown"},
      {"drops once", {port(Active), port(Down, 1), port(Active, 1)}, "p Warn PortFlapped"},
      {"flaps between readings", {port(Active, 4), port(Active, 7)}, "p Warn PortFlapped", "PortFlapped"},
      {"comes back slower",
       {port(Active), port(Active, 1, 0, 100)},
       "p Warn PortFlapped, p Warn PortSlow",
       "PortSlow"},
      {"slower with no drop", {port(Active), port(Active, 0, 0, 200)}, "p Warn PortSlow"},
      {"no subnet manager", {port(Waiting)}, "p Warn PortInactive"}};
  for (const auto& [name, readings, findings, doubt] : cases) {
    NodeHistory node;
    for (const auto& reading : readings) node.add({reading});
    const auto document = withHealth({.verdict = Verdict::Passed}, judgeHealth(node));
    EXPECT_EQ(findingsOf(document.findings), findings) << name;
    EXPECT_EQ(document.reason, doubt) << name;
    EXPECT_EQ(document.verdict, document.reason.empty() ? Verdict::Passed : Verdict::Inconclusive) << name;
  }
}

TEST(Health, APortSlowerThanItsTwinIsAWarningAndOneThatIsGoneIsDown) {
  auto slow = port(PortState::Active, 0, 0, 100);
  slow.identity.name = "q";
  NodeHistory node;
  node.add({port(PortState::Active), slow});
  node.add({slow});
  EXPECT_EQ(findingsOf(judgeHealth(node).findings), "p Warn PortDown, q Warn PortSlow");
  EXPECT_EQ(withHealth({.verdict = Verdict::Passed}, judgeHealth(node)).verdict, Verdict::Inconclusive);
}

TEST(Health, TheWatchOverrulesATestOnlyUpwards) {
  const auto faulty = nodeOf({{{1}, {1, uncorrected(1)}}});
  const auto unreadable = nodeOf({{{1}, {1, access(GpuAccess::Unreadable)}}});
  const NodeHistory noNvml{.expectedGpus = 1, .nvmlError = "no driver"};
  const NodeHistory hung{.nvmlHung = true};
  const ResultDocument passed{.verdict = Verdict::Passed};
  const ResultDocument crashed{.verdict = Verdict::Inconclusive, .reason = "ToolFailed"};
  const ResultDocument corrupt{.verdict = Verdict::Failed, .reason = "DataCorruption"};
  const ResultDocument passedOnOne{.verdict = Verdict::Passed,
                                   .devices = {{.name = "gpu0", .uuid = "GPU-0"}}};
  const std::vector<std::tuple<ResultDocument, NodeHistory, std::string>> cases{
      {passed, faulty, "Failed UncorrectedEcc"},
      {crashed, faulty, "Failed UncorrectedEcc"},
      {corrupt, faulty, "Failed DataCorruption"},
      {passed, unreadable, "Inconclusive GpusMissing"},
      {crashed, unreadable, "Inconclusive ToolFailed"},
      {passed, hung, "Inconclusive NvmlHung"},
      {corrupt, hung, "Failed DataCorruption"},
      {passedOnOne, noNvml, "Passed "},
      {crashed, noNvml, "Inconclusive ToolFailed"},
      {passedOnOne, nodeOf({kHealthy, kHealthy}), "Inconclusive GpusMissing"}};
  for (const auto& [test, node, expected] : cases) {
    const auto merged = withHealth(test, judgeHealth(node));
    EXPECT_EQ(std::string{nameOf(merged.verdict)} + " " + merged.reason, expected);
  }
  EXPECT_EQ(findingsOf(withHealth(passedOnOne, judgeHealth(noNvml)).findings), " Warn NvmlUnavailable");
}

TEST(Health, DevicesAreMergedUnderTheTestsNames) {
  // CUDA sees the second and third GPU, and of the third only a slice.
  const ResultDocument test{
      .verdict = Verdict::Failed,
      .reason = "DataCorruption",
      .findings = {{"gpu1", "SlowDevice", "slow", Severity::Warn}, {"gpu0", "DataCorruption", "wrong"}},
      .devices = {
          {.name = "gpu0", .model = "H100, 132 SMs", .uuid = "GPU-1", .measurements = {{"gflops", 5}}},
          {.name = "gpu1", .uuid = "MIG-7", .pciAddress = "0000:02:00.0"}}};
  const Phases faulty{{1}, {1, uncorrected(1)}};
  const auto merged = withHealth(test, judgeHealth(nodeOf({faulty, faulty, kHealthy})));
  EXPECT_EQ(
      findingsOf(merged.findings),
      "gpu0 Fail DataCorruption, gpu2 Fail UncorrectedEcc, gpu0 Fail UncorrectedEcc, gpu1 Warn SlowDevice");
  EXPECT_EQ(merged.findings[0].message, "wrong (serial S1)");
  EXPECT_EQ(merged.findings[0].details.at("serial"), "S1");
  ASSERT_EQ(merged.devices.size(), 3);
  EXPECT_EQ(merged.devices[0].measurements.at("gflops"), 5);
  EXPECT_EQ(merged.devices[0].measurements.at("maxPowerWatts"), 690);
  EXPECT_EQ(merged.devices[0].model, merged.devices[2].model);
  EXPECT_EQ(merged.devices[0].pciAddress, "0000:01:00.0");
  EXPECT_EQ(merged.devices[1].serial, "S2");
  EXPECT_EQ(merged.devices[2].name, "gpu2");
  EXPECT_EQ(merged.devices[2].uuid, "GPU-0");
}

}  // namespace
}  // namespace burnin::worker
