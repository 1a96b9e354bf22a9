#pragma once

#include "cli/commands/options.hpp"
#include "cli/reference/reference.hpp"

namespace burnin::cli {

inline void addReferenceOptions(CLI::App& command, ReferenceOptions& options) {
  command.add_option("NAME", options.name, "As a training test's `reference` names it")
      ->required()
      ->type_name("");
  addNamespace(command, options.ns);
  addCluster(command, options.cluster);
  addFormat(command, options.format);
  command.footer(
      "Examples:\n"
      "  burnin reference save h100 --campaign hall-a\n"
      "  burnin reference show h100 -o json >h100.json\n\n"
      "Exit codes: 0, or 2 for wrong usage or a refusal.");
}

inline void addReference(CLI::App& app, ExitCode& exitCode) {
  auto& group =
      *app.add_subcommand("reference", "Keep a healthy campaign's training fingerprints for later ones");
  group.require_subcommand(1);
  const auto [save, saved] =
      addCommand(group, "save", "Store a passed campaign's fingerprints", saveReference, exitCode);
  addReferenceOptions(save, saved);
  save.add_option("--campaign", saved.campaign, "It must have passed, with a training test")
      ->required()
      ->type_name("NAME");
  save.add_flag("--replace", saved.replace, "Overwrite a reference of that name");
  const auto [show, shown] = addCommand(group, "show", "Print a stored reference", showReference, exitCode);
  addReferenceOptions(show, shown);
}

}  // namespace burnin::cli
