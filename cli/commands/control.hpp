#pragma once

#include "cli/commands/options.hpp"
#include "cli/control/control.hpp"

namespace burnin::cli {

inline void addStop(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "stop", "End a campaign now, and keep what it has found", stop, exitCode);
  command.add_option("CAMPAIGN", options.campaign, "Its name")->required()->type_name("");
  addParsed(command, "--timeout", "DURATION", options.timeout, parsePause,
            "For its nodes to be freed; 2m by default");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin stop hall-b\n\n"
      "Exit codes: 0 it has ended, 2 wrong usage, 3 it has not ended yet.");
}

inline void addRerun(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "rerun", "Start a campaign again under a new name, and keep the old results", rerun, exitCode);
  command.add_option("CAMPAIGN", options.campaign, "One that has ended")->required()->type_name("");
  command.add_flag("--not-passed", options.onlyNotPassed,
                   "Only the nodes that have not passed it; one that stands failed gets a retest");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin rerun hall-b\n"
      "  burnin rerun hall-b --not-passed\n\n"
      "Exit codes: 0 started, 2 wrong usage, nothing to run or a retest refused, 3 no answer to one.");
}

}  // namespace burnin::cli
