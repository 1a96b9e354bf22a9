#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "cli/doctor/checkup.hpp"
#include "cli/output/words.hpp"
#include "core/api/json_fields.hpp"
#include "core/api/names.hpp"
#include "core/campaign/model/device_counts.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/gpu_stack.hpp"
#include "core/campaign/schedule/selection.hpp"
#include "kube/document.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

std::vector<std::string> nodesWhere(const Checkup& checkup, const auto& holds) {
  std::vector<std::string> found;
  for (const auto& node : checkup.nodes) {
    if (holds(node)) found.push_back(node.meta.name);
  }
  return found;
}

/// Device plugins let a site choose the name, so this is a guess.
bool soundsLikeRdma(std::string_view resource) {
  constexpr std::array kWords{"rdma", "mlnx", "mellanox", "infiniband", "roce", "/efa", "/hostdev"};
  return std::ranges::any_of(kWords,
                             [&](const char* word) { return resource.find(word) != std::string_view::npos; });
}

nlohmann::json podOf(const Test& test) {
  auto pod = nlohmann::json::object();
  for (const auto& settings : test.podSettings) pod.update(nlohmann::json::parse(settings));
  return pod;
}

}  // namespace

std::vector<DaemonSet::Toleration> tolerationsIn(const kube::Element& podSpec) {
  std::vector<DaemonSet::Toleration> tolerations;
  podSpec["tolerations"].forEachItem([&](const kube::Element& each) {
    const auto value =
        each["operator"].view() == "Exists" ? std::nullopt : std::optional{each["value"].text()};
    tolerations.push_back({each["key"].text(), value, each["effect"].text()});
  });
  return tolerations;
}

Diagnoses checkNodes(Checkup& checkup) {
  if (checkup.nodes.empty())
    return {
        {Grade::Problem, "none would be tested",
         "see that spec.nodes matches, and that the GPU nodes have joined: kubectl get nodes --show-labels"}};
  Diagnoses found;
  if (!checkup.absentNodes.empty())
    found.push_back(
        {Grade::Problem, "the cluster lacks " + namedNodes(checkup.absentNodes), "correct spec.nodes.names"});
  std::map<std::string, std::vector<std::string>> offLimits;
  for (const auto& node : checkup.nodes) {
    if (const auto cause = whyOffLimits(checkup.spec->nodes, node))
      offLimits[cause->message].push_back(node.meta.name);
  }
  for (const auto& [why, nodes] : offLimits)
    found.push_back({Grade::Warning, namedNodes(nodes) + " would be Untested", why});
  if (const auto down = nodesWhere(checkup, [](const Node& node) { return !node.ready; }); !down.empty())
    found.push_back({Grade::Warning, "not Ready: " + namedNodes(down),
                     "bring them up, or add them to spec.nodes.exclude"});
  if (found.empty())
    found.push_back({Grade::Ok, namedNodes(nodesWhere(checkup, [](const Node&) { return true; }))});
  return found;
}

Diagnoses checkDevicePlugin(Checkup& checkup) {
  const auto& choice = checkup.spec->nodes;
  const auto& resource = choice.resource;
  if (resource.empty()) return {{Grade::Ok, "not needed: the CPUs are tested"}};
  DeviceCounts counts{choice};
  int offered = 0;
  for (const auto& node : checkup.nodes) {
    offered += node.count(resource).allocatable;
    counts.add(node);
  }
  const auto none = nodesWhere(checkup, [&](const Node& node) {
    return node.count(resource).allocatable == 0 && !whyNotWholeGpus(node, resource);
  });
  const auto few = nodesWhere(checkup, [&](const Node& node) {
    const auto count = node.count(resource);
    return count.allocatable > 0 &&
           std::max(count.capacity, count.allocatable) < counts.expectedOf(node, nullptr);
  });
  const auto withheld = nodesWhere(checkup, [&](const Node& node) {
    const auto count = node.count(resource);
    return count.allocatable > 0 && count.allocatable < count.capacity;
  });
  Diagnoses found;
  if (!none.empty() || offered == 0) {
    found.push_back(
        {Grade::Problem, fmt::format("no {} on {}", resource, none.empty() ? "any node" : namedNodes(none)),
         "install the GPU Operator or a device plugin, and see that its pod runs on each GPU node"});
  }
  if (!few.empty()) {
    found.push_back(
        {Grade::Warning,
         fmt::format("too few {} on {}, which would fail with MissingDevices", resource, namedNodes(few)),
         "look for a lost GPU with nvidia-smi; after a repair, restart the device plugin's pod there"});
  }
  if (!withheld.empty()) {
    found.push_back({Grade::Warning,
                     fmt::format("the device plugin withholds some {} on {}, which cannot pass", resource,
                                 namedNodes(withheld)),
                     "restart the device plugin's pod there; if that does not help, look for a lost GPU"});
  }
  if (found.empty()) found.push_back({Grade::Ok, fmt::format("{} {} on offer", offered, resource)});
  return found;
}

