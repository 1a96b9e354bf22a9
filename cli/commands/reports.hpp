#pragma once

#include <sstream>

#include "cli/commands/options.hpp"
#include "cli/evidence/evidence.hpp"
#include "cli/local/local_campaign.hpp"
#include "cli/report/report.hpp"
#include "cli/status/status.hpp"

namespace burnin::cli {

inline void addReportFiles(CLI::App& command, const std::string& flags, std::vector<std::string>& files) {
  const auto store = [&files](const std::vector<std::string>& paths) {
    try {
      std::ranges::for_each(paths, reportFormatOfFile);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(error.what());
    }
    files = paths;
  };
  command
      .add_option_function<std::vector<std::string>>(
          flags, store, "Write a report to this .html, .json, .csv or .xml (JUnit); may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
}

inline void addStatus(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "status", "Show progress, time left, and each bad node with its reason", status, exitCode);
  command
      .add_option("CAMPAIGN", options.campaigns, "By default those that have not ended, or else the latest")
      ->type_name("");
  auto* watch = command.add_flag("-w,--watch", options.watch, "Follow them to their end");
  addParsed(command, "--interval", "DURATION", options.interval, parsePause,
            "Between two looks; 2s by default")
      ->needs(watch);
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin status\n"
      "  burnin status hall-b --watch && echo accepted\n\n"
      "Exit codes: 0, or 2 for wrong usage or a cluster that cannot be read. With --watch, 1 if a campaign\n"
      "failed and 3 if one was inconclusive.");
}

inline void addReport(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "report", "Merge campaigns and their retests into one sign-off", report, exitCode);
  command
      .add_option("CAMPAIGN", options.campaigns,
                  "Campaigns or schedules, or one folder of the output of 'burnin run -o json'")
      ->required()
      ->type_name("");
  const auto namesIn = [](const std::string& text) {
    std::vector<std::string> names;
    std::istringstream list(text);
    for (std::string name; std::getline(list, name, ',');) names.push_back(parseMachineName(name));
    return names;
  };
  addParsed(command, "--nodes", "NAME,...", options.nodes, namesIn,
            "Those that the folder should have; any that it lacks is Untested");
  addParsed(command, "-o,--output", "table|json|csv|junit|html", options.format, parseReportFormat,
            "What to print");
  addReportFiles(command, "-f,--file", options.files);
  command
      .add_option("--rack-label", options.rackLabel,
                  "The nodes' label for the fleet map; by default one like 'rack'")
      ->type_name("KEY");
  command
      .add_option("--limits", options.limits,
                  "Show what the limits in this manifest would have done; changes nothing")
      ->type_name("FILE");
  command.add_flag("--no-retests", options.withoutRetests, "Leave out retests that are not named");
  addCluster(command, options.cluster);
  addExamples(command,
              "  burnin report hall-b\n"
              "  burnin report hall-b --limits stricter.yaml\n"
              "  burnin report results/ --nodes gpu-1,gpu-2,gpu-3\n"
              "  burnin report hall-b -o html > hall-b.html\n"
              "  burnin report hall-b hall-b-soak -f sign-off.html -f nodes.csv -f junit.xml\n");
}

inline void addEvidence(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "evidence", "Make an archive of a node's failure, for a vendor's return claim",
                 evidence, exitCode);
  command.add_option("NODE", options.node, "Its name")->required()->type_name("");
  command.add_option("--campaign", options.campaign, "By default that of its latest failure")
      ->type_name("CAMPAIGN");
  command.add_option("-f,--file", options.file, "evidence-NODE.tar.gz by default; - for standard output")
      ->type_name("FILE");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin evidence gpu-17\n"
      "  burnin evidence gpu-17 --campaign hall-b -f claim-4711.tar.gz\n\n"
      "Exit codes: 0 written, 2 wrong usage, a cluster that cannot be read, or nothing against the node.");
}

}  // namespace burnin::cli
