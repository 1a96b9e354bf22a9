#include "core/campaign/judge/known_devices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

/// The node's own quarantine already answers for it, or a person has.
bool isAnsweredFor(const NodeRecord* own, const BadDevice& device) {
  return own != nullptr && std::ranges::any_of(own->badDevices, [&](const BadDevice& known) {
           return known.uuid == device.uuid && known.nodeUid == own->nodeUid &&
                  (known.released || own->quarantine);
         });
}

Finding findingOf(const NodeRecord& origin, const BadDevice& device) {
  const auto serial = device.serial.empty() ? "" : ", serial " + device.serial + ",";
  Finding finding{
      .reason = device.corrupts ? reasons::kKnownBadDevice : reasons::kDeviceFailedBefore,
      .message = fmt::format("{}{} failed with {} in node {} on {}", device.uuid, serial, device.reason,
                             origin.meta.name, formatTime(device.time).substr(0, 10)),
      .details = {{"uuid", device.uuid}, {"formerNode", origin.meta.name}}};
  if (!device.serial.empty()) finding.details["serial"] = device.serial;
  return finding;
}

/// What is in the way of releasing a node that corrupted data; empty if nothing is.
std::string whatRemains(const Context& context, const CampaignNode& member, const Quarantine& quarantine) {
  const auto& seen = member.status().gpus;
  if (quarantine.blamed.empty()) return "no GPU is known whose replacement would explain a pass";
  for (const auto& uuid : quarantine.blamed) {
    if (std::ranges::count(seen, gpuTag(uuid)) > 0) return uuid + " is still in the node";
  }
  const bool sawAll = std::ssize(seen) >= std::max(1, devicesToTest(context, member));
  return sawAll ? "" : "the tests did not identify all of its GPUs";
}

}  // namespace

void recogniseDevices(const Context& context, CampaignNode& member) {
  const auto& known = context.index.badDevices;
  // GPUs come to light only in a write of their result.
  if (known.empty() || !member.edited() || member.node == nullptr) return;
  const auto* own = recordOf(context.observed, *member.node);
  for (const auto& tag : member.status().gpus) {
    for (auto [entry, end] = known.equal_range(tag); entry != end; ++entry) {
      const auto& [origin, device] = entry->second;
      const auto& status = member.status();
      if (isAnsweredFor(own, *device) || std::ranges::count(member.result->status.gpus, tag) > 0) continue;
      const auto finding = findingOf(*origin, *device);
      const auto test = member.result->status.current ? member.result->status.current->test : "";
      if (!device->corrupts) {
        warn(member, test, 1, finding);
        continue;
      }
      member.edit().newEvidence.push_back({test, 1, {finding}});
      if (status.verdict == Verdict::Failed && !status.drill) continue;
      failNode(context, member, {finding.reason, finding.message});
    }
  }
}

void demandReplacement(const Context& context, CampaignNode& member) {
  // A sign-off trusts any passed retest of a failure, so this holds whichever failure it names.
  const auto& retest = context.spec.retest;
  if (!retest || retest->node != member.name() || retest->resultUid.empty() || member.node == nullptr ||
      member.status().verdict != Verdict::Passed || member.result->status.verdict == Verdict::Passed) {
    return;
  }
  const auto* record = recordOf(context.observed, *member.node);
  if (record == nullptr || !record->quarantine || !record->quarantine->needsReplacement) return;
  const auto problem = whatRemains(context, member, *record->quarantine);
  if (problem.empty()) return;
  concludeInconclusive(member,
                       {reasons::kNeedsReplacement,
                        fmt::format("the tests passed, but it has corrupted data and {}; replace the GPU and "
                                    "retest, or release the node",
                                    problem)});
}

}  // namespace burnin
