#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

class Host final : public TestKind {
 public:
  explicit Host(const nlohmann::json& settings)
      : image_(field<std::string>(settings, "image")),
        duration_(durationField(settings, "duration", defaults::kHostDuration)),
        flags_{"--duration", formatDuration(duration_), "--memory-percent",
               std::to_string(field(settings, "memoryPercent", defaults::kHostMemoryPercent))} {
    addEach(flags_, "--folder", settings, "folders");
  }

  std::string_view name() const override { return "host"; }

  // Filling and checking terabytes takes minutes on top.
  Duration defaultTimeout() const override { return duration_ + 10min; }

  Duration usualDuration(int /*groupSize*/) const override { return duration_ + 20s; }

  bool canInject(std::string_view fault) const override { return fault.starts_with("host-"); }

  std::vector<Limit> defaultLimits(const Hardware& hardware) const override {
    // Machines without GPUs are shared, and a short run measures little.
    if (hardware.devices == 0 || duration_ < 1min) return {};
    // A memory channel that is lost or slowed costs an eighth or more. Disks vary with their make, wear and
    // other users.
    return {{.measurement = "bandwidthHostMemory", .worseThanPeers = 0.10},
            {.measurement = "latencyHostMemoryNs", .worseThanPeers = 0.20, .higherIsWorse = true},
            {.measurement = "bandwidthDiskWrite", .worseThanPeers = 0.50, .severity = Severity::Warn},
            {.measurement = "bandwidthDiskRead", .worseThanPeers = 0.40, .severity = Severity::Warn}};
  }

  std::vector<std::string> measurements() const override {
    return {"bandwidthHostMemory",
            "latencyHostMemoryNs",
            "bandwidthDiskWrite",
            "bandwidthDiskRead",
            "memoryTestedGib",
            "memoryCheckedGib",
            "seconds"};
  }

  Invocation invocation(const RunInputs& inputs) const override {
    auto arguments = commandLine(name(), inputs.devices, flags_);
    if (!inputs.fault.empty()) arguments.insert(arguments.end(), {"--inject", inputs.fault});
    return {.image = image_, .chartImage = "tools", .arguments = std::move(arguments), .needsScratch = true};
  }

 private:
  std::string image_;
  Duration duration_;
  Flags flags_;
};

}  // namespace

std::shared_ptr<const TestKind> readHost(const nlohmann::json& settings) {
  return std::make_shared<Host>(settings);
}

}  // namespace burnin
