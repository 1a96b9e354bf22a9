#pragma once

#include "cli/commands/options.hpp"
#include "cli/doctor/doctor.hpp"
#include "cli/images/images.hpp"

namespace burnin::cli {

inline void addDoctor(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "doctor", "Find what would spoil a campaign, and say how to fix it", doctor, exitCode);
  addCampaignFile(command, options.file, options.campaign)->required(false);
  addNamespace(command, options.ns);
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Without a FILE, it checks for the acceptance profile on every GPU node. It changes nothing.\n\n"
      "Examples:\n"
      "  burnin doctor\n"
      "  burnin doctor hall-b.yaml && kubectl apply -f hall-b.yaml\n\n"
      "Exit codes: 0 warnings at most, 1 a problem, 2 wrong usage or a check that was not permitted.");
}

inline void addImages(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "images", "List the images to mirror for a cluster that is offline", images, exitCode);
  addCampaignFile(command, options.file, options.campaign)->required(false);
  command.add_option("-f,--values", options.values, "Helm values, as for 'helm install'; may be repeated")
      ->type_name("FILE")
      ->allow_extra_args(false);
  addParsed(command, "--registry", "REGISTRY", options.registry, parseRegistry,
            "Where 'make push' put this project's images");
  addParsed(command, "--mirror", "REGISTRY", options.mirror, parseRegistry,
            "Also print each one's name under this global.imageRegistry");
  addFormat(command, options.format);
  command.footer(
      "Without a FILE, it lists all the chart's images. It needs no cluster.\n\n"
      "Examples:\n"
      "  burnin images\n"
      "  burnin images hall-b.yaml -f values.yaml --mirror registry.example.com/team\n\n"
      "Exit codes: 0, or 2 for wrong usage or unreadable input.");
}

}  // namespace burnin::cli
