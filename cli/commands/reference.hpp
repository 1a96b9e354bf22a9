#pragma once

#include "cli/commands/options.hpp"
#include "cli/reference/reference.hpp"

namespace burnin::cli {

inline void addReferenceOptions(CLI::App& command, ReferenceOptions& options) {
  command
      .add_option("NAME", options.name,
                  "The reference's name, as in a training test's field 'reference'; up to 63 small letters, "
                  "digits and hyphens")
      ->required()
      ->type_name("");
  addNamespace(command, options.ns);
  addCluster(command, options.cluster);
  addFormat(command, options.format);
}

inline void addReference(CLI::App& app, ExitCode& exitCode) {
  auto& group = *app.add_subcommand("reference", "Save or show known-good results for the training test");
  group.require_subcommand(1);
  group.footer(R"(
The training test is deterministic, and hashes its state at some steps. A reference holds those
hashes, or fingerprints, from a healthy campaign. A later test that names it must reproduce them, so
even a single node can be checked.)");
  const auto [save, saved] =
      addCommand(group, "save", "Store a passed campaign's fingerprints", saveReference, exitCode);
  addReferenceOptions(save, saved);
  save.add_option("--campaign", saved.campaign, "The campaign to take them from")
      ->required()
      ->type_name("NAME");
  save.add_flag("--replace", saved.replace, "Overwrite an existing reference of that name");
  save.footer(R"(
The campaign must have passed, have a training test, and not be a drill. The reference goes into the
ConfigMap burnin-reference-NAME in the operator's namespace. It keeps the steps that two nodes or
groups reached, and warns where there was only one. Fingerprints depend on the GPU model, the driver
and the image, so save a new reference after an upgrade.

Permissions: get the campaign, list burninresults, and create or patch the ConfigMap. Without
--namespace, also list leases.

Examples:
  burnin reference save h100 --campaign hall-a

Exit codes: 0 saved; 2 wrong usage, an unsuitable campaign, or the name is taken.)");
  const auto [show, shown] = addCommand(group, "show", "Print a stored reference", showReference, exitCode);
  addReferenceOptions(show, shown);
  show.footer(R"(
With -o json it prints the file NAME.json, which 'burnin run' reads from the folder
$BURNIN_REFERENCES.

Permissions: get the ConfigMap burnin-reference-NAME. Without --namespace, also list leases.

Examples:
  burnin reference show h100
  burnin reference show h100 -o json > h100.json

Exit codes: 0 printed, 2 wrong usage or no such reference.)");
}

}  // namespace burnin::cli
