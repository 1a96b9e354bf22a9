#include <fmt/core.h>

#include <algorithm>

#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

// One drop, or two, may be a switch that restarts.
constexpr uint64_t kFlappingDrops = 3;

void judgeLink(const PortHistory& port, const NodeHistory& node, DeviceFindings& findings) {
  // No port fails its node, since a switch that goes down or flaps does the same to a whole rack.
  const auto note = [&](bool serious, const char* reason, const std::string& message) {
    // A virtual function goes down with the pod that has it.
    serious && !port.virtualFunction ? findings.doubt(reason, message) : findings.warn(reason, message);
  };
  const auto isFasterTwin = [&](const auto& other) {
    return other.second.identity.model == port.identity.model && other.second.gigabits > port.gigabits;
  };
  if (port.gone) {
    if (!port.virtualFunction) findings.doubt("PortDown", "the port left sysfs during the test");
  } else if (port.state == PortState::Down) {
    note(true, "PortDown", "the port went down during the test");
  } else if (port.state == PortState::Disabled) {
    findings.warn("PortInactive", "the port was switched off during the test");
  } else if (port.drops() > 0) {
    note(port.drops() >= kFlappingDrops, "PortFlapped",
         fmt::format("times that the link went down and came back: {}", port.drops()));
  }
  if (port.gone || port.state != PortState::Active || !port.gigabits) return;
  if (port.gigabits < port.bestGigabits) {
    // A bond's rate is the sum of its members', and a member may have been taken out on purpose.
    note(port.drops() > 0, "PortSlow",
         fmt::format("the rate fell from {} to {} Gb/s", *port.bestGigabits, *port.gigabits));
  } else if (std::ranges::any_of(node.ports, isFasterTwin)) {
    findings.warn("PortSlow",
                  fmt::format("{} Gb/s is less than another port of its kind has", *port.gigabits));
  }
}

void judgeCounters(const PortHistory& port, DeviceFindings& findings) {
  std::string growth;
  for (const auto& [name, counter] : port.counters) {
    if (name == kLinkDowned || counter.total() == 0) continue;
    growth += fmt::format("{}{} +{}", growth.empty() ? "" : ", ", name, counter.total());
  }
  if (!growth.empty()) findings.warn("PortErrors", "errors during the test: " + growth);
  for (const auto& name : port.saturated) {
    findings.warn("PortCounterFull", name + " is at its largest value, so new errors go unseen");
  }
}

}  // namespace

void judgePort(const PortHistory& port, const NodeHistory& node, DeviceFindings findings) {
  if (port.state == PortState::Waiting && !port.gone) {
    findings.warn("PortInactive", "the link is up, but no subnet manager has made the port active");
  }
  // A port that was never up may simply have no cable.
  if (!port.wasActive) return;
  judgeLink(port, node, findings);
  judgeCounters(port, findings);
}

}  // namespace burnin::worker
