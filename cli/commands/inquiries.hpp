#pragma once

#include "cli/commands/options.hpp"
#include "cli/compare/compare.hpp"
#include "cli/explain/explain.hpp"
#include "cli/logs/logs.hpp"

namespace burnin::cli {

inline void addLogs(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "logs", "Show what a node's tests have printed, and are printing", logs, exitCode);
  command.add_option("NODE", options.node, "The node's name")->required()->type_name("");
  command.add_flag("-f,--follow", options.follow,
                   "Follow the output from test to test, until the node has its verdict");
  command
      .add_option("--campaign", options.campaign,
                  "The campaign to show; by default the one that is testing the node, or else its last")
      ->type_name("CAMPAIGN");
  command.add_option("--test", options.test, "Show only this test; by default all")->type_name("NAME");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Prints up to the last 3 KiB of each finished test's output, and then the whole log of the test that
is running. For a multi-node test, that is the log of the pod that launches it. Secrets are hidden
as in 'burnin report'. --follow cannot be combined with -o json.

Permissions: list burnincampaigns and burninresults. For a running test, also list pods and get
pods/log.

Examples:
  burnin logs gpu-17 -f
  burnin logs gpu-17 --campaign hall-b --test hpl > gpu-17-hpl.txt

Exit codes: 0 printed, 2 wrong usage or a cluster that cannot be read.)");
}

inline void addExplain(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "explain", "Say why a node passed or did not, with its measurements", explain, exitCode);
  command.add_option("NODE", options.node, "The node's name")->required()->type_name("");
  command
      .add_option("--campaign", options.campaign,
                  "A campaign, a schedule, or a folder of saved runs; by default the node's last campaign")
      ->type_name("CAMPAIGN");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Goes through the node's tests in one campaign and its retests. Each measurement that has a limit or
is an outlier is compared with like nodes, with the limit, and with the node's own past. It ends
with the commands to run next.

The values shown are from the last run of each test. The verdict rests on all runs, so its
percentage can differ a little.

Permissions: those of 'burnin report'.

Examples:
  burnin explain gpu-17
  burnin explain gpu-17 --campaign hall-b
  burnin explain gpu-17 --campaign results/

Exit codes:
  0  the node passed
  1  it failed
  2  wrong usage
  3  it is Inconclusive or Untested, or it passed but is quarantined now)");
}

inline void addCompare(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "compare", "Show what has changed for each node between two campaigns or reports",
                 compare, exitCode);
  command
      .add_option("BEFORE", options.before,
                  "A campaign with its retests, a schedule, a folder of saved runs, or a report saved as "
                  "JSON (up to 256 MiB)")
      ->required()
      ->type_name("");
  command.add_option("AFTER", options.after, "What to compare it with, in any of the same forms")
      ->required()
      ->type_name("");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Lists changed verdicts, parts, versions and GPU serials, and key measurements that moved by 3% or
more. Measurements are matched by the test's name, so compare campaigns whose tests have the same
settings.

Permissions: those of 'burnin report'. Folders and files need no cluster.

Examples:
  burnin compare hall-b hall-b-rerun
  burnin compare sign-off.json weekly

Exit codes:
  0  no verdict got worse
  1  a node fails that did not before
  2  wrong usage
  3  a node that passed is now Inconclusive, Untested or absent)");
}

}  // namespace burnin::cli
