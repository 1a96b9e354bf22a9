#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/dcgm_errors.hpp"
#include "core/formats/log_status.hpp"

namespace burnin {

/// A test has the last of these that any of its GPUs has.
enum class DcgmResult { Skip, Pass, Warn, Fail };

std::string_view nameOf(DcgmResult result);
/// In any case of letters; nothing for another word.
std::optional<DcgmResult> dcgmResultNamed(std::string status);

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
  DcgmBlame blame = DcgmBlame::Unclear;

  /// "TEST failed: MESSAGE"
  std::string describe() const;
};

struct DcgmReport {
  /// For each of the lists and sets.
  static constexpr size_t kMaxEntries = 256;

  /// What DCGM said.
  LogStatus status = LogStatus::Incomplete;
  /// The gravest of all failures'.
  DcgmBlame blame = DcgmBlame::Setup;
  /// Empty if not printed.
  std::string version;
  std::vector<DcgmTest> tests;
  std::set<int64_t> failedGpus;
  /// Those with any result but Skip. Some versions name no GPU.
  std::set<int64_t> testedGpus;
  /// Of the results that failed.
  std::set<int64_t> errorIds;
  std::vector<DcgmFailure> failures;
  /// The first error that a test of the hardware printed although it passed. It did not do all of its work
  /// then.
  std::optional<DcgmFailure> errorInAPass;
  /// Why the status is not Passed, or else `errorInAPass`, for a person.
  std::string problem;

  /// Keeps the first thing that stands in the way of a pass.
  void noteGap(std::string_view gap);
};

struct DcgmMessage {
  int64_t errorId = 0;
  std::string text;
};

/// What a test says of some GPUs, or of none in particular.
struct DcgmEntry {
  DcgmResult result = DcgmResult::Skip;
  std::set<int64_t> gpus;
  std::vector<DcgmMessage> messages;
};

/// One test as it is printed, in JSON or in the table.
struct DcgmTestOutput {
  std::string name;
  bool software = false;
  std::vector<DcgmEntry> entries;
  std::optional<DcgmEntry> summary;
};

void addDcgmTest(const DcgmTestOutput& test, DcgmReport& report);

/// Of a list such as "0, 2,3". What is no number is passed over.
std::set<int64_t> gpusInList(std::string list);

}  // namespace burnin