Diagnoses checkGpuOperator(Checkup& checkup) {
  ByName<DaemonSet> stack;
  checkup.cluster.list(kube::paths::kAllDaemonSets, "the DaemonSets", [&](const kube::Element& object) {
    const auto name = object["metadata"]["namespace"].text() + "/" + object["metadata"]["name"].text();
    if (isOfGpuStack(object["metadata"]["name"].view()))
      stack[name] = {{name}, tolerationsIn(object["spec"]["template"]["spec"])};
  });
  if (stack.empty()) return {{Grade::Ok, "no DaemonSet of a driver or a device plugin was found"}};
  std::set<std::string> blocked;
  std::vector<std::string> keys;
  for (const std::string key : {names::kTestingTaint, names::kPendingTaint, names::kFailedTaint}) {
    // The values of two of them vary.
    const auto sets = intolerantOf(stack, {key, key == names::kPendingTaint ? "" : "any", "NoSchedule"});
    blocked.insert(sets.begin(), sets.end());
    if (!sets.empty()) keys.push_back(key);
  }
  if (blocked.empty())
    return {
        {Grade::Ok, fmt::format("our taints are tolerated by {}", counted(std::ssize(stack), "DaemonSet"))}};
  return {{Grade::Problem,
           fmt::format("under our taints, a deleted pod cannot return for {}",
                       listed({blocked.begin(), blocked.end()}, 4)),
           fmt::format("tolerate {} with operator Exists, in the GPU Operator's daemonsets.tolerations and "
                       "node-feature-discovery.worker.tolerations",
                       joined(keys, ", "))}};
}

Diagnoses checkRdma(Checkup& checkup) {
  std::set<std::string> offered;
  for (const auto& node : checkup.nodes) {
    for (const auto& count : node.devices) {
      if (count.allocatable > 0 && soundsLikeRdma(count.resource)) offered.insert(count.resource);
    }
  }
  std::set<std::pair<std::string, int>> wanted;
  std::set<std::string> without;
  for (const auto& step : checkup.spec->steps) {
    const auto pod = podOf(*step.test);
    const auto& rdma = member(pod, "rdma");
    if (rdma.contains("resource"))
      wanted.emplace(field<std::string>(rdma, "resource"), field(rdma, "count", 1));
    if (rdma.is_null() && step.groupSize > 1 && !checkup.spec->nodes.resource.empty())
      without.insert(step.test->name);
  }
  Diagnoses found;
  for (const auto& each : wanted) {
    const auto lacking = nodesWhere(
        checkup, [&](const Node& node) { return node.count(each.first).allocatable < each.second; });
    if (lacking.empty()) {
      found.push_back({Grade::Ok, fmt::format("every node offers {} {}", each.second, each.first)});
    } else {
      found.push_back({Grade::Problem,
                       fmt::format("pod.rdma asks for {} {}, which is not on offer on {}", each.second,
                                   each.first, namedNodes(lacking)),
                       offered.empty() ? "install an RDMA device plugin, as the Network Operator does"
                                       : "set pod.rdma to what they offer: " + joined(offered, ", ")});
    }
  }
  if (!without.empty()) {
    found.push_back(
        {Grade::Warning,
         fmt::format("without pod.rdma, the groups of {} may use TCP and leave the fabric untested",
                     joined(without, ", ")),
         offered.empty()
             ? "no node seems to offer an RDMA resource; install an RDMA device plugin and set spec.pod.rdma"
             : fmt::format("set spec.pod.rdma to {{resource: {}}}", *offered.begin())});
  }
  if (found.empty()) found.push_back({Grade::Ok, "no resource is asked for"});
  return found;
}

}  // namespace burnin::cli
