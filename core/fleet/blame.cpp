#include "core/fleet/blame.hpp"

#include <algorithm>
#include <functional>
#include <set>

#include "core/api/reasons.hpp"

namespace burnin {
namespace {

using Uuids = std::set<std::string>;

constexpr size_t kBadDevices = 32;

void noteBadDevice(WholeRecord& record, const std::string& uuid, const std::string& reason, Time now) {
  BadDevice bad{.uuid = uuid,
                .nodeUid = record.standing.nodeUid,
                .reason = reason,
                .time = now,
                .corrupts = reasons::isCorruption(reason)};
  if (const auto known = std::ranges::find(record.devices, uuid, &DeviceHistory::uuid);
      known != record.devices.end())
    bad.serial = known->serial;
  auto& all = record.standing.badDevices;
  const auto earlier = std::ranges::find_if(
      all, [&](const BadDevice& other) { return other.uuid == uuid && other.nodeUid == bad.nodeUid; });
  if (earlier == all.end()) {
    appendWithin(all, std::move(bad), kBadDevices);
  } else if (earlier->corrupts) {
    earlier->released = false;
  } else {
    *earlier = std::move(bad);
  }
}

/// Whether a test has named it for wrong answers in this machine, and nobody has released it since.
bool isKnownToCorrupt(const NodeRecord& record, const std::string& uuid) {
  return std::ranges::any_of(record.badDevices, [&](const BadDevice& bad) {
    return bad.uuid == uuid && bad.nodeUid == record.nodeUid && bad.corrupts && !bad.released;
  });
}

/// A wrong answer that names no GPU is that of any which was in the node, until a test names one of those.
Uuids narrowed(const NodeRecord& record, Uuids suspects) {
  const auto isNamed = [&](const std::string& uuid) { return isKnownToCorrupt(record, uuid); };
  if (std::ranges::any_of(suspects, isNamed)) std::erase_if(suspects, std::not_fn(isNamed));
  return suspects;
}

Uuids presentDevices(const WholeRecord& record) {
  Uuids uuids;
  for (const auto& device : record.devices) {
    if (!device.removed) uuids.insert(device.uuid);
  }
  return uuids;
}

}  // namespace

std::vector<std::string> blameDevices(WholeRecord& record, const Quarantine& before,
                                      const ResultFacts& failure, Time now) {
  if (failure.drill) return before.blamed;
  Uuids blamed;
  Uuids unnamedBefore;
  for (const auto& uuid : before.blamed) {
    if (before.needsReplacement) {
      (isKnownToCorrupt(record.standing, uuid) ? blamed : unnamedBefore).insert(uuid);
    } else if (!failure.corrupted) {
      blamed.insert(uuid);
    }
  }
  Uuids named;
  for (const auto& [uuid, reason] : failure.faults) {
    noteBadDevice(record, uuid, reason, now);
    if (reasons::isCorruption(reason) || !(before.needsReplacement || failure.corrupted)) named.insert(uuid);
  }
  blamed.merge(narrowed(record.standing, std::move(unnamedBefore)));
  blamed.merge(failure.corrupted && named.empty() ? narrowed(record.standing, presentDevices(record))
                                                  : named);
  return {blamed.begin(), blamed.end()};
}

}  // namespace burnin
