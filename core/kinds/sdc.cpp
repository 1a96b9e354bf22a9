#include <fmt/format.h>

#include "core/api/defaults.hpp"
#include "core/api/json_fields.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

class Sdc final : public TestKind {
 public:
  explicit Sdc(const nlohmann::json& settings)
      : duration_(durationField(settings, "duration", defaults::kSdcDuration)),
        hangTimeout_(durationField(settings, "hangTimeout", {})),
        backend_(optionalField<std::string>(settings, "backend")),
        kernels_(field<std::vector<std::string>>(settings, "kernels")),
        load_(optionalField<std::string>(settings, "load")),
        memoryPercent_(optionalField<int>(settings, "memoryPercent")) {}

  std::string_view name() const override { return "sdc"; }

  // A device that hangs at the very end must still get its verdict.
  Duration defaultTimeout() const override { return duration_ + hangTimeout_ + 5min; }

  Duration usualDuration(int /*groupSize*/) const override { return duration_ + 20s; }

  bool canInject(std::string_view fault) const override {
    return fault != "weight-flip" && fault != "stray-flip" && !fault.starts_with("host-");
  }

  /// One kernel for each of the FP64 units, the tensor cores, the memory and the link to the host.
  std::vector<Limit> defaultLimits(const Hardware& hardware) const override {
    // A short run times too few products, and CPUs are shared.
    if (hardware.devices == 0 || backend_ == "cpu" || duration_ < 1min) return {};
    return {
        {.measurement = "gflopsKnownFp64", .worseThanPeers = kUsualLimit},
        {.measurement = "gflopsAgreeBf16", .worseThanPeers = kUsualLimit},
        {.measurement = "bandwidthMemory", .worseThanPeers = kUsualLimit},
        // GPUs share their way to the host, so copies vary more. A link at half its speed is far past this.
        {.measurement = "bandwidthToHost", .worseThanPeers = 0.25},
        {.measurement = "bandwidthFromHost", .worseThanPeers = 0.25}};
  }

  std::vector<std::string> measurements() const override {
    std::vector<std::string> names{
        "gflopsPerNode",    "gopsKnownInt8",     "gopsAgreeInt8",       "gopsCoresFp32",
        "gopsCoresFp64",    "gopsInteger",       "gopsTranscendental",  "gopsShuffle",
        "gopsSharedMemory", "bandwidthMemory",   "bandwidthToHost",     "bandwidthFromHost",
        "bandwidthToPeer",  "bandwidthFromPeer", "memoryTestedPercent", "fullPowerPercent",
        "productsChecked",  "wrongProducts",     "iterations",          "seconds"};
    for (const std::string precision : {"Fp64", "Fp32", "Tf32", "Fp16", "Bf16", "Fp8"})
      names.insert(names.end(), {"gflopsKnown" + precision, "gflopsAgree" + precision});
    return names;
  }

  Invocation invocation(const RunInputs& inputs) const override {
    const auto backend = backend_.value_or(inputs.devices > 0 ? "cuda" : "cpu");
    const bool onGpus = backend == "cuda";
    std::vector<std::string> arguments{"sdc"};
    const auto add = [&](const char* flag, const std::string& value) {
      arguments.insert(arguments.end(), {flag, value});
    };
    add("--backend", backend);
    add("--duration", formatDuration(duration_));
    add("--seed", std::to_string(inputs.seed));
    if (onGpus && inputs.devices > 0) add("--devices", std::to_string(inputs.devices));
    if (!kernels_.empty()) add("--kernels", fmt::format("{}", fmt::join(kernels_, ",")));
    if (load_) add("--load", *load_);
    if (memoryPercent_) add("--memory-percent", std::to_string(*memoryPercent_));
    if (hangTimeout_ != Duration{}) add("--hang-timeout", formatDuration(hangTimeout_));
    if (!inputs.fault.empty()) add("--inject", inputs.fault);
    return {.chartImage = onGpus ? kWorkerCudaImage : kWorkerImage, .arguments = std::move(arguments)};
  }

 private:
  Duration duration_;
  /// Zero leaves it to the worker.
  Duration hangTimeout_;
  std::optional<std::string> backend_;
  std::vector<std::string> kernels_;
  std::optional<std::string> load_;
  std::optional<int> memoryPercent_;
};

}  // namespace

std::shared_ptr<const TestKind> readSdc(const nlohmann::json& settings) {
  return std::make_shared<Sdc>(settings);
}

}  // namespace burnin
