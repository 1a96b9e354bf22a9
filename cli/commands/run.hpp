#pragma once

#include "cli/commands/options.hpp"
#include "cli/commands/reports.hpp"
#include "cli/local/local_campaign.hpp"
#include "cli/run/run.hpp"

namespace burnin::cli {

/// CLI11's own conversion wraps negative and oversized numbers around.
inline uint64_t parseSeed(const std::string& text) {
  if (const auto seed = numberIn<uint64_t>(text)) return *seed;
  throw std::invalid_argument("'" + text + "' is not a whole number below 2^64");
}

inline void addRun(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "run", "Run a campaign's single-node tests on this machine, with no cluster", run, exitCode);
  addCampaignFile(command, options.file, options.campaign);
  addParsed(command, "--seed", "N", options.seed, parseSeed,
            "Shared by machines whose answers are to be compared; random by default");
  addParsed(command, "--node", "NAME", options.node, parseMachineName,
            "Its name among many; by default the host's");
  command
      .add_option("--container", options.containers,
                  "Start these kinds of test through this shell command; may be repeated")
      ->type_name("KINDS=COMMAND")
      ->allow_extra_args(false);
  command.add_option("--worker", options.worker, "burnin-worker; by default beside this program or on PATH")
      ->type_name("PATH");
  addReportFiles(command, "--report", options.reports);
  command.add_flag("-v,--verbose", options.verbose, "Show the worker's output as it comes");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin run examples/demo.yaml\n"
              "  burnin run acceptance.yaml -o json > result.json\n"
              "  burnin run acceptance.yaml --report node.html\n"
              "  burnin run slurm.yaml --seed 7 --container 'hpl,nccl=apptainer exec hpc.sif' -o json\n"
              "  kubectl get burnincampaign hall-b -o yaml | burnin run -\n");
}

}  // namespace burnin::cli
