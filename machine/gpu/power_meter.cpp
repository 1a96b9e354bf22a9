#include "machine/gpu/power_meter.hpp"

namespace burnin {

PowerMeter::PowerMeter(const std::string& uuid) { nvml_.require(nvml::kByUuid, uuid.c_str(), &device_); }

std::optional<Power> PowerMeter::read() const {
  unsigned draw = 0;
  unsigned limit = 0;
  if (nvml_.call(nvml::kPowerUsage, device_, &draw) != nvml::Status::Success ||
      nvml_.call(nvml::kPowerLimit, device_, &limit) != nvml::Status::Success) {
    return std::nullopt;
  }
  return Power{draw / 1000.0, limit / 1000.0};
}

}  // namespace burnin
