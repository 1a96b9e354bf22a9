#pragma once

#include <string>

/// Each prints a Markdown table, and returns whether the targets were met.
namespace burnin::sdc {

struct DetectionOptions {
  std::string backend;
  unsigned trials = 100;
  unsigned cleanTrials = 1000;
  bool small = false;
};

bool benchmarkDetection(const DetectionOptions& options);

struct LoadOptions {
  std::string backend;
  unsigned rounds = 10;
  double turnSeconds = 1;
  unsigned runSeconds = 600;
};

/// Checked products beside a plain loop of the same, and beside the library's best.
bool benchmarkThroughput(const LoadOptions& options);
/// The share of a default run that each GPU spends near its power limit.
bool benchmarkPower(const LoadOptions& options);

}  // namespace burnin::sdc
