#pragma once

#include "cli/commands/options.hpp"
#include "cli/verify/verify.hpp"

namespace burnin::cli {

inline void addVerify(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "verify", "Judge saved HPL, NCCL, DCGM, CP-Bench and kernel (Xid) logs", verify, exitCode);
  command.add_option("PATH", options.paths, "Log files, or folders of them; - for standard input")
      ->required()
      ->type_name("");
  addParsed(command, "--slow-factor", "F", options.slowFactor, parseSlowFactor,
            "Fail an HPL run over F times the best time, in place of the rule against the median");
  command
      .add_option("--reference", options.reference, "A healthy CP-Bench log of like GPUs, software and seed")
      ->type_name("FILE");
  addParsed(command, "--target-step-time", "MS", options.targetStepTimeMs, parseStepTime,
            "A CP-Bench run is slow if its steps take over 8% longer");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin verify results/\n"
              "  burnin verify hpl-*.out --slow-factor 1.05 -o json\n"
              "  burnin verify cp-bench.log --reference good.log --target-step-time 513\n"
              "  dmesg | burnin verify -\n");
}

}  // namespace burnin::cli
