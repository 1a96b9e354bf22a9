#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/cause.hpp"
#include "core/formats/json_in_log.hpp"
#include "core/formats/log_status.hpp"
#include "core/formats/nccl_network.hpp"

namespace burnin {

/// One run of a program of nccl-tests. What it did not print is empty.
struct NcclTest {
  /// Such as "all_reduce_perf".
  std::string name;
  LogStatus status = LogStatus::Incomplete;
  std::optional<uint64_t> ranks;
  /// In GB/s. The peak is of both halves of the table.
  std::optional<double> avgBusBandwidth;
  std::optional<double> peakBusBandwidth;
  /// The largest size in the table, and the better of that row's halves; zero without a row.
  uint64_t largestBytes = 0;
  double busBandwidthAtLargest = 0;
  /// The closing count of values that were out of bounds.
  std::optional<uint64_t> wrong;
  /// Whether any row's values were checked. If not, a `wrong` of 0 proves nothing.
  bool validated = false;
};

struct NcclReport {
  static constexpr size_t kMaxTests = 200;

  /// The worst of all tests.
  LogStatus status = LogStatus::Incomplete;
  /// The first test that failed; otherwise the last that printed a row; otherwise the last.
  NcclTest main;
  /// The first kMaxTests of `testCount`.
  std::vector<NcclTest> tests;
  uint64_t testCount = 0;
  /// Why the status is not Passed, for a person.
  std::string problem;
  /// Set if the status is Incomplete.
  std::optional<DeathCause> cause;
  HostNames hosts;
  /// A test also fails when it is slower than NCCL_TESTS_MIN_BW.
  bool hasWrongValues = false;
  /// Whether NCCL said which network it uses, as it does with NCCL_DEBUG=INFO.
  bool namesNetwork = false;
  /// The first line in which a rank says that its network is TCP; empty if none does.
  std::string tcpLine;
};

/// Reads the output of nccl-tests, or the JSON of its -J, line by line and in bounded memory. Colours and
/// line prefixes are ignored. Tests may follow one another.
class NcclLogReader {
 public:
  void read(std::string_view line);
  /// The line just read was the last and had no newline, so a figure at its end may have lost digits.
  void noteUnfinishedLine();

  /// Whether any line so far was from nccl-tests.
  bool recognises() const { return recognised_ || json_.recognises(); }
  /// What the lines so far amount to.
  NcclReport report() const;

 private:
  /// The parts of a test's output, in order.
  enum class Stage { None, Version, Name, Settings, Table, WrongCount, Average, Concluded };

  struct Progress {
    NcclTest test;
    Stage stage = Stage::None;
    /// Old versions print the largest rounding error where newer ones count wrong values.
    /// Unset where the table's head does not say.
    std::optional<bool> countsWrong;
    /// The halves of the current row that are still to come: other output can split a row.
    size_t halvesDue = 0;
    uint64_t rowBytes = 0;
    std::string failure;
  };

  static constexpr std::array<std::string_view, 1> kJsonKeys{"nccl_version"};

  void readDocument(const nlohmann::json& document);
  void noteLostDocument(std::string_view why);
  void readText(std::string_view line);
  void enter(Stage stage);
  void readRank(std::string_view line);
  void readRow(std::string_view line);
  void readHalf(double busBandwidth, std::string_view wrong);
  void noteWrongValues(std::string failure);
  void readWrongCount(std::string_view line);
  void readAverage(std::string_view line);
  void endTest();
  NcclReport finish();

  JsonInLog json_{kJsonKeys};
  Progress current_;
  NcclReport report_;
  CauseFinder causes_;
  NcclNetwork network_;
  std::string firstFailure_;
  std::string firstGap_;
  bool endsInAverage_ = false;
  bool sawError_ = false;
  bool recognised_ = false;
};

}  // namespace burnin
