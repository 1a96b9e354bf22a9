#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/hpl_dat.hpp"

namespace burnin {

enum class HplStatus {
  /// HPL reached its end, and every run passed its residual check.
  Passed,
  /// HPL printed a wrong-answer verdict, whatever happened afterwards.
  Failed,
  /// Anything else: it died, was cut off, or skipped a run or a check.
  Incomplete,
};

struct HplRun {
  std::string variant;
  HplProblem problem;
  double seconds = 0;
  /// Of the whole job.
  double gflops = 0;
  /// True only once the residual check has passed.
  bool passed = false;
};

struct HplReport {
  HplStatus status = HplStatus::Incomplete;
  std::vector<HplRun> runs;
  /// Why the status is not Passed, for a person.
  std::string problem;
};

/// Reads the output of Netlib's or NVIDIA's HPL, line by line. Colours and line prefixes are ignored.
class HplLogReader {
 public:
  void read(std::string_view line);

  /// What the lines so far amount to.
  HplReport report() const;

 private:
  void readResidual(std::string_view line);
  void readCount(std::string_view line);
  std::optional<std::string> whatIsMissing() const;

  std::vector<HplRun> runs_;
  std::string firstFailure_;
  std::string firstError_;
  uint64_t countedPassed_ = 0;
  uint64_t countedSkipped_ = 0;
  bool ended_ = false;
};

}  // namespace burnin
