// The CUDA back end's own source, on stand-in GPUs.

#include <gmock/gmock.h>

#include "tests/fixtures/cuda/stand_in.hpp"
#include "tests/fixtures/small_device.hpp"
#include "workload-images/worker/sdc/backend.hpp"
#include "workload-images/worker/sdc/faults.hpp"
#include "workload-images/worker/sdc/sdc.hpp"

namespace burnin::sdc {

extern "C" OpenDevices burninOpenDevices;

namespace {

using stand_in::Gpu;
using testing::HasSubstr;

ResultDocument runOn(const std::vector<Gpu>& gpus, Options options = {}) {
  stand_in::install(gpus);
  Backend backend;
  burninOpenDevices(backend.devices, 0);
  // Neither side fills its last warp or block.
  for (auto& gpu : backend.devices) gpu = std::make_unique<SmallDevice>(std::move(gpu), Shape{12, 48, 48});
  options.backend = "cuda";
  options.duration = Duration{1};
  options.memoryPercent = options.memoryPercent.value_or(5);
  return runSdc(options, std::move(backend), Stop{});
}

TEST(Cuda, RunsEveryKernelOnHealthyGpus) {
  const auto document = runOn({{}, {}, {}});
  ASSERT_EQ(document.verdict, Verdict::Passed) << document.message;
  EXPECT_THAT(document.message, HasSubstr("kernels on each: " + std::to_string(kernelNames().size())));
  const auto& gpu = document.devices.at(1);
  EXPECT_EQ(gpu.name, "gpu1");
  EXPECT_EQ(gpu.uuid, "GPU-a1a1a1a1-a1a1-a1a1-a1a1-a1a1a1a1a1a1");
  EXPECT_EQ(gpu.pciAddress, "0000:1c:00.0");
  for (const auto* name : {"gflopsAgreeFp8", "gopsKnownInt8", "gopsSharedMemory", "bandwidthFromPeer"}) {
    EXPECT_GT(gpu.measurements.at(name), 0) << name;
  }
  EXPECT_EQ(parseDocument(formatDocument(document)), document);
}

TEST(Cuda, TestsNineTenthsOfFreeMemoryByDefault) {
  stand_in::install({{}});
  Backend backend;
  burninOpenDevices(backend.devices, 0);
  backend.devices[0] = std::make_unique<SmallDevice>(std::move(backend.devices[0]), Shape{});
  const auto document = runSdc({.duration = Duration{1}, .kernels = {"memory"}}, std::move(backend), Stop{});
  EXPECT_GE(document.devices.at(0).measurements.at("memoryTestedPercent"), 90);
}

TEST(Cuda, LeavesOutThePrecisionsThatAGpuOrItsLibraryLacks) {
  const auto document = runOn({{.capability = 70}, {.capability = 80}, {.capability = 103}},
                              {.kernels = {"known-fp16", "known-tf32", "known-fp8", "known-int8"}});
  EXPECT_EQ(document.verdict, Verdict::Passed);
  const auto measured = [&](size_t gpu) {
    std::string names;
    for (const auto& [name, value] : document.devices.at(gpu).measurements) names += name + ' ';
    return names;
  };
  EXPECT_EQ(measured(0), "gflopsKnownFp16 ");
  EXPECT_EQ(measured(1), "gflopsKnownFp16 gflopsKnownTf32 gopsKnownInt8 ");
  EXPECT_EQ(measured(2), "gflopsKnownFp16 gflopsKnownFp8 gflopsKnownTf32 ");
  ASSERT_EQ(document.findings.size(), 1);
  EXPECT_EQ(document.findings[0].device, "gpu2");
  EXPECT_EQ(document.findings[0].message, "its library offers no algorithm for known-int8");
}

TEST(Cuda, SizesItsWorkToTheGpuAndOffersTheBenchmarkOtherShapes) {
  stand_in::install({{.capability = 90}, {.capability = 89}});
  Devices gpus;
  burninOpenDevices(gpus, 0);
  EXPECT_EQ(gpus[0]->info().scale.fp64Divisor, 1);
  EXPECT_EQ(gpus[1]->info().scale.fp64Divisor, 16);
  gpus[0]->attach();
  const auto own = gpus[0]->shapeFor(Precision::Fp16);
  const auto others = gpus[0]->otherShapesFor(Precision::Fp16);
  ASSERT_GE(others.size(), 4);
  EXPECT_EQ(others.front().depth, own.depth);
  EXPECT_EQ(others.front().algorithm, own.algorithm);
}

TEST(Cuda, CatchesEveryCorruptingFaultOnALoneGpu) {
  uint64_t seed = 0;
  for (const auto& fault : faultNames()) {
    if (!corrupts(fault)) continue;
    const auto document =
        runOn({{}}, {.seed = ++seed,
                     .kernels = {"known-fp8", "known-int8", "agree-bf16", "integer", "memory"},
                     .fault = fault});
    ASSERT_EQ(document.reason, "DataCorruption") << fault << ": " << document.message;
    EXPECT_EQ(document.findings.at(0).details.at("uuid"), document.devices.at(0).uuid);
  }
}

TEST(Cuda, NamesTheSmWithABadShuffle) {
  const auto document = runOn({{}, {.unitWithBadShuffle = 2}}, {.kernels = {"shuffle"}});
  ASSERT_EQ(document.verdict, Verdict::Failed);
  EXPECT_THAT(document.message, HasSubstr("gpu1: shuffle, seed 0: SM 2, item 2, lane 5, parity is wrong"));
  EXPECT_THAT(document.message, HasSubstr("flipped bits 0x40; wrong SMs: 1 of 4"));
}

TEST(Cuda, NamesBothEndsOfABadLink) {
  const auto document = runOn({{}, {.badLink = true}}, {.kernels = {"copy-peer"}});
  ASSERT_EQ(document.verdict, Verdict::Failed);
  EXPECT_THAT(document.message,
              testing::ContainsRegex("gpu0-gpu1: copy-peer.* from gpu0 to gpu1 and back.* bits 0x2;"));
}

TEST(Cuda, NamesTheGpuThatAllBadCopiesShareAndNotThoseThatSentThem) {
  const auto document = runOn({{}, {}, {.badLink = true}, {}}, {.kernels = {"copy-peer"}});
  ASSERT_EQ(document.verdict, Verdict::Failed);
  for (const auto& finding : document.findings) {
    EXPECT_EQ(finding.device, "gpu2");
    EXPECT_EQ(finding.details.at("uuid"), document.devices.at(2).uuid);
  }
}

TEST(Cuda, CopiesThatAreDroppedBetweenGroupsNameTheSettingAndNoGpu) {
  const Gpu far{.peerGroup = 1};
  for (const auto& gpus :
       std::vector<std::vector<Gpu>>{{{}, {}, {}, {}, far, far, far, far}, {{}, {}, {}, far}, {{}, far}}) {
    const auto document = runOn(gpus, {.kernels = {"copy-peer"}});
    EXPECT_EQ(document.verdict, Verdict::Inconclusive) << gpus.size();
    EXPECT_EQ(document.reason, "PeerCopiesBlocked");
    EXPECT_THAT(document.message, HasSubstr("IOMMU or PCIe ACS"));
    EXPECT_FALSE(document.parameters.contains("unwitnessed"));
  }
}

TEST(Cuda, AKernelWhoseFirstLaunchIsRefusedIsSkippedWithAWarning) {
  const auto document = runOn({{.refusesFp8 = true}}, {.kernels = {"known-fp8", "known-fp16"}});
  EXPECT_EQ(document.verdict, Verdict::Passed) << document.message;
  EXPECT_TRUE(document.devices.at(0).measurements.contains("gflopsKnownFp16"));
  ASSERT_EQ(document.findings.size(), 1);
  EXPECT_EQ(document.findings[0].reason, "KernelsSkipped");
  EXPECT_THAT(document.findings[0].message, HasSubstr("known-fp8 would not start"));

  EXPECT_EQ(runOn({{}, {.refusesFp8 = true}, {}}, {.kernels = {"agree-fp8", "agree-fp16"}}).verdict,
            Verdict::Passed);
  EXPECT_EQ(runOn({{.refusesFp8 = true}}, {.kernels = {"known-fp8"}}).reason, "NoWork");
  EXPECT_EQ(runOn({{.refusesFp8 = true}}, {.kernels = {"known-fp8", "memory"}}).reason, "NoWork");
}

TEST(Cuda, Int8BlamesNoGpuUnderALibraryThatPredatesItsFix) {
  const Gpu wrong{.wrongInt8 = true};
  const auto under = [](size_t version, const std::vector<Gpu>& gpus,
                        std::vector<std::string> kernels = {"known-int8", "known-fp16"}) {
    const auto usual = std::exchange(stand_in::libraryVersion, version);
    auto document = runOn(gpus, {.kernels = std::move(kernels)});
    stand_in::libraryVersion = usual;
    return document;
  };
  const auto allWrong = under(120901, {wrong, wrong});
  EXPECT_EQ(allWrong.verdict, Verdict::Passed);
  EXPECT_EQ(allWrong.findings.at(0).reason, "KernelsSkipped");
  EXPECT_THAT(allWrong.parameters.at("setAside"), ::testing::AnyOf("gpu0", "gpu1"));
  EXPECT_EQ(under(130002, {wrong}).parameters.at("unwitnessedIteration"), "0");
  EXPECT_THAT(allWrong.findings.at(0).message, HasSubstr("13.0 Update 1"));
  EXPECT_EQ(under(120901, {wrong, wrong}, {"known-int8"}).verdict, Verdict::Inconclusive);

  const auto oneWrong = under(130000, {wrong, {}, {}});
  EXPECT_EQ(oneWrong.reason, "BackendUnreliable");
  EXPECT_FALSE(oneWrong.parameters.contains("unwitnessed"));
  EXPECT_EQ(under(130002, {wrong, {}, {}}).reason, "DataCorruption");
}

TEST(Cuda, WarnsOfSmsThatGotNoWork) {
  const auto document = runOn({{.usableUnits = 3}}, {.kernels = {"integer"}});
  EXPECT_EQ(document.verdict, Verdict::Passed);
  EXPECT_EQ(document.findings.at(0).message, "a kernel reached only 3 of 4 SMs");
}

TEST(Cuda, AnErrorOfCudasBlamesNobody) {
  const auto lost = runOn({{.lostAfter = 3}});
  EXPECT_EQ(lost.verdict, Verdict::Inconclusive);
  EXPECT_EQ(lost.reason, "BackendError");
  EXPECT_THAT(lost.message, testing::ContainsRegex("gpu0: known-fp64.*cudaErrorLaunchFailure"));

  EXPECT_THAT(runOn({{}, {.memoryBytes = 1000}}).message, HasSubstr("gpu1: allocating 32 MiB"));
}

}  // namespace
}  // namespace burnin::sdc
