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
      .add_option("CAMPAIGN", options.campaigns,
                  "The campaigns to show; by default those that have not ended, or else the latest")
      ->type_name("");
  auto* watch = command.add_flag("-w,--watch", options.watch,
                                 "Follow the campaigns to their end, and exit with their verdict");
  addParsed(command, "--interval", "DURATION", options.interval, parsePause,
            "The time between updates; 2s by default, and longer if the cluster is slow to answer")
      ->needs(watch);
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Also lists every other node that has failed and has not been retested or released since.

The time left is the work ahead of each node, at the times of 'burnin plan', scaled by how long the
runs so far have taken. It leaves out image pulls, waits and the search for a faulty node, so it
tends to be short.

--watch carries on through outages of the API server. It redraws a terminal, and elsewhere prints
only when something has changed; with -o json, that is one object on each line.

Permissions: list nodes, burnincampaigns and burninresults.

Examples:
  burnin status
  burnin status hall-b --watch && echo accepted

Exit codes:
  0  shown
  2  wrong usage or a cluster that cannot be read
With --watch:
  0  passed
  1  failed
  3  inconclusive, or a node that passed is quarantined now)");
}

inline void addReport(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "report", "Write the sign-off report of campaigns and their retests", report, exitCode);
  command
      .add_option("CAMPAIGN", options.campaigns,
                  "One or more campaigns or schedules, or one folder of files from 'burnin run -o json'")
      ->required()
      ->type_name("");
  const auto namesIn = [](const std::string& text) {
    std::vector<std::string> names;
    std::istringstream list(text);
    for (std::string name; std::getline(list, name, ',');) names.push_back(parseMachineName(name));
    return names;
  };
  addParsed(command, "--nodes", "NAME,...", options.nodes, namesIn,
            "For a folder: the nodes to report on. One without a file is Untested, and others are left out. "
            "By default all that have a file");
  addParsed(command, "-o,--output", "table|json|csv|junit|html", options.format, parseReportFormat,
            "The format to print; table by default, or only the verdict with --file");
  addReportFiles(command, "-f,--file", options.files);
  command
      .add_option("--rack-label", options.rackLabel,
                  "The node label that names the rack; by default one with 'rack' in its name, or else the "
                  "campaigns' finest failure domain")
      ->type_name("KEY");
  command
      .add_option(
          "--limits", options.limits,
          "Show the verdicts that the limits in this campaign manifest would have given; changes nothing")
      ->type_name("FILE");
  command.add_flag("--no-retests", options.withoutRetests, "Leave out retests, unless they are named");
  addCluster(command, options.cluster);
  command.footer(R"(
The report is Passed only if the campaigns have ended, every node has passed, no fault between nodes
remains, and no node is quarantined. A deleted campaign or retest no longer counts, so write the
report first.

- A node passes once it has passed every test of each named campaign that it was in, there or in a
  later run with the same settings and limits. After a GPU is replaced, it must pass them again.
- A failure is cleared by a passed retest, or by passing the same test in a later campaign that you
  name. After a wrong answer, that campaign counts only if the GPUs at fault are gone or the node
  was released. A release alone is not a pass.
- Failures in campaigns that you do not name are listed apart.
- A schedule stands for the campaigns that it has kept. Write schedule/NAME if a campaign has the
  same name.
- A folder may have 20,000 files of 32 MiB each. Files that are not counted are named, and a damaged
  one keeps the report from passing.

Outliers are the values far from the median of like nodes; they change no verdict. In the HPL table,
SPREAD is (best - worst) / best. The HTML is one file without scripts. CSV has a row for each node,
and JUnit a test case for each node and each fault between nodes.

Values from pod.env and from commands, and anything in the form of a credential, are shown as
[hidden]. Tuning variables such as NCCL_IB_HCA are kept.

Permissions: get and list nodes; list burnincampaigns, burninresults and burninnodes; for a
schedule, get it. A folder needs no cluster.

Examples:
  burnin report hall-b
  burnin report hall-b --limits stricter.yaml
  burnin report results/ --nodes gpu-1,gpu-2,gpu-3
  burnin report hall-b -o html > hall-b.html
  burnin report hall-b hall-b-soak -f sign-off.html -f nodes.csv -f junit.xml

Exit codes: 0 Passed, 1 Failed, 2 wrong usage or unreadable input, 3 Inconclusive.)");
}

inline void addEvidence(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "evidence", "Make an archive of a node's failure, for a vendor's return claim",
                 evidence, exitCode);
  command.add_option("NODE", options.node, "The node's name")->required()->type_name("");
  command
      .add_option("--campaign", options.campaign,
                  "The campaign to take the result from; by default that of the node's latest failure, or "
                  "else of its latest inconclusive result")
      ->type_name("CAMPAIGN");
  command
      .add_option("-f,--file", options.file,
                  "The archive to write; evidence-NODE.tar.gz by default, and - for standard output")
      ->type_name("FILE");
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
While the node is quarantined, this works even after its campaign has been deleted. The archive has:
  summary.txt, evidence.html  The verdict, GPU serials, findings, versions, inventory and history
  evidence.json               The result for programs, with every device's measurements
  counters.csv                How much each error counter grew in each test
  peers.csv                   Each measurement beside the median of like nodes
  inventory.csv               The node's parts beside those of like nodes
  log.txt                     The last 2 KiB of the test's output
  replay.txt                  The command that reproduces the fault or repeats the test

Secrets are hidden as in 'burnin report'. One that a tool has encoded cannot be recognised, so read
log.txt before you send the archive.

Permissions: those of 'burnin report'.

Examples:
  burnin evidence gpu-17
  burnin evidence gpu-17 --campaign hall-b -f claim-4711.tar.gz

Exit codes:
  0  written
  2  wrong usage, a cluster that cannot be read, or a node without a failed or inconclusive result)");
}

}  // namespace burnin::cli
