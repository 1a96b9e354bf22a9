#pragma once

#include "cli/commands/options.hpp"
#include "cli/verify/verify.hpp"

namespace burnin::cli {

inline void addVerify(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "verify", "Judge saved HPL, NCCL, DCGM, CP-Bench and kernel (Xid) logs", verify, exitCode);
  command
      .add_option("PATH", options.paths,
                  "Log files, or folders, which are read to any depth; - for standard input")
      ->required()
      ->type_name("");
  addParsed(command, "--slow-factor", "F", options.slowFactor, parseSlowFactor,
            "Fail an HPL run that takes over F times the best time, such as 1.05; by default runs are "
            "compared with the median");
  command
      .add_option("--reference", options.reference,
                  "A healthy CP-Bench log whose checksums must be matched. You must see to it that the GPU "
                  "model, software and seed are the same")
      ->type_name("FILE");
  addParsed(command, "--target-step-time", "MS", options.targetStepTimeMs, parseStepTime,
            "Fail a CP-Bench run whose steps take over 8% longer than this many milliseconds");
  addFormat(command, options.format);
  command.footer(R"(
Recognises each log by its content, and needs no cluster or GPU. A log fails for:
  hpl       A failed residual check, or a slow run (also HPL-MxP)
  nccl      Wrong values, or a bandwidth below NCCL_TESTS_MIN_BW (nccl-tests, as a table or JSON)
  dcgm      An error that points at the hardware (dcgmi diag, as a table or JSON)
  cp-bench  Checksums that differ, or a missed --target-step-time
  xid       An Xid or SXid in a kernel log that points at the hardware

A log that is cut off or shows another error is Inconclusive, with the likely cause and a hint.

HPL runs with the same variant, N, NB and grid are compared across all files, so verify like
machines together. Each file counts as one node. It gets a note from 3% below the median, and fails
past 8% if enough of its runs show that. In the table, UNCHECKED jobs printed no residual check,
INCOMPLETE ones did not reach their end, and SPREAD is (best - worst) / best.

Files may be of any size, with lines of up to 1 MiB. Unpack compressed logs first. For the output of
'burnin run', use 'burnin report'.

Examples:
  burnin verify results/
  burnin verify hpl-*.out --slow-factor 1.05 -o json
  burnin verify cp-bench.log --reference good.log --target-step-time 513
  dmesg | burnin verify -

Exit codes, the first that applies:
  2  wrong usage, or a file that is unknown, empty or unreadable (the others are still judged)
  1  a log failed
  3  a log is inconclusive
  0  all passed)");
}

}  // namespace burnin::cli
