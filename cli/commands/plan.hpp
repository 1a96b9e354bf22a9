#pragma once

#include "cli/commands/options.hpp"
#include "cli/plan/plan.hpp"

namespace burnin::cli {

inline void addPlan(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "plan", "Show what a campaign would run, where, and for about how long", plan, exitCode);
  addCampaignFile(command, options.file, options.campaign);
  auto& shape = options.shape;
  const auto storeDomains = [&shape](const std::vector<std::string>& texts) {
    try {
      for (const auto& text : texts) shape.domainSizes.insert(parseDomainSize(text));
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError("--label", error.what());
    }
  };
  const std::array madeUp{
      addParsed(command, "--nodes", "N", shape.nodes, upTo(kMostPlannedNodes), "Plan for N made-up nodes"),
      addParsed(command, "--gpus", "G", shape.gpus, upTo(1024), "GPUs in each of them; 8 by default"),
      command
          .add_option_function<std::vector<std::string>>(
              "--label", storeDomains, "A topology key, and the nodes in each domain: rack=8")
          ->type_name("KEY=N")
          ->allow_extra_args(false)};
  auto* file = command
                   .add_option("--nodes-file", options.nodesFile,
                               "Output of 'kubectl get nodes -o json'; - for standard input")
                   ->type_name("FILE");
  const std::array live{
      command.add_option("--kubeconfig", options.cluster.kubeconfig, "Plan for this cluster's nodes")
          ->type_name("FILE"),
      command.add_option("--context", options.cluster.context, "The kubeconfig's context")
          ->type_name("NAME")};
  for (auto* option : madeUp) option->excludes(file, live[0], live[1]);
  file->excludes(live[0], live[1]);
  addParsed(command, "--method", "NAME", options.method, parseMethod,
            "simulation, one-lap or arithmetic; by default the first that is quick");
  addFormat(command, options.format);
  command.footer(
      "With no word on the nodes, it takes the current cluster's, or else an example fleet.\n\n"
      "Examples:\n"
      "  burnin plan examples/acceptance.yaml\n"
      "  burnin plan examples/ladder.yaml --nodes 64 --label example.com/rack=8\n"
      "  kubectl get nodes -o json | burnin plan hall-b.yaml --nodes-file -\n\n"
      "Exit codes: 0 it would run, 2 wrong usage or unreadable input, 3 it is refused or has nothing to "
      "run.");
}

}  // namespace burnin::cli
