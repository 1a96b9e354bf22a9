#include "core/campaign/waiting.hpp"

#include <fmt/core.h>

#include "core/campaign/reasons.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

using Kind = Obstacle::Kind;

Duration patienceWith(const Context& context, Kind kind) {
  if (kind == Kind::NoDevices || kind == Kind::MissingDevices) return context.patience.devices;
  return kind == Kind::Refused ? context.patience.start : context.spec.nodes.waitTimeout;
}

}  // namespace

void waitAtObstacle(const Context& context, Member& member) {
  const auto& [kind, cause] = *member.obstacle;
  const bool outlasted = member.waitFor(cause, context.now) >= patienceWith(context, kind);
  const auto total = context.now - member.status().waiting->began;
  // A node in a reboot loop meets a new obstacle before it has outlasted the last.
  const bool flaps =
      kind != Kind::MissingDevices && total >= context.spec.nodes.waitTimeout + context.patience.devices;
  if (outlasted && kind == Kind::MissingDevices) {
    // Only a node that we hold can be quarantined.
    if (!member.held()) return;
    member.witness = {Witness::Kind::Node, member.node->meta};
    conclude(member, Verdict::Failed, cause);
  } else if (outlasted && kind == Kind::NoDevices) {
    conclude(member, Verdict::Inconclusive, cause);
  } else if (outlasted || flaps) {
    const auto waited = formatDuration(std::chrono::floor<std::chrono::seconds>(total));
    concludeUnfinished(member, {cause.reason, fmt::format("{} (waited {})", cause.message, waited)});
  }
}

// A count in a message would rewrite every waiting result at each report.
void noteRest(const Context& context, Member& member) {
  const auto* message = member.status().inquiry
                            ? "the other nodes of its failed group are being tested"
                            : "its results have yet to be compared with those of other nodes";
  member.waitFor({reasons::kAwaitingPeers, message}, context.now);
}

}  // namespace burnin
