#pragma once

#include "cli/verify/logs.hpp"
#include "core/api/verdict.hpp"
#include "core/formats/hpl_summary.hpp"

namespace burnin::cli {

struct JudgedLog {
  Log log;
  std::string_view kind;
  /// What the tool itself said; empty if the file was not read.
  std::optional<LogStatus> status;
  /// What that means for the hardware; Untested if the file was not read.
  Verdict verdict = Verdict::Untested;
  /// Why the verdict is not Passed.
  std::string problem;
  std::optional<DeathCause> cause;
  /// What limits the verdict or the figures.
  std::vector<std::string> notes;
  uint64_t slowRuns = 0;
};

struct Verification {
  std::vector<JudgedLog> logs;
  std::vector<HplConfiguration> hpl;
  std::optional<double> slowFactor;

  size_t count(Verdict verdict) const;
  /// Passed only if every file was read and passed.
  Verdict verdict() const;
};

void printVerification(const Verification& verification);
void printVerificationAsJson(const Verification& verification);

}  // namespace burnin::cli
