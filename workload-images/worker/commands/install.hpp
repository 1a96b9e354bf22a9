#pragma once

#include "workload-images/worker/bundle.hpp"
#include "workload-images/worker/commands/options.hpp"

namespace burnin::worker {

inline void addInstall(CLI::App& app) {
  static std::string destination;
  auto& command =
      *app.add_subcommand("install", "Copy the bundle to a folder that will be mounted at /burnin");
  command.add_option("folder", destination)->required();
  command.callback([] { installBundle(destination); });
}

}  // namespace burnin::worker
