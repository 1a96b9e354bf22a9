#include "core/fleet/chronicle.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <tuple>
#include <utility>

#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/api/result_document.hpp"
#include "core/api/text.hpp"
#include "core/fleet/blame.hpp"
#include "core/fleet/retest_spec.hpp"

namespace burnin {
namespace {

constexpr size_t kNodeEntries = 20;
constexpr size_t kDeviceEntries = 5;
constexpr size_t kNodeFigures = 24;
/// Shared among a node's GPUs.
constexpr size_t kDeviceFigures = 96;
constexpr size_t kFormerDevices = 16;
constexpr size_t kChecks = 16;
constexpr size_t kPassedTests = 48;
constexpr size_t kEntryMessageBytes = 500;

void noteChange(auto& known, const std::string& seen, std::optional<Time>& changed, Time now) {
  if (seen.empty()) return;
  if (!known.empty() && known != seen) changed = now;
  known = seen;
}

class Chronicler {
 public:
  Chronicler(WholeRecord& record, const UpdateRecord& update, const ResultFacts& facts)
      : whole_(record),
        record_(record.standing),
        update_(update),
        facts_(facts),
        now_(std::chrono::floor<std::chrono::seconds>(update.time)) {}

  void operator()(const Absence& /*absence*/) { record_.goneSince = now_; }

  void operator()(const Sighting& /*sighting*/) {
    if (record_.machine.bootId.empty()) record_.machine.bootId = update_.bootId;
    if (record_.machine.driver.empty()) record_.machine.driver = update_.driver;
  }

  void operator()(const ResultEntry& entry) {
    noteAsRecorded(entry);
    const bool isDecisive = facts_.verdict == Verdict::Passed || facts_.verdict == Verdict::Failed;
    if (!entry.schedule.empty() && !entry.isRevision) noteCheck(entry, isDecisive);
    if (facts_.verdict == Verdict::Untested) return;
    if (!entry.isRevision) noteDevices(entry);
    noteSpeeds(entry);
    if (isDecisive) noteVerdict(entry);
    noteDoubt(entry);
    if (entry.stands) quarantine(entry);
    if (facts_.drill) return;
    appendWithin(whole_.history,
                 {now_, std::string{nameOf(facts_.verdict)}, shortCause(), facts_.campaign, entry.result.uid,
                  facts_.underLoad},
                 kNodeEntries);
  }

  void operator()(const ReleaseEntry& entry) {
    using Way = ReleaseEntry::Way;
    const auto ended = std::exchange(record_.quarantine, nullptr);
    if (!ended) return;
    whole_.evidence.clear();
    constexpr std::array kReasons{"ByPerson", "Retested", reasons::kTestSuspect, reasons::kLimitMended};
    const Cause cause{kReasons.at(static_cast<size_t>(entry.way)), head(entry.message, kEntryMessageBytes)};
    record_.verdict = entry.leavesPass ? std::optional{Verdict::Passed} : std::nullopt;
    record_.cause = cause;
    if (entry.way == Way::TestSuspect || entry.way == Way::LimitMended) {
      retract(*ended);
    } else if (!ended->drill) {
      record_.repaired = now_;
      // What it reached before is of the machine that has been mended.
      std::erase_if(record_.speeds, [&](const PastSpeed& speed) { return speed.time <= ended->time; });
    }
    // Whoever releases a node accepts the devices that it has.
    if (entry.way == Way::ByPerson && ended->cause.reason == reasons::kMissingDevices)
      record_.machine.deviceCount = 0;
    if (entry.way == Way::ByPerson && ended->cause.reason == reasons::kMissingHardware)
      record_.inventory.reset();
    for (auto& device : record_.badDevices) {
      const auto known = std::ranges::find(whole_.devices, device.uuid, &DeviceHistory::uuid);
      const bool isHere = known == whole_.devices.end() || !known->removed;
      if (device.nodeUid == record_.nodeUid && isHere && std::ranges::count(ended->blamed, device.uuid) > 0)
        device.released = true;
    }
    if (!ended->drill) appendWithin(whole_.history, {now_, "Released", cause}, kNodeEntries);
  }

 private:
  Cause shortCause() const { return {facts_.cause.reason, head(facts_.cause.message, kEntryMessageBytes)}; }

  void noteAsRecorded(const ResultEntry& entry) {
    std::erase_if(record_.recorded, [&](const std::string& key) {
      const auto uid = key.substr(0, key.find('/'));
      return uid == entry.result.uid || !entry.liveResults.contains(uid);
    });
    record_.recorded.push_back(entry.result.uid + "/" + std::string{nameOf(facts_.verdict)});
    ++record_.recordings;
  }

