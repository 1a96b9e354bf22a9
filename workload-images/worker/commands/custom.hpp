#pragma once

#include "workload-images/worker/commands/mpi_test.hpp"
#include "workload-images/worker/custom/custom.hpp"

namespace burnin::worker {

inline MeasurementRule measurementRule(const std::string& text) {
  const auto nameEnd = text.find(':');
  for (size_t take = 0; take < kTakeNames.size() && nameEnd != std::string::npos; ++take) {
    const auto how = ":" + std::string{kTakeNames.at(take)} + ":";
    if (text.compare(nameEnd, how.size(), how) != 0) continue;
    return {text.substr(0, nameEnd), text.substr(nameEnd + how.size()), static_cast<Take>(take)};
  }
  throw std::invalid_argument("'" + text + "' is not NAME:Last|Min|Max|Mean|Sum:PATTERN");
}

inline ValueRule valueRule(const std::string& text) {
  const auto nameEnd = text.find(':');
  if (nameEnd == std::string::npos) throw std::invalid_argument("'" + text + "' is not NAME:PATTERN");
  return {text.substr(0, nameEnd), text.substr(nameEnd + 1)};
}

inline CLI::App& addCustom(CLI::App& app) {
  static MpiTestOptions options;
  static CustomOptions custom;
  auto& command = addMpiTest(app, "custom", "Run any command, and judge its output by patterns", options);
  auto& rules = custom.rules;
  addList(command, "--arg", custom.command, "The program, and then each of its arguments")->required();
  addList(command, "--pass", rules.pass, "A pattern that some line must match; may be repeated");
  addList(command, "--fail", rules.fail, "A pattern that shows a fault; may be repeated");
  addList(command, "--crash", rules.crash, "A pattern that shows a crash; may be repeated");
  addRepeated(
      command, "--measure",
      [](const std::string& text) { custom.rules.measurements.push_back(measurementRule(text)); },
      "NAME:Last|Min|Max|Mean|Sum:PATTERN; may be repeated");
  addRepeated(
      command, "--value", [](const std::string& text) { custom.rules.values.push_back(valueRule(text)); },
      "NAME:PATTERN of a text for the node's inventory; may be repeated");
  auto* mpi = command.add_flag("--mpi", custom.usesMpi, "Run it under mpirun, once for each device or CPU");
  for (const auto* name : {"--hostfile", "--nodes", "--mpirun-option"}) command.get_option(name)->needs(mpi);
  addParsed(command, "--other-devices", custom.otherDevices, between(1, INT16_MAX),
            "With --devices 0: each node's devices, which NVML does not know");
  command.callback([] {
    nameThisNode();
    runMpiTest(options, [](MpiJob& job) {
      custom.seesAllGpus = job.gpusPerNode() > 0 && !options.mpi.pick;
      return runCustom(custom, job);
    });
  });
  return command;
}

}  // namespace burnin::worker
