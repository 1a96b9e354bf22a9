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
  const std::array madeUp{addParsed(command, "--nodes", "N", shape.nodes, upTo(kMostPlannedNodes),
                                    "Plan for N made-up, healthy nodes; at most 20000"),
                          addParsed(command, "--gpus", "G", shape.gpus, upTo(1024),
                                    "GPUs in each made-up node; by default spec.nodes.expectedDevices, or 8"),
                          command
                              .add_option_function<std::vector<std::string>>(
                                  "--label", storeDomains,
                                  "Give every N made-up nodes their own value of this label, as in rack=8; "
                                  "may be repeated. By default 4, or as many as a job needs")
                              ->type_name("KEY=N")
                              ->allow_extra_args(false)};
  auto* file = command
                   .add_option("--nodes-file", options.nodesFile,
                               "Plan for the nodes in this output of 'kubectl get nodes,resourceslices -o "
                               "json'; - for standard input. At most 256 MiB, or 16 MiB as YAML")
                   ->type_name("FILE");
  const std::array live{
      command
          .add_option("--kubeconfig", options.cluster.kubeconfig,
                      "Plan for the nodes of this kubeconfig's cluster")
          ->type_name("FILE"),
      command
          .add_option("--context", options.cluster.context, "Plan for the nodes of this context's cluster")
          ->type_name("NAME")};
  for (auto* option : madeUp) option->excludes(file, live[0], live[1]);
  file->excludes(live[0], live[1]);
  addParsed(command, "--method", "NAME", options.method, parseMethod,
            "How to estimate: simulation or arithmetic; by default simulation, if it takes only seconds");
  addFormat(command, options.format);
  command.footer(R"(
Changes nothing. It prints the tests that the profile stands for, the selected nodes, a row for each
test and job size, the limits, the nodes that would not pass, and the total time. FILE is checked as
by 'burnin run'.

If no option names the nodes, it plans for those of the current cluster. If there is none, or
nothing would run there, it makes up a fleet and says so. Made-up NVIDIA nodes are H100s, unless the
selector names a product.

ITERATIONS is the runs of each node, or of each pair for AllPairs, in one lap. A lap is one pass
through the list of tests, which spec.repeat multiplies. JOBS counts all laps. TOTAL TIME is how
long any of the row's jobs is running; under spec.concurrency, rows overlap.

Times are estimates that no GPU cluster has borne out, and a custom test counts as its timeout.
They assume idle, healthy nodes, and leave out image pulls, pod starts, repeated runs and the search
for a faulty node.

Methods:
  simulation  Runs the operator's own logic in memory, up to spec.deadline.
  arithmetic  Divides the jobs by how many may run at once, and forms no groups. Under
              spec.concurrency it can be as low as half of the simulated time.

Examples:
  burnin plan examples/acceptance.yaml
  burnin plan examples/ladder.yaml --nodes 64 --label example.com/rack=8
  kubectl get nodes -o json | burnin plan hall-b.yaml --nodes-file -

Exit codes:
  0  something would run
  2  wrong usage, unreadable input, or an hpl dat or grid that cannot work
  3  the operator would refuse the campaign, or has nothing to run)");
}

}  // namespace burnin::cli
