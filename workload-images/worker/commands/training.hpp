#pragma once

#include "core/formats/training_names.hpp"
#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/training/training.hpp"

namespace burnin::worker {

inline void addChoice(CLI::App& command, const std::string& name, std::string& value, const auto& choices,
                      const std::string& description) {
  command.add_option(name, value, description)
      ->check(CLI::IsMember(std::vector<std::string>(choices.begin(), choices.end())));
}

/// Supplies the defaults that depend on the devices, and refuses what the campaign's schema would.
inline void completeTraining(TrainingOptions& options, const MpiOptions& mpi, bool onGpus) {
  if (options.size.empty()) options.size = onGpus ? "Medium" : "Tiny";
  if (options.precision.empty()) options.precision = onGpus ? "BF16" : "FP32";
  options.pinsCpuRanks = mpi.pin && mpi.affinities.cpus.empty();
  if (options.precision == "FP8" && options.model != "GEMM")
    throw CLI::ValidationError("--precision", "only the model GEMM trains in FP8");
  if (!onGpus && (options.precision == "FP8" || options.precision == "TF32" || options.size == "Fill"))
    throw CLI::ValidationError("--devices", "TF32, FP8 and the size Fill need GPUs");
  if (onGpus && options.cpuRanks) throw CLI::ValidationError("--cpu-ranks", "it needs --devices 0");
  if (options.steps && *options.steps <= options.warmupSteps)
    throw CLI::ValidationError("--steps", "it must be more than --warmup-steps");
}

inline void addTraining(CLI::App& app) {
  static MpiTestOptions options;
  static TrainingOptions settings;
  auto& command =
      addMpiTest(app, "training", "Train a model with PyTorch, and compare the devices' bits", options);
  addChoice(command, "--model", settings.model, training::kModels, settings.model + " by default");
  addChoice(command, "--size", settings.size, training::kSizes, "Medium by default, or Tiny on CPUs");
  addChoice(command, "--precision", settings.precision, training::kPrecisions,
            "BF16 by default, or FP32 on CPUs");
  addChoice(command, "--mode", settings.mode, training::kModes,
            "Each device alone, or all together; " + settings.mode + " by default");
  addParsed(command, "--batch-size", settings.batchSize, between(1, 1'000'000),
            "Samples for each device and step");
  addParsed(command, "--seed", settings.seed, between(0, INT32_MAX),
            "Of the weights and the data; " + std::to_string(settings.seed));
  auto* steps =
      addParsed(command, "--steps", settings.steps, between<uint64_t>(1, 100'000'000), "With the warm-up");
  addParsed(command, "--duration", settings.duration, positiveDuration,
            "And on to the next fingerprint; " + formatDuration(settings.duration))
      ->excludes(steps);
  addParsed(command, "--warmup-steps", settings.warmupSteps, between<uint64_t>(0, 100'000),
            "Not timed; " + std::to_string(settings.warmupSteps));
  addParsed(command, "--fingerprint-interval", settings.fingerprintInterval, between(1, 10'000),
            "In steps; " + std::to_string(settings.fingerprintInterval));
  addParsed(command, "--cpu-ranks", settings.cpuRanks, between(1, 1024),
            "With --devices 0; one for each CPU");
  addParsed(command, "--reference", settings.reference, hostName,
            "Compare with NAME.json in the reference folder");
  command.add_option("--reference-folder", settings.referenceFolder, "Where references are")
      ->envname("BURNIN_REFERENCES")
      ->capture_default_str();
  addChoice(command, "--inject", settings.fault, training::kFaults, "A fault for the node's last rank");
  command.add_option("--inject-on", settings.faultNode, "In a group, the node that gets it")
      ->needs("--inject");
  command.callback([] {
    completeTraining(settings, options.mpi, options.test.watch.devices > 0);
    runMpiTest(options, [](MpiJob& job) { return runTraining(settings, job); });
  });
}

}  // namespace burnin::worker