  void noteCheck(const ResultEntry& entry, bool isDecisive) {
    auto& checks = record_.checks;
    std::erase_if(checks, [&](const Check& check) { return !entry.liveSchedules.contains(check.schedule); });
    const auto known = std::ranges::find(checks, entry.schedule, &Check::schedule);
    auto& check = known != checks.end() ? *known : appendWithin(checks, {entry.schedule}, kChecks);
    check.setback = isDecisive ? "" : facts_.cause.reason;
    if (isDecisive && entry.trigger == names::kInventoryTrigger) return;
    check.attempted = now_;
    // Another attempt would only find the same.
    const auto& reason = facts_.cause.reason;
    if (isDecisive || reason == reasons::kSharedSlowdown || reason == reasons::kLessHardware ||
        reason == reasons::kNotAsExpected)
      check.tested = now_;
  }

  void noteSpeeds(const ResultEntry& entry) {
    for (auto speed : entry.speeds) {
      std::erase_if(record_.speeds, [&](const PastSpeed& old) { return old.key == speed.key; });
      speed.time = now_;
      appendWithin(record_.speeds, std::move(speed), kNodeFigures);
    }
  }

  void noteDoubt(const ResultEntry& entry) {
    const auto& old = record_.doubt;
    if (entry.takesPassBack && record_.verdict == Verdict::Passed) {
      record_.verdict.reset();
      record_.cause = shortCause();
    }
    if (entry.doubt) {
      const bool isAgain = old && old->test == entry.doubt->test &&
                           reasons::about(old->reason).kind == reasons::about(entry.doubt->reason).kind;
      record_.doubt = std::make_shared<const Doubt>(Doubt{
          entry.doubt->reason, entry.doubt->test, isAgain ? old->count + 1 : 1, isAgain ? old->since : now_});
    } else if (entry.stands || entry.endsDoubt) {
      record_.doubt.reset();
    }
  }

  void noteVerdict(const ResultEntry& entry) {
    if (!entry.isRevision) noteRun(entry);
    if (facts_.drill) return;
    if (facts_.verdict == Verdict::Failed && !entry.isRetest) ++record_.offences;
    if (facts_.verdict == Verdict::Passed) notePass(entry);
  }

  void noteRun(const ResultEntry& entry) {
    auto& machine = record_.machine;
    noteChange(machine.bootId, facts_.bootId.empty() ? update_.bootId : facts_.bootId, machine.rebooted,
               now_);
    noteChange(machine.driver, update_.driver, machine.driverChanged, now_);
    machine.inspected = true;
    if (facts_.drill) return;
    record_.lastTest = now_;
    noteFigures(whole_.figures, "", entry, kNodeFigures);
  }

  void notePass(const ResultEntry& entry) {
    auto passed = *record_.passedTests;
    for (const auto& test : entry.passedTests) {
      std::erase(passed, test);
      appendWithin(passed, test, kPassedTests);
    }
    record_.passedTests = std::move(passed);
    if (entry.inventory && !entry.isRevision) noteInventory(*entry.inventory);
    if (entry.deviceCount > 0) {
      record_.machine.resource = entry.resource;
      record_.machine.deviceCount = entry.deviceCount;
    }
    if (record_.quarantine || (record_.doubt && !entry.endsDoubt)) return;
    record_.verdict = Verdict::Passed;
    record_.cause = shortCause();
  }

  /// A campaign may have reported only a part of it, such as a custom test's values.
  void noteInventory(PastInventory next) {
    auto parts = record_.inventory ? *record_.inventory->parts : Inventory{};
    updateInventory(parts, *next.parts);
    next.parts = std::move(parts);
    record_.inventory = std::move(next);
  }

  void noteFigures(std::vector<Figure>& figures, const std::string& device, const ResultEntry& entry,
                   size_t most) const {
    size_t taken = 0;
    for (const auto& speed : facts_.speeds) {
      const auto settings = entry.settings.find(speed.test);
      if (speed.device != device || settings == entry.settings.end() || speed.value <= 0 || ++taken > most)
        continue;
      auto figure = std::ranges::find_if(figures, [&](const Figure& known) {
        return known.name == speed.name && known.settings == settings->second;
      });
      if (figure == figures.end() && facts_.verdict != Verdict::Passed) continue;
      Figure next{speed.name,  speed.test, settings->second, std::string{unitOf(speed.name)},
                  speed.value, speed.value};
      if (figure != figures.end()) {
        if (figure->first > 0) next.first = figure->first;
        figures.erase(figure);
      }
      next.driftPercent = std::round(1000 * (next.latest / next.first - 1)) / 10;
      appendWithin(figures, std::move(next), most);
    }
  }

