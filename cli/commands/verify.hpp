#pragma once

#include "cli/commands/options.hpp"
#include "cli/verify/verify.hpp"

namespace burnin::cli {

inline void addVerify(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "verify", "Judge saved HPL, NCCL, DCGM and kernel (Xid) logs", verify, exitCode);
  command.add_option("PATH", options.paths, "Log files, or folders of them; - for standard input")
      ->required()
      ->type_name("");
  addParsed(command, "--slow-factor", "F", options.slowFactor, parseSlowFactor,
            "An HPL run is slow over F times the best time; 1.05 by default");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin verify results/\n"
              "  burnin verify hpl-*.out --slow-factor 1.03 -o json\n"
              "  dmesg | burnin verify -\n");
}

inline void addLogCommands(CLI::App& app, ExitCode& exitCode) { addVerify(app, exitCode); }

}  // namespace burnin::cli
