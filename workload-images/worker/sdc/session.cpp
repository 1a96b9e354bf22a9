#include "workload-images/worker/sdc/session.hpp"

#include <algorithm>
#include <thread>

#include "core/api/reasons.hpp"

namespace burnin::sdc {

Session::Session(Options options, Devices devices) : options_(std::move(options)), slots_(devices.size()) {
  for (size_t device = 0; device < size(); ++device) {
    record_.devices.push_back({.info = devices[device]->info()});
    slots_[device].unprepared = std::move(devices[device]);
  }
}

void Session::prepare(size_t device) {
  catchingTrouble(device, [&] {
    auto& slot = slots_[device];
    slot.rig = std::make_unique<Rig>(std::move(slot.unprepared), kernelsNamed(options_.kernels),
                                     options_.memoryPercent, size() - 1);
    slot.runner.emplace(options_, *slot.rig);
    slot.rig->workspace().heartbeat = [&slot] { ++slot.heartbeats; };
    const std::scoped_lock lock(mutex_);
    auto& record = record_.devices[device];
    record.platform = slot.rig->platform();
    record.kernels = slot.rig->kernels();
    record.refusedKernels = slot.rig->refused();
    record.memoryPercent = slot.rig->memoryPercent();
  });
}

void Session::begin() {
  const std::scoped_lock lock(mutex_);
  for (auto& receiver : slots_) {
    for (auto& sender : slots_) receiver.rig->receiveFrom(*sender.rig);
  }
  for (const auto& device : record_.devices) {
    const auto alike = std::ranges::count(record_.devices, device.platform, &DeviceRecord::platform);
    auto& comparison = comparisons_.try_emplace(device.platform, alike, device.kernels.size()).first->second;
    for (size_t kernel = 0; kernel < device.kernels.size(); ++kernel) {
      if (!device.kernels[kernel].knownBug.empty()) comparison.distrust(kernel);
    }
  }
  start_ = options_.clock();
}

void Session::work(size_t device) {
  catchingTrouble(device, [&] { runUntilTheEnd(device); });
}

void Session::catchUp(size_t device) {
  // A hung device's thread may still be at work.
  if (const std::scoped_lock lock(mutex_); record_.devices[device].trouble) return;
  catchingTrouble(device, [&] {
    auto& slot = slots_[device];
    while (true) {
      const auto [at, isAwaited] = nextCaseOf(device);
      if (!isAwaited) return;
      slot.rig->workspace().device->attach();
      if (!runNextCase(device, *slot.runner, at, {.slice = {}})) return;
    }
  });
}

std::pair<Case, bool> Session::nextCaseOf(size_t device) {
  const std::scoped_lock lock(mutex_);
  const Case next = record_.devices[device].next;
  return {next, comparisonOf(device).awaits(next)};
}

void Session::runUntilTheEnd(size_t device) {
  auto& hardware = *slots_[device].rig->workspace().device;
  auto& runner = *slots_[device].runner;
  hardware.attach();
  if (options_.rehearse || !options_.fault.empty()) rehearse(device, runner);
  hardware.startFault();

  const Seconds duration = options_.duration;
  for (bool open = true; open && runner.hasWork() && !cancelled_;) {
    const auto [at, isAwaited] = nextCaseOf(device);
    // However short the run, it has one whole iteration, and that one is as short as can be.
    const bool first = at.iteration == 0;
    const auto began = elapsed();
    const auto turn = first || isAwaited ? Turn{.slice = {}} : turnAt(options_.load, duration, began);
    if (!first && began + turn.wait >= duration) return;
    std::this_thread::sleep_for(turn.wait);

    const auto hot = turn.heatPhase ? runner.caseForHeat(*turn.heatPhase) : std::nullopt;
    open = hot ? heat(device, runner, *hot, turn) : runNextCase(device, runner, at, turn);
    const auto power = hardware.powerShare();
    const std::scoped_lock lock(mutex_);
    record_.elapsed = elapsed();
    record_.devices[device].addPower(power, record_.elapsed - began - turn.wait, turn.wait);
  }
}

/// An injected fault plays a device that goes bad, since one that was never right cannot be blamed alone.
void Session::rehearse(size_t device, Runner& runner) {
  for (size_t kernel = 0; kernel < slots_[device].rig->kernels().size(); ++kernel) {
    if (!runner.run({0, kernel}, {}).isRight()) continue;
    const std::scoped_lock lock(mutex_);
    comparisonOf(device).addWitness(kernel);
  }
}

bool Session::runNextCase(size_t device, Runner& runner, const Case& at, const Turn& turn) {
  // Results can be compared only once all have them, so a device that falls behind repeats less.
  const auto outcome = runner.run(at, at.iteration + 1 < furthestIteration_ ? Seconds{} : turn.slice);
  const std::scoped_lock lock(mutex_);
  if (closed_) return false;
  auto& record = record_.devices[device];
  comparisonOf(device).add(device, at, outcome);
  record.add(outcome, !turn.pulsed || options_.load == Load::Pulsed);
  furthestIteration_ = std::max<uint64_t>(furthestIteration_, record.next.iteration);
  return true;
}

bool Session::heat(size_t device, Runner& runner, const Case& at, const Turn& turn) {
  std::unique_lock lock(mutex_);
  auto& record = record_.devices[device];
  record.heating = at;
  lock.unlock();
  const auto outcome = runner.heat(at, turn.slice);
  lock.lock();
  if (closed_) return false;
  record.heating.reset();
  // Its speed is left out: like devices may choose different products, and would then seem to differ.
  record.countProducts(outcome);
  if (outcome.corruption) comparisonOf(device).addRelapse(device, at, *outcome.corruption);
  return true;
}

void Session::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (auto& [platform, comparison] : comparisons_) comparison.close();
}

std::optional<Corruption> Session::explain(const Ruling& outvoted) {
  const auto sampleOn = [&](size_t device) {
    auto& rig = *slots_[device].rig;
    rig.workspace().device->attach();
    return rig.check(outvoted.at.kernel).sample(seedOf(options_, rig, outvoted.at));
  };
  const auto right = sampleOn(outvoted.majority.front());
  const auto wrong = sampleOn(outvoted.device);
  return slots_[outvoted.device].rig->check(outvoted.at.kernel).compare(right, wrong);
}

void Session::setTrouble(size_t device, const Inconclusive& trouble) {
  const std::scoped_lock lock(mutex_);
  auto& recorded = record_.devices[device].trouble;
  if (!recorded) recorded = trouble;
}

void Session::catchingTrouble(size_t device, const std::function<void()>& stage) {
  try {
    stage();
  } catch (const Inconclusive& trouble) {
    setTrouble(device, trouble);
  } catch (const std::exception& error) {
    setTrouble(device, Inconclusive(reasons::kBackendError, error.what()));
  }
}

bool Session::hasTrouble() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(record_.devices, [](const auto& device) { return device.trouble.has_value(); });
}

bool Session::blamesADevice() const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(comparisons_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.rulings(), &Ruling::blames);
  });
}

Record Session::record() const {
  const std::scoped_lock lock(mutex_);
  auto record = record_;
  for (const auto& [platform, comparison] : comparisons_) {
    std::ranges::copy(comparison.rulings(), std::back_inserter(record.rulings));
    record.fingerprints[platform] = comparison.fingerprints();
  }
  return record;
}

}  // namespace burnin::sdc
