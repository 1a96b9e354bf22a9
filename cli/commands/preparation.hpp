#pragma once

#include "cli/commands/options.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/images/images.hpp"

namespace burnin::cli {

inline void addDoctor(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "doctor", "Check that a cluster is ready for a campaign, and say what to fix", doctor, exitCode);
  addCampaignFile(command, options.file, options.campaign)->required(false);
  addNamespace(command, options.ns);
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(R"(
Without FILE, it checks for the acceptance profile on every GPU node. It changes nothing.

It checks the Kubernetes version (1.31 or later), the CRDs, the operator, the campaign, the nodes
and their taints, the device plugin, the GPU Operator's tolerations, pull secrets, pod admission,
the MPI Operator, RDMA, NVLink, the images' architectures and cluster-autoscaler. It pulls no image,
so a wrong registry password goes unnoticed.

A Problem would spoil the campaign, and a Warning might; each comes with its fix. Unknown is a check
that you are not permitted to make.

Permissions: list nodes, leases, deployments and daemonsets; get CRDs; in the operator's namespace,
get the pull secrets and create pods, which it does only as a dry run.

Examples:
  burnin doctor
  burnin doctor hall-b.yaml && kubectl apply -f hall-b.yaml

Exit codes: 0 warnings at most, 1 a Problem, 2 wrong usage or an Unknown check.)");
}

inline void addImages(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "images", "List the images to mirror for a cluster that is offline", images, exitCode);
  addCampaignFile(command, options.file, options.campaign)->required(false);
  command
      .add_option("-f,--values", options.values,
                  "Helm values that change images, as for 'helm install'; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  addParsed(
      command, "--registry", "REGISTRY", options.registry, parseRegistry,
      "The registry to which 'make push' sent this project's images; by default the Helm value registry");
  addParsed(command, "--mirror", "REGISTRY", options.mirror, parseRegistry,
            "Also print the name that each image has with this as the Helm value global.imageRegistry");
  addFormat(command, options.format);
  command.footer(R"(
Prints one image on each line, and needs no cluster. Without FILE, it lists all of the chart's
images. With FILE, it lists those that the campaign needs, and any that it names itself.
global.imageRegistry does not move an image that a campaign names, so a note says what to change.

Examples:
  burnin images
  burnin images hall-b.yaml -f values.yaml --mirror mirror.example.com |
    while read -r from to; do skopeo copy --all "docker://$from" "docker://$to"; done

Exit codes: 0 printed, 2 wrong usage or unreadable input.)");
}

}  // namespace burnin::cli
