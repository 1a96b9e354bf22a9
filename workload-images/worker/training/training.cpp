#include "workload-images/worker/training/training.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "workload-images/worker/report.hpp"
#include "workload-images/worker/training/verdict.hpp"

namespace burnin::worker {
namespace {

// Not torchrun's 29500, which may be taken on a node's own network.
constexpr int kRendezvousPort = 29617;

TrainingReference readReference(const TrainingOptions& options) {
  if (options.reference.empty()) return {};
  const auto file = std::filesystem::path{options.referenceFolder} / (options.reference + ".json");
  if (!std::filesystem::is_regular_file(file)) {
    throw Inconclusive(
        reasons::kReferenceMissing,
        fmt::format("there is no {}; 'burnin reference save {}' stores it in the operator's namespace",
                    file.string(), options.reference));
  }
  try {
    if (std::filesystem::file_size(file) > kMaxReferenceBytes)
      throw std::invalid_argument("it is larger than the limit of 1 MiB");
    return parseReference(readFile(file));
  } catch (const std::invalid_argument& error) {
    throw Inconclusive(reasons::kInvalidReference,
                       fmt::format("{} is no reference: {}", file.string(), error.what()));
  }
}

Program programFor(const TrainingOptions& options, const MpiJob& job, const std::string& rendezvous) {
  const bool onGpus = job.gpusPerNode() > 0;
  Program program{.arguments = {"python3", "-m", "burnin_training"},
                  .variables = {{"OMP_NUM_THREADS", "1"}},
                  .ranksPerNode = options.cpuRanks.value_or(job.least().ranks)};
  const auto add = [&](std::string_view name, const auto& value) {
    program.arguments.push_back(fmt::format("--{}={}", name, value));
  };
  add("backend", onGpus ? "cuda" : "cpu");
  add("model", options.model);
  add("size", options.size);
  add("precision", options.precision);
  add("mode", options.mode);
  add("seed", options.seed);
  add("warmup-steps", options.warmupSteps);
  add("fingerprint-interval", options.fingerprintInterval);
  if (options.steps) {
    add("steps", *options.steps);
  } else {
    add("seconds", std::chrono::duration<double>(options.duration).count());
  }
  if (options.batchSize) add("batch-size", *options.batchSize);
  if (options.isDistributed()) add("rendezvous", rendezvous);
  if (!options.fault.empty()) add("inject", options.fault);
  if (!options.faultNode.empty()) add("inject-on", options.faultNode);
  if (!onGpus && options.pinsCpuRanks) program.arguments.emplace_back("--pin");
  // On CPUs, the ranks talk through Gloo.
  program.traffic = onGpus ? Traffic::Nccl : Traffic::Tcp;
  if (!options.isDistributed()) program.traffic.reset();
  if (job.nodes() == 1) program.variables["GLOO_SOCKET_IFNAME"] = "lo";
  return program;
}

Training train(const TrainingOptions& options, const TrainingReference& reference, MpiJob& job) {
  const ScratchFolder folder;
  const auto program =
      programFor(options, job,
                 job.isGroup() ? fmt::format("tcp://{}:{}", job.hosts().front(), kRendezvousPort)
                               : "file://" + (folder.path() / "rendezvous").string());
  Training training{{options, job.nodes() * program.ranksPerNode.value_or(1), reference}};
  training.run = job.runRanks(program, [&](std::string_view line) { training.transcript.read(line); });
  training.transcript.finish();
  return training;
}

}  // namespace

ResultDocument runTraining(const TrainingOptions& options, MpiJob& job) {
  const auto reference = readReference(options);
  auto again = options;
  TrainingOutcome outcome{options, reference, job.nodes(), train(options, reference, job)};
  if (const auto step = stepToRepeat(outcome.first)) {
    printLine(fmt::format("training again up to step {}, to tell which rank was wrong", *step));
    again.steps = step;
    // A drill stands for a fault that strikes once.
    again.fault.clear();
    outcome.second.emplace(train(again, reference, job));
  }
  return judgeTraining(outcome);
}

}  // namespace burnin::worker
