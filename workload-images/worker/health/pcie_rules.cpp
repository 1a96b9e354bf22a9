#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

constexpr double kReplaysPerMinute = 8;
/// A riser may halve a slot by design.
constexpr unsigned kFewLanes = 4;

/// Whether its place is known to allow more than `value`. On a board with NVSwitches, all places are alike.
bool slotAllowsMore(const GpuHistory& gpu, std::optional<unsigned> ofSlot, unsigned value) {
  return ofSlot ? *ofSlot > value : gpu.hasSwitchedLinks();
}

void judgePcieWidth(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  const auto& pcie = gpu.pcieWidth;
  if (!pcie.bestSeen) return;
  const auto width = pcie.settled.value_or(*pcie.bestSeen);
  const auto slot = node.slotOf(gpu).width;
  const auto possible = std::min(gpu.snapshot.maxPcieWidth.value_or(0), slot.value_or(UINT32_MAX));
  const bool siblingsWider =
      mostSiblings(gpu, node, [&](const GpuHistory& other) { return other.pcieWidth.bestSeen > width; });
  if (pcie.settled < pcie.bestSettled) {
    findings.fail(reasons::kPcieDegraded,
                  fmt::format("the PCIe link fell from x{} to x{} under load", *pcie.bestSettled, width));
  } else if (pcie.settled && width < possible && siblingsWider && slotAllowsMore(gpu, slot, width)) {
    findings.fail(
        reasons::kPcieDegraded,
        fmt::format("the PCIe link is x{} of x{} under load, unlike its siblings'", width, possible));
  } else if (pcie.settled && width <= kFewLanes && width < possible && slotAllowsMore(gpu, slot, width)) {
    findings.doubt(reasons::kPcieDegraded,
                   fmt::format("the PCIe link is x{} of x{} under load, and most siblings' are no wider",
                               width, possible));
  } else if (width < possible) {
    findings.warn(reasons::kPcieNarrow,
                  fmt::format("the PCIe link is x{} of x{}, which may be {}", width, possible,
                              pcie.settled ? "the slot's design" : "because it is idle"));
  } else if (siblingsWider) {
    findings.warn(reasons::kPcieNarrow,
                  fmt::format("the PCIe slot offers x{}, less than its siblings'", width));
  }
}

void judgePcieGeneration(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  const auto& pcie = gpu.pcieGeneration;
  const auto slot = node.slotOf(gpu).generation;
  const auto possible = std::min(gpu.snapshot.maxPcieGeneration.value_or(0), slot.value_or(UINT32_MAX));
  if (!pcie.settled || *pcie.settled >= possible) return;
  const auto generation = *pcie.settled;
  const auto message = fmt::format("the PCIe link is at Gen{} of Gen{} under load", generation, possible);
  const bool siblingsFaster = mostSiblings(
      gpu, node, [&](const GpuHistory& other) { return other.pcieGeneration.bestSeen > generation; });
  // No slot for a GPU is built for Gen1, which is where a link ends up when its training fails.
  const bool lowest = generation == 1;
  if (siblingsFaster && (lowest || slotAllowsMore(gpu, slot, generation))) {
    findings.fail(reasons::kPcieDegraded, message + ", unlike its siblings'");
  } else if (lowest && pcie.bestSettled > generation) {
    findings.fail(reasons::kPcieDegraded, fmt::format("{}, and was at Gen{}", message, *pcie.bestSettled));
  } else if (lowest) {
    findings.doubt(reasons::kPcieDegraded, message + ", which the BIOS or a hypervisor may have set");
  } else {
    findings.warn(reasons::kPcieNarrow, message + ", which may be the slot's design");
  }
}

void judgePcieReplays(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  const auto replays = gpu.pcieReplays.total();
  if (static_cast<double>(replays) > kReplaysPerMinute * std::max(1.0, node.seconds / 60)) {
    findings.warn(reasons::kPcieReplays,
                  fmt::format("{} PCIe replays in {:.0f} seconds", replays, node.seconds));
  }
}

}  // namespace

void judgePcie(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  judgePcieWidth(gpu, node, findings);
  judgePcieGeneration(gpu, node, findings);
  judgePcieReplays(gpu, node, findings);
}

}  // namespace burnin::worker
