#pragma once

#include "cli/commands/options.hpp"
#include "cli/compare/compare.hpp"
#include "cli/explain/explain.hpp"
#include "cli/logs/logs.hpp"

namespace burnin::cli {

inline void addLogs(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "logs", "Show what a node's tests have printed, and are printing", logs, exitCode);
  command.add_option("NODE", options.node, "Its name")->required()->type_name("");
  command.add_flag("-f,--follow", options.follow, "Go on from test to test until the node has its verdict");
  command
      .add_option("--campaign", options.campaign, "By default the one that is testing it, or else the last")
      ->type_name("CAMPAIGN");
  command.add_option("--test", options.test, "Only this test")->type_name("NAME");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin logs gpu-17 -f\n"
      "  burnin logs gpu-17 --campaign hall-b --test hpl > gpu-17-hpl.txt\n\n"
      "Exit codes: 0, or 2 for wrong usage or a cluster that cannot be read.");
}

inline void addExplain(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "explain", "Say why a node passed or did not, figure by figure", explain, exitCode);
  command.add_option("NODE", options.node, "Its name")->required()->type_name("");
  command
      .add_option("--campaign", options.campaign,
                  "Or a schedule, or a folder of saved runs; by default its last campaign")
      ->type_name("CAMPAIGN");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  addExamples(command,
              "  burnin explain gpu-17\n"
              "  burnin explain gpu-17 --campaign hall-b\n"
              "  burnin explain gpu-17 --campaign results/\n");
}

inline void addCompare(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "compare", "Show what has changed for each node between two sign-offs", compare, exitCode);
  command
      .add_option("BEFORE", options.before,
                  "A campaign, a schedule, a folder of saved runs, or a report in JSON")
      ->required()
      ->type_name("");
  command.add_option("AFTER", options.after, "The same")->required()->type_name("");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin compare hall-b hall-b-rerun\n"
      "  burnin compare sign-off.json weekly\n\n"
      "Exit codes: 0 no verdict got worse, 1 a node newly fails, 2 wrong usage, 3 one no longer passes.");
}

}  // namespace burnin::cli
