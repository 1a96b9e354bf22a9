#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

constexpr int kSmallestBoard = 4;

bool lacksItsSiblingsLinks(const GpuHistory& gpu, const NodeHistory& node) {
  if (gpu.nvlinks.empty()) return false;
  const auto up = gpu.nvlinksUp();
  // On a board with switches, all have the same. Direct links differ rightly on a card with no bridge, and in
  // a virtual machine that has only some GPUs of a mesh.
  const bool directLinksCount = up > 0 && !gpu.snapshot.inVirtualMachine;
  return mostSiblings(gpu, node, [&](const GpuHistory& other) {
    return other.nvlinksUp() > up && (directLinksCount || other.hasSwitchedLinks());
  });
}

/// A link tells where it leads only while it is up. A whole board of SXM modules on bare metal is always
/// linked.
bool shouldReachOthers(const GpuHistory& gpu, const NodeHistory& node) {
  const auto isSibling = [&](const GpuHistory& other) { return other.identity.model == gpu.identity.model; };
  return std::ranges::any_of(
             node.gpus,
             [&](const GpuHistory& other) { return isSibling(other) && other.hasSwitchedLinks(); }) ||
         (gpu.nvlinksUp() == 0 && !gpu.snapshot.inVirtualMachine &&
          gpu.identity.model.find("SXM") != std::string::npos &&
          std::ranges::count_if(node.gpus, isSibling) >= kSmallestBoard);
}

/// Boards with switches wire every link, but the A800 and H800 are sold with some turned off.
bool lacksLinksOfItsBoard(const GpuHistory& gpu, const NodeHistory& node) {
  const bool hasFewerByDesign = gpu.identity.model.find("800") != std::string::npos && gpu.nvlinksUp() > 0;
  return gpu.nvlinksUp() < gpu.nvlinks.size() && !hasFewerByDesign && shouldReachOthers(gpu, node);
}

/// The switch is then the suspect, and it may serve a whole rack.
bool allLostALinkToASwitch(const NodeHistory& node) {
  return std::ranges::all_of(node.gpus, [](const GpuHistory& gpu) {
    return std::ranges::any_of(gpu.nvlinks,
                               [](const auto& link) { return link.second.toSwitch && !link.second.up; });
  });
}

void judgeLinks(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  std::string dropped;
  uint64_t recoveries = 0;
  uint64_t errors = 0;
  for (const auto& [index, link] : gpu.nvlinks) {
    if (link.wasUp && !link.up) dropped += fmt::format("{}{}", dropped.empty() ? "" : ", ", index);
    recoveries += link.recoveries.total();
    errors += link.errors.total();
  }
  if (!dropped.empty() && allLostALinkToASwitch(node)) {
    findings.doubt(reasons::kNvlinkDown, "NVLinks that went down, as some did on every GPU: " + dropped);
  } else if (!dropped.empty()) {
    findings.fail(reasons::kNvlinkDown, "NVLinks that went down during the test: " + dropped);
  } else if (lacksItsSiblingsLinks(gpu, node)) {
    findings.fail(reasons::kNvlinkDown, fmt::format("{} of {} NVLinks are up, fewer than its siblings have",
                                                    gpu.nvlinksUp(), gpu.nvlinks.size()));
  } else if (lacksLinksOfItsBoard(gpu, node)) {
    findings.doubt(reasons::kNvlinkDown,
                   fmt::format("{} of {} NVLinks are up, and most siblings have no more", gpu.nvlinksUp(),
                               gpu.nvlinks.size()));
  }
  if (recoveries > 0 || errors > 0) {
    findings.warn(reasons::kNvlinkErrors,
                  fmt::format("NVLink errors during the test: {}; recoveries: {}", errors, recoveries));
  }
}

/// Fabric Manager is a service, and the switches may serve a whole rack, so none of this fails the node.
void judgeFabric(const Fabric& fabric, DeviceFindings& findings) {
  if (fabric.state != Fabric::State::Joined) {
    const auto* how = fabric.state == Fabric::State::Joining ? "has not ended" : "has failed";
    if (fabric.state == Fabric::State::NotStarted) how = "has not started";
    findings.doubt(reasons::kFabricNotReady,
                   fmt::format("its registration with the NVLink fabric {}; check Fabric Manager", how));
  }
  if (fabric.degraded) findings.doubt(reasons::kFabricDegraded, "the NVLink fabric's bandwidth is degraded");
  if (fabric.badRoutes) findings.doubt(reasons::kFabricDegraded, "the NVLink fabric has unhealthy routes");
  if (fabric.misconfigured)
    findings.doubt(reasons::kFabricDegraded, "the NVLink fabric is wrongly configured");
  if (fabric.recovering) findings.warn(reasons::kFabricDegraded, "the NVLink fabric is recovering");
}

}  // namespace

void judgeNvlink(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  // MIG turns the links off.
  if (gpu.snapshot.migEnabled) return;
  judgeLinks(gpu, node, findings);
  if (gpu.snapshot.fabric) judgeFabric(*gpu.snapshot.fabric, findings);
}

}  // namespace burnin::worker
