#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/cause.hpp"
#include "core/formats/hpl_dat.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {

using HplStatus = LogStatus;

enum class HplEnding {
  Passed,
  Failed,
  /// HPL went on without a verdict on this run.
  Unknown,
  Incomplete,
};

struct HplRun {
  /// Empty for HPL-MxP, and for a run without a result.
  std::string variant;
  /// A size that the log does not tell is 0.
  HplProblem problem;
  /// HPL-MxP prints none.
  double seconds = 0;
  /// Of the whole job.
  double gflops = 0;
  /// True only once the residual check has passed.
  bool passed = false;

  HplEnding ending = HplEnding::Unknown;
  /// Before NVIDIA's HPL rounded the sizes.
  HplProblem requested;
  bool mxp = false;
  /// HPL-MxP's low precision, such as "FP16".
  std::string precision;
  /// How many runs this one stands for.
  uint64_t count = 1;

  bool hasConfigurationOf(const HplRun& other) const {
    return problem == other.problem && variant == other.variant && mxp == other.mxp &&
           precision == other.precision;
  }
  /// Whether its speed is finite and above zero, and its time finite and not negative.
  bool hasUsableSpeed() const;
};

struct HplReport {
  static constexpr size_t kMaxRuns = 2000;
  static constexpr size_t kMaxLaterKinds = 1000;

  HplStatus status = HplStatus::Incomplete;
  /// The first kMaxRuns that printed a result.
  std::vector<HplRun> runs;
  /// Why the status is not Passed, for a person.
  std::string problem;
  /// Runs that printed no result.
  std::vector<HplRun> deadRuns;
  /// Results past kMaxRuns: for each configuration and ending the slowest, and the fastest for the rest.
  std::vector<HplRun> laterRuns;
  /// Set if the status is Incomplete.
  std::optional<DeathCause> cause;
  /// Those that the log happens to name.
  HostNames hosts;
  /// The first warning of NVIDIA's HPL about a GPU's clock, temperature, power or PCIe link.
  std::string gpuWarning;
};

/// Reads the output of Netlib's HPL and of NVIDIA's HPL and HPL-MxP, line by line and in bounded memory.
/// Colours and line prefixes are ignored. Jobs may follow one another.
class HplLogReader {
 public:
  void read(std::string_view line);

  /// Whether any line so far was HPL's.
  bool recognises() const { return recognised_; }
  /// What the lines so far amount to.
  HplReport report() const;

 private:
  /// From a banner to the closing line.
  struct Job {
    /// What is known of the run that has yet to print its result.
    HplRun next;
    /// The last result; its verdict may be still to come.
    std::optional<HplRun> last;
    bool sawNetlibBanner = false;
    bool sweep = false;
    /// Whether a run has begun since `last`.
    bool working = false;
    /// Whether HPL-MxP announces its tests, and so their end.
    bool announced = false;
    uint64_t results = 0;
    uint64_t countedPassed = 0;
  };
  struct LaterRuns {
    HplRun fastest;
    HplRun slowest;
    uint64_t count = 1;
  };

  Job& job();
  bool readBanner(std::string_view line);
  bool readMxp(std::string_view line);
  void readMxpMarker(std::string_view line);
  void readResidual(std::string_view line);
  void readCount(std::string_view line);
  void readParameter(std::string_view line);
  void noteWork();
  void addResult(HplRun run);
  void endJob();
  void abandonJob();
  void keep(const HplRun& run);
  void keepDead(HplRun run, uint64_t count = 1);
  void noteGap(std::string problem, std::optional<DeathCause> cause = std::nullopt);
  HplReport finish();

  std::optional<Job> job_;
  HplReport report_;
  std::vector<LaterRuns> later_;
  CauseFinder causes_;
  std::string firstFailure_;
  /// The first thing that stands in the way of a pass, and its cause if that is no error in the log.
  std::string firstGap_;
  std::optional<DeathCause> gapCause_;
  bool sawError_ = false;
  bool recognised_ = false;
};

}  // namespace burnin
