#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

constexpr uint64_t kManyCorrected = 100;
// Far beyond what a few weak cells give, within one test and in a GPU's life.
constexpr uint64_t kStormInATest = 1'000'000;
constexpr uint64_t kStormInALife = 1'000'000'000;
constexpr uint64_t kTimesSiblings = 1000;
// DCGM's limit. The GPU's table has room for 64.
constexpr uint64_t kMostRetiredPages = 63;

uint64_t allCorrected(const GpuHistory& gpu) {
  return std::max(gpu.corrected.atStart(), gpu.lifetimeCorrected.atStart()) + gpu.newCorrected();
}

void judgeCorrected(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  const auto during = fmt::format("corrected ECC errors during the test: {}", gpu.newCorrected());
  if (gpu.newCorrected() < kStormInATest && allCorrected(gpu) < kStormInALife) {
    if (gpu.newCorrected() >= kManyCorrected) findings.warn(reasons::kCorrectedEcc, during);
    return;
  }
  const auto storm = fmt::format("{}, and {} in all", during, allCorrected(gpu));
  const auto hasFew = [&](const GpuHistory& other) {
    return (other.corrected.known() || other.lifetimeCorrected.known()) &&
           allCorrected(other) < allCorrected(gpu) / kTimesSiblings;
  };
  if (mostSiblings(gpu, node, hasFew)) {
    findings.fail(reasons::kCorrectedEccStorm, storm + ", while its siblings have next to none");
  } else {
    findings.doubt(reasons::kCorrectedEccStorm,
                   storm + ", and no siblings show that the counter can be trusted");
  }
}

void judgeRepairs(const GpuSnapshot& gpu, DeviceFindings& findings) {
  if (gpu.remapFailed) findings.fail(reasons::kRowRemapFailed, "a faulty memory row could not be replaced");
  if (gpu.unrepairableMemory)
    findings.fail(reasons::kMemoryFault, "the driver says that its memory cannot be repaired");
  if (gpu.retiredPages >= kMostRetiredPages)
    findings.fail(reasons::kRetiredPages,
                  fmt::format("{} pages of its memory are retired", gpu.retiredPages));
  if (gpu.sramThresholdExceeded)
    findings.fail(reasons::kSramThresholdExceeded, "uncorrected SRAM errors have passed NVIDIA's threshold");
  if (gpu.remapPending)
    findings.warn(reasons::kRowRemapPending, "a memory row or page is replaced at the next reset");
}

}  // namespace

void judgeMemory(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  if (gpu.newUncorrected() > 0) {
    findings.fail(reasons::kUncorrectedEcc,
                  fmt::format("uncorrected ECC errors during the test: {}", gpu.newUncorrected()));
  }
  judgeRepairs(gpu.snapshot, findings);
  if (gpu.uncorrected.atStart() > 0 || gpu.lifetimeUncorrected.atStart() > 0) {
    findings.warn(reasons::kEarlierEccErrors,
                  fmt::format("uncorrected ECC errors before the test: {} since the driver loaded, {} in all",
                              gpu.uncorrected.atStart(),
                              std::max(gpu.uncorrected.atStart(), gpu.lifetimeUncorrected.atStart())));
  }
  judgeCorrected(gpu, node, findings);
  if (gpu.snapshot.eccEnabled == false)
    findings.warn(reasons::kEccDisabled, "ECC is off, so memory errors go unseen");
}

}  // namespace burnin::worker
