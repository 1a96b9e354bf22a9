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
  addParsed(
      command, "--seed", "N", options.seed, parseSeed,
      "The seed of the tests' data. By default it follows from the campaign's name and the date in UTC, "
      "so that machines can be compared");
  addParsed(command, "--node", "NAME", options.node, parseMachineName,
            "This machine's name in reports; by default its host name. With it, a drill applies only if it "
            "names this node");
  command
      .add_option("--container", options.containers,
                  "Start these kinds of test through this shell command, such as a container runtime; may be "
                  "repeated")
      ->type_name("KINDS=COMMAND")
      ->allow_extra_args(false);
  command
      .add_option("--worker", options.worker,
                  "The burnin-worker program, which runs the tests; by default the one beside burnin, or "
                  "else on PATH")
      ->type_name("PATH");
  addReportFiles(command, "--report", options.reports);
  command.add_flag("-v,--verbose", options.verbose, "Show the tests' output as it comes");
  addFormat(command, options.format);
  command.footer(R"(
This machine is the only node, whatever the campaign selects. spec.nodes.resource chooses the GPUs
(nvidia.com/gpu) or the CPUs (none). Nothing is tainted, and no test loads GPUs that others are
using. 'burnin report FOLDER' judges the JSON output of many machines together.

- Multi-node tests are left out, and listed as such.
- Images are not used, and of the pod settings only env and kernelLog are. The tools of hpl, nccl
  and dcgm must be installed, or be reached with --container.
- Limits with min or max apply. worseThanPeers compares a device with the others in this machine, if
  there are three or more.
- Without spec.nodes.expectedDevices, a missing GPU can go unnoticed.
- Ctrl-C, SIGTERM or spec.deadline stops the test and prints what is known.

FILE is checked as 'kubectl apply' would check it, and each mistake is named with its line and
field. It may have several documents, Lists and anchors, and be up to 3 MiB. Of a schedule, the
template is used.

Examples:
  burnin run examples/demo.yaml
  burnin run acceptance.yaml -o json > result.json
  burnin run acceptance.yaml --report node.html
  burnin run slurm.yaml --seed 7 --container 'hpl,nccl=apptainer exec hpc.sif' -o json
  kubectl get burnincampaign hall-b -o yaml | burnin run -

Exit codes:
  0  Passed
  1  Failed
  2  wrong usage or unreadable input
  3  Inconclusive, Untested or interrupted)");
}

}  // namespace burnin::cli
