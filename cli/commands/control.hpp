#pragma once

#include "cli/commands/options.hpp"
#include "cli/control/control.hpp"

namespace burnin::cli {

inline void addStop(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "stop", "End a campaign now, and keep what it has found", stop, exitCode);
  command.add_option("CAMPAIGN", options.campaign, "The campaign to stop")->required()->type_name("");
  addParsed(command, "--timeout", "DURATION", options.timeout, parsePause,
            "How long to wait for it to end; 2m by default");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Sets spec.stop, and waits for the running tests to be stopped and the nodes to be freed. Verdicts
that were reached stay. The other nodes become Inconclusive, or Untested if no test had finished on
them. A schedule that started the campaign goes on starting others until it is suspended.

Permissions: list and patch burnincampaigns.

Examples:
  burnin stop hall-b

Exit codes: 0 it has ended, 2 wrong usage, 3 it has not ended within --timeout; the request stays.)");
}

inline void addRerun(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "rerun", "Start a campaign again under a new name, and keep the old results", rerun, exitCode);
  command.add_option("CAMPAIGN", options.campaign, "A campaign that has ended")->required()->type_name("");
  command.add_flag("--not-passed", options.onlyNotPassed,
                   "Test only the nodes that have not passed; by default all nodes are tested");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Creates a copy of the campaign, named CAMPAIGN-rerun, then CAMPAIGN-rerun-2 and so on. Name both in
'burnin report' to sign off, or in 'burnin compare' to see what changed.

With --not-passed, a quarantined node gets a retest instead, because only a retest ends a
quarantine. So do nodes that are too few for the campaign's multi-node tests.

Permissions: get, list and create burnincampaigns. With --not-passed, also those of 'burnin report'
and 'burnin retest'.

Examples:
  burnin rerun hall-b
  burnin rerun hall-b --not-passed

Exit codes:
  0  started
  2  wrong usage, nothing to run, or a retest was refused
  3  the operator did not answer a request for a retest)");
}

}  // namespace burnin::cli
