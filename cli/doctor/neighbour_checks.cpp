#include <fmt/core.h>

#include <algorithm>

#include "cli/doctor/checkup.hpp"
#include "cli/output/words.hpp"
#include "core/api/names.hpp"
#include "core/campaign/model/gpu_stack.hpp"
#include "core/campaign/model/platforms.hpp"
#include "core/formats/lines.hpp"
#include "kube/decode.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

constexpr std::array kOurTaints{names::kTestingTaint, names::kPendingTaint, names::kFailedTaint};

/// Absent where no Deployment shows them, as when a cloud runs it.
std::optional<std::string> autoscalerArguments(Cluster& cluster) {
  std::optional<std::string> arguments;
  cluster.list("/apis/apps/v1/deployments", "the deployments", [&](const kube::Element& object) {
    object["spec"]["template"]["spec"]["containers"].forEachItem([&](const kube::Element& container) {
      if (hasText(container["image"].view(), "/cluster-autoscaler:"))
        arguments = container["command"].json() + container["args"].json();
    });
  });
  return arguments;
}

}  // namespace

Diagnoses checkGpuOperator(Checkup& checkup) {
  ByName<DaemonSet> stack;
  checkup.cluster.list(kube::paths::kAllDaemonSets, "the DaemonSets", [&](const kube::Element& object) {
    if (const auto set = kube::decodeGpuStack(object)) stack[set->meta.name] = *set;
  });
  if (stack.empty()) return {{Grade::Ok, "no DaemonSet of a driver or a device plugin was found"}};
  std::set<std::string> blocked;
  std::set<std::string> settings;
  std::vector<std::string> keys;
  for (const std::string key : kOurTaints) {
    // The values of two of them vary.
    const Taint taint{.key = key,
                      .value = key == names::kPendingTaint ? "" : "any",
                      .effect = "NoSchedule",
                      .isPrefixed = checkup.settings.prefixesTaints};
    const auto sets = intolerantOf(stack, taint);
    blocked.insert(sets.begin(), sets.end());
    if (!sets.empty()) keys.push_back(taint.storedKey());
  }
  if (blocked.empty())
    return {{Grade::Ok, fmt::format("gpu-burnin's taints are tolerated by {}",
                                    counted(std::ssize(stack), "DaemonSet"))}};
  for (const std::string_view name : blocked)
    settings.emplace(neighbourNamed(name.substr(name.find('/')))->setting);
  return {{Grade::Problem,
           fmt::format("gpu-burnin's taints would keep new pods off a node for {}",
                       listed({blocked.begin(), blocked.end()}, 4)),
           fmt::format("tolerate {} with operator Exists, in {}", joined(keys, ", "),
                       joined(settings, " and "))}};
}

Diagnoses checkAutoscaler(Checkup& checkup) {
  if (checkup.settings.prefixesTaints)
    return {{Grade::Ok, "gpu-burnin's taints have the prefix that it ignores"}};
  const auto arguments = autoscalerArguments(checkup.cluster);
  const bool isThere =
      arguments || checkup.cluster.get(kube::paths::configMaps("kube-system") + "/cluster-autoscaler-status",
                                       "cluster-autoscaler's status", [](const kube::Element& /*status*/) {});
  if (!isThere) return {{Grade::Ok, "no cluster-autoscaler was found"}};
  std::vector<std::string> flags;
  for (const std::string key : kOurTaints) {
    if (!hasText(arguments.value_or(""), "-taint=" + key + '"')) flags.push_back("--status-taint=" + key);
  }
  if (flags.empty()) return {{Grade::Ok, "cluster-autoscaler ignores gpu-burnin's taints"}};
  return {{Grade::Problem,
           "cluster-autoscaler copies gpu-burnin's taints into its template of a node pool, which can stop "
           "that pool from growing",
           (arguments ? "give it " + joined(flags, " ") + ", or " : "") +
               "upgrade the chart with --set autoscalerTaints=true"}};
}

}  // namespace burnin::cli
