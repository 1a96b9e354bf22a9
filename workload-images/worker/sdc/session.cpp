#include "workload-images/worker/sdc/session.hpp"

#include <algorithm>
#include <thread>

#include "core/api/digest.hpp"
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
    juries_.try_emplace(device.platform, alike, device.kernels.size());
  }
  start_ = Clock::now();
}

void Session::work(size_t device) {
  catchingTrouble(device, [&] { runUntilTheEnd(device); });
}

void Session::runUntilTheEnd(size_t device) {
  auto& rig = *slots_[device].rig;
  rig.workspace().device->attach();
  const Seconds duration = options_.duration;
  for (Case at; !rig.kernels().empty() && !cancelled_;) {
    // However short the run, it has one whole iteration, and that one is as short as can be.
    const bool first = at.iteration == 0;
    const Seconds elapsed = Clock::now() - start_;
    auto turn = first ? Turn{.slice = {}} : turnAt(options_.load, duration, elapsed);
    // Results can be compared only once all have them, so a device that falls behind repeats less.
    if (at.iteration + 1 < furthestIteration_) turn.slice = {};
    if (!first && elapsed + turn.wait >= duration) return;
    std::this_thread::sleep_for(turn.wait);

    auto& check = rig.check(at.kernel);
    auto outcome = check.run({seedOf(rig, at), turn.slice, first});
    // Repeats share their operands, so an error in those looks like software's until all is done again.
    if (outcome.corruption && outcome.corruption->consistent) {
      ++slots_[device].heartbeats;
      outcome.corruption->consistent = check.run({seedOf(rig, at), turn.slice}).corruption.has_value();
    }
    ++slots_[device].heartbeats;
    const std::scoped_lock lock(mutex_);
    if (closed_) return;
    auto& record = record_.devices[device];
    juries_.at(record.platform).add(device, at, outcome);
    record.add(outcome, !turn.pulsed || options_.load == Load::Pulsed);
    record_.elapsed = Clock::now() - start_;
    at = record.next;
    furthestIteration_ = std::max<uint64_t>(furthestIteration_, at.iteration);
  }
}

void Session::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (auto& [platform, comparison] : juries_) comparison.close();
}

std::optional<Corruption> Session::explain(const Ruling& outvoted) {
  const auto sampleOn = [&](size_t device) {
    auto& rig = *slots_[device].rig;
    rig.workspace().device->attach();
    return rig.check(outvoted.at.kernel).sample(seedOf(rig, outvoted.at));
  };
  const auto right = sampleOn(outvoted.majority.front());
  const auto wrong = sampleOn(outvoted.device);
  return slots_[outvoted.device].rig->check(outvoted.at.kernel).compare(right, wrong);
}

Word Session::seedOf(const Rig& rig, const Case& at) const {
  return randomWord(options_.seedOf(at.iteration), digest(rig.kernels()[at.kernel].name));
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
  return std::ranges::any_of(juries_, [](const auto& entry) {
    return std::ranges::any_of(entry.second.rulings(), &Ruling::blames);
  });
}

Record Session::record() const {
  const std::scoped_lock lock(mutex_);
  auto record = record_;
  for (const auto& [platform, comparison] : juries_) {
    std::ranges::copy(comparison.rulings(), std::back_inserter(record.rulings));
    record.fingerprints[platform] = comparison.fingerprints();
  }
  return record;
}

}  // namespace burnin::sdc