  /// A test of part of the node, or of a node that has lost a GPU, does not show that one was taken out.
  void noteRemovals() {
    if (std::ssize(facts_.gpus) < std::max(1, facts_.expectedDevices)) return;
    for (auto& device : whole_.devices) {
      if (device.removed || std::ranges::count(facts_.gpus, device.uuid, &DeviceReport::uuid) > 0) continue;
      device.removed = record_.machine.devicesChanged = now_;
      device.figures.clear();
      whole_.figures.clear();
      record_.speeds.clear();
      for (auto& bad : record_.badDevices) bad.released = bad.released && bad.uuid != device.uuid;
    }
    const auto former = std::ranges::stable_partition(
        whole_.devices, [](const DeviceHistory& device) { return !device.removed; });
    std::ranges::stable_sort(former, std::greater{}, &DeviceHistory::removed);
    if (former.size() > kFormerDevices) whole_.devices.erase(former.begin() + kFormerDevices, former.end());
  }

  void noteDevices(const ResultEntry& entry) {
    for (const auto& seen : facts_.gpus) {
      auto known = std::ranges::find(whole_.devices, seen.uuid, &DeviceHistory::uuid);
      if (known == whole_.devices.end())
        known = whole_.devices.insert(known, {.uuid = seen.uuid, .firstSeen = now_});
      for (const auto& [own, told] :
           {std::tie(known->name, seen.name), std::tie(known->model, seen.model),
            std::tie(known->serial, seen.serial), std::tie(known->pciAddress, seen.pciAddress)}) {
        if (!told.empty()) own = told;
      }
      known->removed.reset();
      if (!facts_.drill) noteDeviceVerdict(*known, entry);
    }
    std::ranges::stable_sort(whole_.devices, {}, &DeviceHistory::name);
    noteRemovals();
  }

  void noteDeviceVerdict(DeviceHistory& device, const ResultEntry& entry) {
    const auto fault = facts_.faults.find(device.uuid);
    const bool failed = fault != facts_.faults.end();
    if (!failed && facts_.verdict != Verdict::Passed) return;
    noteFigures(device.figures, device.name, entry, std::max<size_t>(1, kDeviceFigures / facts_.gpus.size()));
    appendWithin(device.history,
                 {now_, failed ? "Failed" : "Passed", {failed ? fault->second : ""}, facts_.campaign},
                 kDeviceEntries);
    if (failed && !entry.isRetest) ++device.offences;
  }

  /// A second failure adds to the first, so that no retest has fewer tests to pass.
  void quarantine(const ResultEntry& entry) {
    const auto before = record_.quarantine && !record_.quarantine->drill ? *record_.quarantine : Quarantine{};
    const bool corrupted = facts_.corrupted && !facts_.drill;
    Quarantine next{.time = now_,
                    .campaign = facts_.campaign,
                    .resultUid = entry.result.uid,
                    .cause = shortCause(),
                    .drill = facts_.drill && before.resultUid.empty(),
                    .needsReplacement = before.needsReplacement || corrupted,
                    .retestSpec = joinWork(entry.retestSpec, before.retestSpec)};
    for (const auto& reason : {before.cause.reason, before.graverReason}) {
      const auto& gravest = next.graverReason.empty() ? next.cause.reason : next.graverReason;
      if (!reason.empty() && reasons::isGraver(reason, gravest)) next.graverReason = reason;
    }
    if (before.resultUid.empty() && !entry.failedTest.empty()) {
      next.schedule = entry.schedule;
      next.test = entry.failedTest;
    }
    next.blamed = blameDevices(whole_, before, facts_, now_);
    record_.verdict = Verdict::Failed;
    record_.cause = next.cause;
    record_.quarantine = std::make_shared<const Quarantine>(std::move(next));
    whole_.evidence = facts_.evidence;
  }

  /// The test was at fault, so nothing is held against the node or its GPUs.
  void retract(const Quarantine& ended) {
    record_.offences = std::max(0, record_.offences - 1);
    for (auto& check : record_.checks) {
      if (check.schedule == ended.schedule) check.tested.reset();
    }
    std::erase_if(record_.badDevices, [&](const BadDevice& device) { return device.time == ended.time; });
    std::erase_if(record_.recorded,
                  [&](const std::string& key) { return key.starts_with(ended.resultUid + "/"); });
    for (auto& device : whole_.devices) {
      const auto wasBlamed = [&](const HistoryEntry& entry) {
        return entry.campaign == ended.campaign && entry.event == "Failed";
      };
      device.offences =
          std::max(0, device.offences - static_cast<int>(std::erase_if(device.history, wasBlamed)));
    }
  }

  WholeRecord& whole_;
  NodeRecord& record_;
  const UpdateRecord& update_;
  const ResultFacts& facts_;
  Time now_;
};

}  // namespace

void chronicle(WholeRecord& record, const UpdateRecord& update, const ResultFacts& facts) {
  if (record.standing.nodeUid != update.nodeUid) {
    record = {.standing = {.nodeUid = update.nodeUid, .badDevices = std::move(record.standing.badDevices)}};
  }
  record.standing.goneSince.reset();
  std::visit(Chronicler{record, update, facts}, update.entry);
}

}  // namespace burnin
