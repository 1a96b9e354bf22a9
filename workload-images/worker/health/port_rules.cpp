#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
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
    if (!port.virtualFunction) findings.doubt(reasons::kPortDown, "the port left sysfs during the test");
  } else if (port.state == PortState::Down) {
    note(true, reasons::kPortDown, "the port went down during the test");
  } else if (port.state == PortState::Disabled) {
    findings.warn(reasons::kPortInactive, "the port was switched off during the test");
  } else if (port.drops() > 0) {
    note(port.drops() >= kFlappingDrops, reasons::kPortFlapped,
         fmt::format("times that the link went down and came back: {}", port.drops()));
  }
  if (port.gone || port.state != PortState::Active || !port.gigabits) return;
  if (port.gigabits < port.bestGigabits) {
    // A bond's rate is the sum of its members', and a member may have been taken out on purpose.
    note(port.drops() > 0, reasons::kPortSlow,
         fmt::format("the rate fell from {} to {} Gb/s", *port.bestGigabits, *port.gigabits));
  } else if (std::ranges::any_of(node.ports, isFasterTwin)) {
    findings.warn(reasons::kPortSlow,
                  fmt::format("{} Gb/s is less than another port of its kind has", *port.gigabits));
  }
}

void judgeCounters(const PortHistory& port, DeviceFindings& findings) {
  std::string growth;
  for (const auto& [name, counter] : port.counters) {
    if (name == kLinkDowned || counter.total() == 0) continue;
    growth += fmt::format("{}{} +{}", growth.empty() ? "" : ", ", name, counter.total());
  }
  if (!growth.empty()) findings.warn(reasons::kPortErrors, "errors during the test: " + growth);
  for (const auto& name : port.saturated) {
    findings.warn(reasons::kPortCounterFull, name + " is at its largest value, so new errors go unseen");
  }
}

}  // namespace

void judgePort(const PortHistory& port, const NodeHistory& node, DeviceFindings findings) {
  if (port.state == PortState::Waiting && !port.gone) {
    findings.warn(reasons::kPortInactive, "the link is up, but no subnet manager has made the port active");
  }
  // A port that was never up may simply have no cable.
  if (!port.wasActive) return;
  judgeLink(port, node, findings);
  judgeCounters(port, findings);
}

}  // namespace burnin::worker
