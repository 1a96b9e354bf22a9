#include "core/formats/training_names.hpp"
#include "core/kinds/flags.hpp"
#include "core/kinds/kind_list.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;
using nlohmann::json;

Flags flagsOf(const json& settings) {
  Flags flags;
  for (const auto& [name, flag] : {std::pair{"model", "--model"},
                                   {"size", "--size"},
                                   {"precision", "--precision"},
                                   {"mode", "--mode"},
                                   {"batchSize", "--batch-size"},
                                   {"seed", "--seed"},
                                   {"steps", "--steps"},
                                   {"duration", "--duration"},
                                   {"warmupSteps", "--warmup-steps"},
                                   {"fingerprintInterval", "--fingerprint-interval"},
                                   {"cpuRanks", "--cpu-ranks"},
                                   {"reference", "--reference"}}) {
    const auto& value = member(settings, name);
    if (value.is_null()) continue;
    flags.insert(flags.end(),
                 {flag, value.is_string() ? value.get<std::string>()
                                          : std::to_string(wholeNumberOf<int64_t>(value, name))});
  }
  addLaunchFlags(flags, settings, defaults::kTrainingPin);
  return flags;
}

class Training final : public TestKind {
 public:
  explicit Training(const json& settings)
      : image_(field<std::string>(settings, "image")),
        reference_(field<std::string>(settings, "reference")),
        seed_(field<uint64_t>(settings, "seed", defaults::kTrainingSeed)),
        steps_(countField(settings, "steps")),
        duration_(durationField(settings, "duration", training::kDuration)),
        target_(optionalField<double>(settings, "targetStepTimeMs")),
        isDistributed_(field<std::string>(settings, "mode", defaults::kTrainingMode) == "Distributed"),
        flags_(flagsOf(settings)) {
    if (const auto percentage = optionalField<std::string>(settings, "tolerance"))
      tolerance_ = std::stod(*percentage) / 100;
  }

  std::string_view name() const override { return "training"; }

  // A tie between two devices is settled by training again.
  Duration defaultTimeout() const override {
    return 15min + (steps_ ? Duration{*steps_ * 10s} : 2 * duration_);
  }

  Duration usualDuration(int /*groupSize*/) const override {
    return 1min + (steps_ ? Duration{*steps_ * 300ms} : duration_);
  }

  bool canInject(std::string_view fault) const override {
    return std::ranges::count(training::kFaults, fault) > 0;
  }

  uint64_t seedUsed(uint64_t /*offered*/) const override { return seed_; }

  std::vector<Limit> defaultLimits(const Hardware& hardware) const override {
    const double tolerance = tolerance_.value_or(kUsualLimit);
    std::vector<Limit> limits;
    // CPUs are shared, so their speeds say little.
    if (hardware.devices > 0 || tolerance_) {
      // Ranks that train together wait for the slowest, which only its own share of the step shows.
      if (isDistributed_) {
        limits.push_back({.measurement = "computeTimeMs",
                          .worseThanPeers = tolerance,
                          .groupSize = 1,
                          .higherIsWorse = true});
      }
      limits.push_back({.measurement = "stepTimeMs", .worseThanPeers = tolerance, .higherIsWorse = true});
    }
    if (!target_) return limits;
    limits.push_back({.measurement = "stepTimeMs", .max = *target_ * (1 + tolerance)});
    if (tolerance > kUsualWarning)
      limits.push_back(
          {.measurement = "stepTimeMs", .max = *target_ * (1 + kUsualWarning), .severity = Severity::Warn});
    return limits;
  }

  std::vector<std::string> measurements() const override {
    return {"stepTimeMs",         "computeTimeMs", "samplesPerSecond",
            "fingerprintPercent", "steps",         "referenceSteps"};
  }

  Invocation invocation(const RunInputs& inputs) const override {
    auto arguments = commandLine(name(), inputs.devices, flags_);
    if (!inputs.fault.empty()) arguments.insert(arguments.end(), {"--inject", inputs.fault});
    if (!inputs.faultNode.empty()) arguments.insert(arguments.end(), {"--inject-on", inputs.faultNode});
    return {.image = image_,
            .chartImage = inputs.devices > 0 ? "training" : "trainingCpu",
            .arguments = std::move(arguments),
            .usesMpi = true,
            .needsNodeName = true,
            .configMap = reference_.empty() ? "" : training::kReferencePrefix + reference_};
  }

 private:
  std::string image_;
  std::string reference_;
  uint64_t seed_;
  std::optional<int64_t> steps_;
  Duration duration_;
  std::optional<double> target_;
  std::optional<double> tolerance_;
  bool isDistributed_;
  Flags flags_;
};

}  // namespace

std::shared_ptr<const TestKind> readTraining(const json& settings) {
  return std::make_shared<Training>(settings);
}

}  // namespace burnin
