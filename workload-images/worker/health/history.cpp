#include "workload-images/worker/health/history.hpp"

#include <algorithm>
#include <utility>

namespace burnin::worker {
namespace {

constexpr unsigned kBusyPercent = 50;

template <typename Number>
void raise(std::optional<Number>& highest, std::optional<Number> value) {
  highest = std::max(highest, value);
}

void addSnapshot(GpuHistory& gpu, const GpuSnapshot& snapshot) {
  const auto earlier = std::exchange(gpu.snapshot, snapshot);
  // These do not heal during a test, but a failing GPU may stop telling of them.
  gpu.snapshot.remapFailed |= earlier.remapFailed;
  gpu.snapshot.sramThresholdExceeded |= earlier.sramThresholdExceeded;
  gpu.snapshot.unrepairableMemory |= earlier.unrepairableMemory;
  gpu.snapshot.retiredPages = std::max(earlier.retiredPages, snapshot.retiredPages);
  if (earlier.recovery >= RecoveryAction::Reset)
    gpu.snapshot.recovery = std::max(earlier.recovery, snapshot.recovery);
  gpu.corrected.add(snapshot.corrected);
  gpu.uncorrected.add(snapshot.uncorrected);
  gpu.lifetimeCorrected.add(snapshot.lifetimeCorrected);
  gpu.lifetimeUncorrected.add(snapshot.lifetimeUncorrected);
  gpu.pcieReplays.add(snapshot.pcieReplays);
  for (const auto& [index, link] : snapshot.nvlinks) {
    auto& history = gpu.nvlinks[index];
    history.up = link.up;
    history.wasUp |= link.up;
    history.toSwitch |= link.toSwitch;
    history.recoveries.add(link.recoveries);
    history.errors.add(link.errors);
  }
}

void addSlowdowns(GpuHistory& gpu, const std::vector<Slowdown>& slowdowns, bool busy) {
  ++gpu.readings;
  if (busy) ++gpu.busyReadings;
  bool slowed = false;
  for (const auto kind :
       {Slowdown::Hardware, Slowdown::HardwareThermal, Slowdown::PowerBrake, Slowdown::SoftwareThermal}) {
    // The driver's thermal cap costs an idle GPU nothing.
    const bool holds = std::ranges::count(slowdowns, kind) > 0 && (busy || kind != Slowdown::SoftwareThermal);
    gpu.slowdowns[kind].add(holds);
    slowed |= holds;
  }
  if (slowed) ++gpu.slowedReadings;
}

}  // namespace

void Growth::add(std::optional<uint64_t> value) {
  if (!value) return;
  if (last_) {
    total_ += *value >= *last_ ? *value - *last_ : *value;
  } else {
    first_ = *value;
  }
  last_ = value;
}

void Spells::add(bool holds) {
  current = holds ? current + 1 : 0;
  longest = std::max(longest, current);
  if (holds) ++readings;
}

void PcieFigure::add(std::optional<unsigned> value, bool busy) {
  // Some virtual machines report 0.
  if (value.value_or(0) == 0) return;
  raise(bestSeen, value);
  if (!busy) return;
  candidateReadings = value == candidate ? candidateReadings + 1 : 1;
  candidate = *value;
  if (candidateReadings < kReadingsToSettle) return;
  settled = value;
  raise(bestSettled, settled);
}

void GpuHistory::add(const GpuReading& reading) {
  access = reading.access;
  worstAccess = std::max(worstAccess, access);
  error = reading.error;
  if (reading.snapshot) addSnapshot(*this, *reading.snapshot);

  const bool busy = reading.busyPercent >= kBusyPercent;
  pcieWidth.add(reading.pcieWidth, busy);
  pcieGeneration.add(reading.pcieGeneration, busy);
  if (reading.slowdowns) addSlowdowns(*this, *reading.slowdowns, busy);
  raise(maxPowerWatts, reading.powerWatts);
  raise(maxTemperatureCelsius, reading.temperatureCelsius);
  raise(maxMemoryTemperatureCelsius, reading.memoryTemperatureCelsius);
  if (busy && reading.clockMhz) {
    busyClockSum += *reading.clockMhz;
    ++busyClocks;
  }
}

size_t GpuHistory::nvlinksUp() const {
  return std::ranges::count_if(nvlinks, [](const auto& link) { return link.second.up; });
}

bool GpuHistory::hasSwitchedLinks() const {
  return std::ranges::any_of(nvlinks, [](const auto& link) { return link.second.toSwitch; });
}

uint64_t GpuHistory::newCorrected() const {
  return (corrected.known() ? corrected : lifetimeCorrected).total();
}

uint64_t GpuHistory::newUncorrected() const {
  return (uncorrected.known() ? uncorrected : lifetimeUncorrected).total();
}

void PortHistory::add(const PortReading& reading) {
  gone = false;
  for (const auto& [name, counter] : reading.counters) {
    counters[name].add(counter.value);
    if (counter.saturated) saturated.insert(name);
  }
  if (identity.name.empty() || reading.state == PortState::Active) {
    identity = reading.identity;
    virtualFunction = reading.virtualFunction;
  }
  if (reading.state == PortState::Unknown) return;
  if (state == PortState::Active && reading.state == PortState::Down) ++dropsSeen;
  state = reading.state;
  if (state != PortState::Active) return;
  wasActive = true;
  gigabits = reading.gigabits;
  raise(bestGigabits, gigabits);
}

uint64_t PortHistory::drops() const {
  const auto counted = counters.find(kLinkDowned);
  return std::max(dropsSeen, counted != counters.end() ? counted->second.total() : 0);
}

uint64_t PortHistory::newErrors() const {
  uint64_t errors = 0;
  for (const auto& [name, growth] : counters) errors += name == kLinkDowned ? 0 : growth.total();
  return errors;
}

void ErrorHistory::add(const ErrorCounts& counts) {
  fatal.add(counts.fatal);
  nonFatal.add(counts.nonFatal);
  corrected.add(counts.corrected);
}

Slot NodeHistory::slotOf(const GpuHistory& gpu) const {
  const auto found = slots.find(gpu.identity.pciAddress);
  return found == slots.end() || gpu.snapshot.inVirtualMachine ? Slot{} : found->second;
}

const GpuHistory* NodeHistory::gpuAt(std::string_view address) const {
  const auto found = std::ranges::find_if(gpus, [&](const GpuHistory& gpu) {
    return !address.empty() && gpu.identity.pciAddress.starts_with(address);
  });
  return found != gpus.end() ? &*found : nullptr;
}

void NodeHistory::add(const std::vector<PortReading>& readings) {
  for (auto& [name, port] : ports) port.gone = true;
  for (const auto& reading : readings) ports[reading.identity.name].add(reading);
}

}  // namespace burnin::worker
