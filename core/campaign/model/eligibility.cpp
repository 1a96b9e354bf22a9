#include "core/campaign/model/eligibility.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <functional>
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/fabric.hpp"
#include "core/campaign/model/gpu_stack.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/campaign/model/platforms.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

using Kind = Obstacle::Kind;

// Whatever a campaign tests, it must not run beside a job on any of the node's GPUs.
bool usesDevices(const Index& index, const Pod& pod, std::string_view resource) {
  return index.claimingGpus.contains(&pod) || std::ranges::any_of(pod.devices, [&](std::string_view device) {
           return device == resource || isGpuResource(device);
         });
}

std::optional<Obstacle> deviceObstacle(const Context& context, const CampaignNode& member) {
  const auto& resource = context.spec.nodes.resource;
  if (resource.empty()) return std::nullopt;
  const auto count = member.node->count(resource);
  const int offered = count.allocatable;
  const int expected = devicesToTest(context, member);
  if (offered == 0) {
    if (auto cause =
            whyStackIsBlocked(context.observed.gpuStack, *member.node, context.spec.nodes.gateTaint)) {
      return {{Kind::NoDevices, std::move(*cause)}};
    }
    return {{Kind::NoDevices,
             {reasons::kNoDevices, fmt::format("the node offers no {}; is its {} running?", resource,
                                               count.areClaimed ? "DRA driver" : "device plugin")}}};
  }
  if (const int installed = std::max(offered, count.capacity); installed < expected) {
    return {{Kind::MissingDevices,
             {reasons::kMissingDevices,
              fmt::format("the node offers {} of {} {}", installed, expected, resource)}}};
  }
  if (offered >= expected) return std::nullopt;
  return {
      {Kind::DevicesWithheld,
       {reasons::kDevicesWithheld,
        fmt::format("its device plugin offers {} of its {} {}, as it does after a job's harmless Xid too; "
                    "restart the plugin's pod on this node, and test it again",
                    offered, count.capacity, resource)}}};
}

}  // namespace

bool keepsTestsOff(const NodeChoice& choice, const Taint& taint) {
  // Ours and Kubernetes' own tell of states that have rules of their own.
  const bool isState =
      taint.isOurs() || taint.key == choice.gateTaint || taint.key.starts_with("node.kubernetes.io/");
  const bool marksPool =
      tolerates(poolTolerations(), taint) || (taint.key == choice.resource && taint.effect == "NoSchedule");
  const auto lets = [&](const std::vector<Toleration>& list) { return tolerates(list, taint); };
  return !isState && !marksPool && taint.effect != "PreferNoSchedule" &&
         !std::ranges::all_of(choice.tolerations, lets);
}

std::optional<Cause> whyOffLimits(const NodeChoice& choice, const Node& node) {
  if (isQuarantined(node) && !choice.includeQuarantined) {
    return {
        {reasons::kQuarantined, "the node is quarantined; add Quarantined to spec.nodes.include to test it"}};
  }
  if (node.cordoned && !choice.includeCordoned) {
    return {{reasons::kCordoned, "the node is cordoned; add Cordoned to spec.nodes.include to test it"}};
  }
  if (auto cause = whyNotWholeGpus(node, choice.resource)) return cause;
  const auto taint = std::ranges::find_if(node.taints, std::bind_front(keepsTestsOff, std::cref(choice)));
  if (taint == node.taints.end()) return std::nullopt;
  return {{reasons::kUntoleratedTaint,
           fmt::format("the taint {0} keeps the tests off it; add {{key: {0}, operator: Exists}} to "
                       "spec.pod.tolerations to test it",
                       taint->key)}};
}

const Pod* occupantOf(const Index& index, const Node& node, std::string_view resource) {
  const auto& pods = index.foreignPodsByNode[node.meta.name];
  const auto found =
      std::ranges::find_if(pods, [&](const Pod* pod) { return usesDevices(index, *pod, resource); });
  return found == pods.end() ? nullptr : *found;
}

std::optional<Cause> whyWithdrawn(const Context& context, const CampaignNode& member) {
  if (member.result->spec.nodeUid.empty()) return reasons::causeOf(reasons::kNodeNotFound);
  if (member.node == nullptr) return reasons::causeOf(reasons::kNodeGone);
  if (context.spec.nodes.exclude.contains(member.name())) {
    return reasons::causeOf(reasons::kExcluded);
  }
  if (member.claim == Claim::Revoked || member.status().reservationRemoved) {
    return {
        {reasons::kReservationRemoved, fmt::format("somebody removed the taint {}", names::kTestingTaint)}};
  }
  return std::nullopt;
}

std::optional<Obstacle> obstacleOf(const Context& context, const CampaignNode& member) {
  if (member.claim == Claim::Theirs) {
    return {{Kind::OtherCampaign, reasons::causeOf(reasons::kNodeReserved)}};
  }
  // The device counts of a node that is not ready are stale.
  if (!member.node->ready) return {{Kind::NotReady, reasons::causeOf(reasons::kNodeNotReady)}};
  if (const auto* refusal = findByName(context.observed.refusals, nodeTarget(member.name()));
      refusal != nullptr && member.claim == Claim::Free) {
    return {{Kind::Refused, {reasons::kReservationRefused, *refusal}}};
  }
  if (auto obstacle = deviceObstacle(context, member)) return obstacle;
  if (auto cause = whyOfferFallsShort(context, member)) return {{Kind::NoDevices, std::move(*cause)}};
  if (const auto* pod = occupantOf(context.index, *member.node, context.spec.nodes.resource)) {
    return {{Kind::Busy,
             {reasons::kNodeBusy, fmt::format("pod {} is using the node's devices", pod->meta.name)}}};
  }
  return std::nullopt;
}

bool lacksDevices(const std::optional<Obstacle>& obstacle) {
  return obstacle && (obstacle->kind == Kind::MissingDevices || obstacle->kind == Kind::DevicesWithheld);
}

int devicesToTest(const Context& context, const CampaignNode& member) {
  const auto count = member.node->count(context.spec.nodes.resource);
  // Capacity stands in where no like node had any devices yet at the start.
  const int expected = member.result->spec.expectedDevices;
  return std::max(expected > 0 ? expected : count.capacity, count.allocatable);
}

}  // namespace burnin
