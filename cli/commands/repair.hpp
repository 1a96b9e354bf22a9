#pragma once

#include "cli/commands/options.hpp"
#include "cli/repair/repair.hpp"

namespace burnin::cli {

inline void addRetest(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "retest", "Run what a node failed again; a pass lifts its quarantine", retest, exitCode);
  command.add_option("NODE", options.nodes, "One or more")->required()->type_name("");
  command.add_option("--campaign", options.campaign, "Also run all of this campaign's tests")
      ->type_name("CAMPAIGN");
  command.add_flag("--wait", options.wait, "Wait for the verdict");
  addParsed(command, "--timeout", "DURATION", options.timeout, parsePause,
            "For the operator to start it; 30s by default");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin retest gpu-17\n"
      "  burnin retest gpu-17 gpu-40 --campaign hall-b --wait\n\n"
      "Exit codes: 0 started, 2 wrong usage or refused, 3 no answer. With --wait, 0 passed, 1 failed, 3 "
      "neither.");
}

inline void addRelease(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "release", "End a node's quarantine without a test, and record why", release, exitCode);
  command.add_option("NODE", options.nodes, "One or more")->required()->type_name("");
  addParsed(command, "--reason", "TEXT", options.reason, parseReleaseReason,
            "Kept in the node's history, and shown in reports")
      ->required();
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin release gpu-17 --reason 'baseboard replaced, ticket 4711'\n\n"
      "Exit codes: 0 released, 2 wrong usage or not quarantined.");
}

}  // namespace burnin::cli
