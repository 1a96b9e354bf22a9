#pragma once

#include "cli/commands/options.hpp"
#include "cli/repair/repair.hpp"

namespace burnin::cli {

inline void addRetest(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "retest", "Repeat the test that a node failed; a pass ends its quarantine", retest, exitCode);
  command.add_option("NODE", options.nodes, "The names of one or more nodes")->required()->type_name("");
  command
      .add_option("--campaign", options.campaign,
                  "Also run all of this campaign's tests; by default only what failed")
      ->type_name("CAMPAIGN");
  command.add_flag("--wait", options.wait, "Wait for the verdict, and exit with it");
  addParsed(command, "--timeout", "DURATION", options.timeout, parsePause,
            "How long to wait for the operator to start the retest; 30s by default");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Asks the operator for a retest, which is a campaign of its own, and prints its name. A multi-node
test is repeated in pairs with up to two idle like nodes, and the retest is refused if there is
none. After a wrong answer, a retest is Inconclusive until the GPUs at fault have been replaced;
otherwise only 'burnin release' ends the quarantine.

Permissions: get and patch nodes, and list burnincampaigns. With --wait, also list burninresults.

Examples:
  burnin retest gpu-17
  burnin retest gpu-17 gpu-40 --campaign hall-b --wait

Exit codes:
  0  started
  2  wrong usage or refused
  3  no answer within --timeout, and the request stays on the node
With --wait:
  0  passed
  1  failed
  3  neither)");
}

inline void addRelease(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "release", "End a node's quarantine without a test, and record why", release, exitCode);
  command.add_option("NODE", options.nodes, "The names of one or more nodes")->required()->type_name("");
  addParsed(command, "--reason", "TEXT", options.reason, parseReleaseReason,
            "Why, in up to 500 bytes; it is kept in the node's history and shown in reports")
      ->required();
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Removes the taint that a failure put on the node. A release is not a pass: reports show the node as
Failed until it passes. A cordon, or the pending taint of holdUntilPassed, stays. If any of the
nodes is not quarantined, none is released.

Permissions: get and patch nodes.

Examples:
  burnin release gpu-17 --reason 'baseboard replaced, ticket 4711'

Exit codes: 0 released, 2 wrong usage or a node that is not quarantined.)");
}

}  // namespace burnin::cli
