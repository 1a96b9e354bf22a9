#pragma once

#include "cli/output/console.hpp"
#include "cli/run/outcome.hpp"

namespace burnin::cli {

/// Tells standard error how the run is going: in a live line on a terminal, and otherwise once a minute.
class Progress {
 public:
  explicit Progress(bool verbose) : verbose_(verbose) {}

  /// `step` counts from 0. `which` tells the run from the test's others, if it has any.
  void begin(const Outcome& outcome, size_t step, const std::string& which);
  void workerSaid(std::string_view line);
  void tick(Duration elapsed);
  void end(const RunOutcome& run);
  void skip(const std::string& why);
  /// For a test whose runs passed, and then broke a limit.
  void overrule(const TestOutcome& test);

 private:
  void print(const Line& line);

  Console console_{stderr};
  bool verbose_;
  std::string label_;
  std::string lastSaid_;
  /// The live line; empty when none is shown.
  std::string status_;
  std::chrono::minutes lastReported_{};
};

/// To a tenth of a second, or to a second from a minute on.
std::string formatElapsed(Duration elapsed);

}  // namespace burnin::cli
