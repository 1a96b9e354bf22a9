#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/log_status.hpp"

namespace burnin {

/// A test has the last of these that any of its GPUs has.
enum class DcgmResult { Skip, Pass, Warn, Fail };

std::string_view nameOf(DcgmResult result);

struct DcgmTest {
  std::string name;
  DcgmResult result = DcgmResult::Skip;
  /// It checks the installation, and puts no load on a GPU.
  bool software = false;
};

struct DcgmFailure {
  std::string test;
  std::set<int64_t> gpus;
  /// DCGM's number for the error; 0 if it gave none.
  int64_t errorId = 0;
  std::string message;
  /// A setting, the environment or an interruption is at fault, and not the hardware.
  bool setup = false;

  /// "TEST failed: MESSAGE"
  std::string describe() const;
};

struct DcgmReport {
  /// For each of the lists and sets.
  static constexpr size_t kMaxEntries = 256;

  /// What DCGM said.
  LogStatus status = LogStatus::Incomplete;
  /// Whether any failure is more than a matter of set-up.
  bool blamesHardware = false;
  /// Empty if not printed.
  std::string version;
  std::vector<DcgmTest> tests;
  std::set<int64_t> failedGpus;
  /// Those with any result but Skip. Some versions name no GPU.
  std::set<int64_t> testedGpus;
  /// Of the results that failed.
  std::set<int64_t> errorIds;
  std::vector<DcgmFailure> failures;
  /// Why the status is not Passed, for a person.
  std::string problem;
};

/// Reads what `dcgmi diag -j` prints, in bounded memory. Colours, line prefixes and the text around the
/// JSON are ignored. Several documents add up.
class DcgmLogReader {
 public:
  /// Not counting white space between tokens.
  static constexpr size_t kMaxDocumentBytes = size_t{1} << 20U;

  void read(std::string_view line);

  /// Whether a document of DCGM's has begun.
  bool recognises() const { return recognised_; }
  /// What the lines so far amount to.
  DcgmReport report() const;

 private:
  void readString(std::string_view quoted);
  void readPunctuation(char letter);
  void dropDocument(std::string_view why);

  /// The JSON object that is open, which may turn out not to be DCGM's.
  std::string document_;
  size_t depth_ = 0;
  bool isDcgm_ = false;
  bool recognised_ = false;
  /// Its `problem` holds the first thing that stands in the way of a pass.
  DcgmReport report_;
};

}  // namespace burnin
