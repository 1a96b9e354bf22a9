#include "core/campaign/model/gpu_stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/platforms.hpp"

namespace burnin {

bool tolerates(std::span<const Toleration> tolerations, const Taint& taint) {
  const auto key = taint.storedKey();
  return std::ranges::any_of(tolerations, [&](const Toleration& each) {
    return (each.key.empty() || each.key == key) && (each.effect.empty() || each.effect == taint.effect) &&
           (!each.value || *each.value == taint.value);
  });
}

std::vector<std::string> intolerantOf(const ByName<DaemonSet>& stack, const Taint& taint) {
  std::vector<std::string> names;
  for (const auto& [key, set] : stack) {
    if (!tolerates(set.tolerations, taint)) names.push_back(set.meta.name);
  }
  return names;
}

std::optional<Cause> whyStackIsBlocked(const ByName<DaemonSet>& stack, const Node& node,
                                       std::string_view gateTaint) {
  for (const auto& taint : node.taints) {
    if (!taint.key.starts_with("gpuburnin.io/") && taint.key != gateTaint) continue;
    auto names = intolerantOf(stack, taint);
    std::erase_if(names, [](const std::string& name) {
      const auto* neighbour = neighbourNamed(name);
      return neighbour != nullptr && !neighbour->bringsGpus;
    });
    if (names.empty()) continue;
    return {
        {reasons::kGpuStackBlocked,
         fmt::format("the node offers no GPUs, and its taint {} keeps away the pods of DaemonSet {}; add a "
                     "toleration there",
                     taint.storedKey(), fmt::join(names, ", "))}};
  }
  return std::nullopt;
}

}  // namespace burnin
