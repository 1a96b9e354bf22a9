#include "core/campaign/past.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/campaign/obstacles.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

bool isRecorded(const NodeRecord& record, const Result& result) {
  return std::ranges::any_of(record.recorded, [&](std::string_view key) {
    const auto slash = key.find('/');
    return key.substr(0, slash) == result.meta.uid && key.substr(slash + 1) == nameOf(*result.status.verdict);
  });
}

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
      .reason = device.corrupts ? "KnownBadDevice" : "DeviceFailedBefore",
      .message = fmt::format("{}{} failed with {} in node {} on {}", device.uuid, serial, device.reason,
                             origin.meta.name, formatTime(device.time).substr(0, 10)),
      .details = {{"uuid", device.uuid}, {"formerNode", origin.meta.name}}};
  if (!device.serial.empty()) finding.details["serial"] = device.serial;
  return finding;
}

/// What is in the way of releasing a node that corrupted data; empty if nothing is.
std::string whatRemains(const Context& context, const Member& member, const Quarantine& quarantine) {
  const auto& seen = member.status().gpus;
  if (quarantine.blamed.empty()) return "no GPU is known whose replacement would explain a pass";
  for (const auto& uuid : quarantine.blamed) {
    if (std::ranges::count(seen, gpuTag(uuid)) > 0) return uuid + " is still in the node";
  }
  const bool sawAll = std::ssize(seen) >= std::max(1, devicesToTest(context, member));
  return sawAll ? "" : "the tests did not identify all of its GPUs";
}

}  // namespace

const NodeRecord* recordOf(const Observed& observed, const Node& node) {
  const auto* record = findByName(observed.records, node.meta.name);
  return record != nullptr && record->nodeUid == node.meta.uid ? record : nullptr;
}

bool isConcluded(const Campaign& campaign, const ResultStatus& status) {
  return status.verdict && !status.current && !status.needsReservation &&
         std::ranges::none_of(status.runs, [&](const FinishedRun& run) {
           // Nothing is compared without a spec.
           return !run.pendingLog.empty() || (campaign.spec && run.awaitsComparison());
         });
}

bool awaitsRecording(const Observed& observed, const Campaign& campaign, const Result& result) {
  const auto& status = result.status;
  if (!observed.keepsRecords || !status.verdict || status.withheld == Withheld::SuspectTest) return false;
  // A schedule has to know of every attempt, or it would make the next at once.
  if (status.verdict == Verdict::Untested && campaign.schedule.empty()) return false;
  const auto* node = findByName(observed.nodes, result.spec.node);
  if (node == nullptr || node->meta.uid != result.spec.nodeUid) return false;
  const auto* record = recordOf(observed, *node);
  return record == nullptr || !isRecorded(*record, result);
}

bool waitsForRecord(const Observed& observed, const Campaign& campaign, const Result& result) {
  if (!awaitsRecording(observed, campaign, result) || !isConcluded(campaign, result.status)) return false;
  const bool isRefused = observed.refusals.contains(recordTarget(result.spec.node));
  return !isRefused || (!campaign.schedule.empty() && !campaign.meta.deleted && !observed.leaving);
}

void recogniseDevices(const Context& context, Member& member) {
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
      member.edit().drill = false;
      fail(context, member, {finding.reason, finding.message});
    }
  }
}

void demandReplacement(const Context& context, Member& member) {
  if (member.status().verdict != Verdict::Passed || member.result->status.verdict == Verdict::Passed ||
      !isRetestOfFailure(context, member)) {
    return;
  }
  const auto& quarantine = *recordOf(context.observed, *member.node)->quarantine;
  const auto problem = quarantine.needsReplacement ? whatRemains(context, member, quarantine) : "";
  if (problem.empty()) return;
  conclude(member, Verdict::Inconclusive,
           {"NeedsReplacement",
            fmt::format("the tests passed, but it has corrupted data and {}; replace the GPU and "
                        "retest, or release the node",
                        problem)});
}

bool isRetestOfFailure(const Context& context, const Member& member) {
  const auto& retest = context.spec.retest;
  if (!retest || retest->node != member.name() || member.node == nullptr) return false;
  const auto* record = recordOf(context.observed, *member.node);
  const auto& tainter = member.node->quarantinedBy;
  return record != nullptr && record->quarantine && record->quarantine->resultUid == retest->resultUid &&
         (tainter.empty() || tainter == retest->resultUid);
}

}  // namespace burnin
