#include "core/campaign/model/gpu_stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin {
namespace {

constexpr std::array<std::string_view, 7> kStack{"nvidia-device-plugin",         "nvidia-gpu-device-plugin",
                                                 "nvidia-driver-daemonset",      "nvidia-container-toolkit",
                                                 "nvidia-operator-validator",    "amdgpu-device-plugin",
                                                 "node-feature-discovery-worker"};

// The variants for MPS run only on nodes that ask for it.
constexpr std::string_view kOptional = "mps-control-daemon";

bool tolerates(const DaemonSet::Toleration& toleration, const Taint& taint) {
  return (toleration.key.empty() || toleration.key == taint.key) &&
         (toleration.effect.empty() || toleration.effect == taint.effect) &&
         (!toleration.value || *toleration.value == taint.value);
}

}  // namespace

bool isOfGpuStack(std::string_view name) {
  return !name.ends_with(kOptional) && std::ranges::any_of(kStack, [&](std::string_view part) {
    return name.find(part) != std::string_view::npos;
  });
}

std::vector<std::string> intolerantOf(const ByName<DaemonSet>& stack, const Taint& taint) {
  std::vector<std::string> names;
  for (const auto& [key, set] : stack) {
    const auto lets = [&](const auto& toleration) { return tolerates(toleration, taint); };
    if (std::ranges::none_of(set.tolerations, lets)) names.push_back(set.meta.name);
  }
  return names;
}

std::optional<Cause> whyStackIsBlocked(const ByName<DaemonSet>& stack, const Node& node,
                                       std::string_view gateTaint) {
  for (const auto& taint : node.taints) {
    if (!taint.key.starts_with("gpuburnin.io/") && taint.key != gateTaint) continue;
    const auto names = intolerantOf(stack, taint);
    if (names.empty()) continue;
    return {
        {reasons::kGpuStackBlocked,
         fmt::format("the node offers no GPUs, and its taint {} keeps away the pods of DaemonSet {}; add a "
                     "toleration there",
                     taint.key, fmt::join(names, ", "))}};
  }
  return std::nullopt;
}

}  // namespace burnin
