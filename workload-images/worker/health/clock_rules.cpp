#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/health/rules.hpp"

namespace burnin::worker {
namespace {

constexpr uint64_t kSustainedReadings = 10;
constexpr uint64_t kSustainedThermalCapReadings = 60;
// The general slowdown bit also shows for a moment when clocks change.
constexpr uint64_t kPassingReadings = 2;

std::pair<const char*, const char*> reasonAndCauseOf(Slowdown kind) {
  switch (kind) {
    case Slowdown::HardwareThermal:
      return {reasons::kThermalSlowdown, "the hardware's protection against heat"};
    case Slowdown::SoftwareThermal:
      return {reasons::kThermalSlowdown, "the driver's temperature cap"};
    case Slowdown::PowerBrake:
      return {reasons::kPowerBrake, "the system's power brake"};
    case Slowdown::Hardware:
      break;
  }
  return {reasons::kHardwareSlowdown, "a hardware slowdown"};
}

bool isSustained(const GpuHistory& gpu, Slowdown kind, const Spells& spells) {
  // The driver's cap trims the clock in small steps, and well-cooled GPUs touch it at times.
  if (kind == Slowdown::SoftwareThermal) {
    return spells.readings >= kSustainedThermalCapReadings && spells.readings * 2 >= gpu.busyReadings;
  }
  return spells.longest >= kSustainedReadings ||
         (spells.readings >= kSustainedReadings && spells.readings * 10 >= gpu.readings);
}

/// Passive cards that slow down under full load when healthy, and that DCGM excuses too.
bool isByDesign(const GpuHistory& gpu, Slowdown kind) {
  constexpr unsigned kT4 = 0x1eb8, kPassiveRtx = 0x1e78, kRtx6000 = 0x1e30, kV100s = 0x1df6;
  const auto id = gpu.snapshot.deviceId;
  return id == kT4 || id == kPassiveRtx || id == kRtx6000 ||
         (id == kV100s && kind == Slowdown::SoftwareThermal);
}

/// The cap also answers to the memory, and can hold while the core is cool.
std::string heatOf(const GpuHistory& gpu, Slowdown kind) {
  if ((kind != Slowdown::HardwareThermal && kind != Slowdown::SoftwareThermal) || !gpu.maxTemperatureCelsius)
    return "";
  const auto& memory = gpu.maxMemoryTemperatureCelsius;
  return fmt::format("; the core reached {:.0f} °C{}", *gpu.maxTemperatureCelsius,
                     memory ? fmt::format(" and the memory {:.0f} °C", *memory) : "");
}

}  // namespace

void judgeClocks(const GpuHistory& gpu, const NodeHistory& node, DeviceFindings& findings) {
  for (const auto& [kind, spells] : gpu.slowdowns) {
    const bool mayPass = kind == Slowdown::Hardware || kind == Slowdown::SoftwareThermal;
    if (spells.readings <= (mayPass ? kPassingReadings : 0)) continue;
    const auto [reason, cause] = reasonAndCauseOf(kind);
    findings.add(isSustained(gpu, kind, spells) && !isByDesign(gpu, kind) ? Severity::Fail : Severity::Warn,
                 reason,
                 fmt::format("{} lowered the clock in {} of {} readings{}", cause, spells.readings,
                             gpu.readings, heatOf(gpu, kind)));
  }
  const auto limit = gpu.snapshot.powerLimitWatts;
  const auto hasHigherLimit = [&](const GpuHistory& other) { return other.snapshot.powerLimitWatts > limit; };
  if (limit && mostSiblings(gpu, node, hasHigherLimit)) {
    findings.warn(reasons::kPowerLimitLow,
                  fmt::format("the power limit of {:.0f} W is below its siblings'", *limit));
  }
}

}  // namespace burnin::worker
