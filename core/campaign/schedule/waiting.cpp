#include "core/campaign/schedule/waiting.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/run/runs.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

using Kind = Obstacle::Kind;

Duration timeoutFor(const Context& context, Kind kind) {
  if (kind == Kind::NoDevices || kind == Kind::MissingDevices || kind == Kind::DevicesWithheld)
    return context.timeouts.devices;
  return kind == Kind::Refused ? context.timeouts.start : context.spec.nodes.waitTimeout;
}

/// A GPU that has fallen off the bus is withheld too, and only a pod on the node can tell the two apart.
void inspect(const Context& context, CampaignNode& member, Duration waited) {
  const auto& choice = context.spec.nodes;
  const bool isBusy = occupantOf(context.index, *member.node, choice.resource) != nullptr;
  if (!isNvidiaResource(choice.resource) || (isBusy && waited >= choice.waitTimeout))
    return concludeInconclusive(member, member.obstacle->cause);
  if (!isBusy && !context.index.nodesWithOurLivePods.contains(member.name()))
    beginRun(context, {{&member, Purpose::Inspection}}, context.stepCount());
}

}  // namespace

void waitAtObstacle(const Context& context, CampaignNode& member) {
  const auto& [kind, cause] = *member.obstacle;
  const bool outlasted = member.waitFor(cause, context.now) >= timeoutFor(context, kind);
  const auto total = context.now - member.status().waiting->began;
  // A node in a reboot loop meets a new obstacle before it has outlasted the last.
  const bool flaps =
      !lacksDevices(member.obstacle) && total >= context.spec.nodes.waitTimeout + context.timeouts.devices;
  if (outlasted && lacksDevices(member.obstacle)) {
    // Only a node that we hold can be inspected or quarantined.
    if (!member.held()) return;
    if (kind == Kind::DevicesWithheld) return inspect(context, member, total);
    member.precondition = {Precondition::Kind::Node, member.node->meta};
    failNode(context, member, cause);
  } else if (outlasted && kind == Kind::NoDevices) {
    concludeInconclusive(member, cause);
  } else if (outlasted || flaps) {
    const auto waited = formatDuration(std::chrono::floor<std::chrono::seconds>(total));
    concludeEarly(member, {cause.reason, fmt::format("{} (waited {})", cause.message, waited)});
  }
}

// A count in a message would rewrite every waiting result at each report.
void noteRest(const Context& context, CampaignNode& member) {
  const auto* message = member.status().inquiry
                            ? "the other nodes of its failed group are being tested"
                            : "its results have yet to be compared with those of other nodes";
  member.waitFor({reasons::kAwaitingPeers, message}, context.now);
}

}  // namespace burnin
