#pragma once

#include "core/formats/dcgm_report.hpp"

namespace burnin {

/// Reads the table that `dcgmi diag` prints without -j, of DCGM 2 to 4, and adds each test to a report as it
/// ends.
class DcgmTableReader {
 public:
  void read(std::string_view line, DcgmReport& report);
  /// For a table that is still open at the end of the log.
  void finish(DcgmReport& report);

  bool recognises() const { return recognised_; }

 private:
  /// What a row without a name goes on with, unless it is a result.
  enum class Continues { Nothing, Result, Warning };

  void readRow(std::string_view name, std::string_view cell, DcgmReport& report);
  bool readResult(std::string_view text);
  void endTest(DcgmReport& report);

  bool recognised_ = false;
  bool inTable_ = false;
  std::string category_;
  std::optional<DcgmTestOutput> test_;
  Continues continues_ = Continues::Nothing;
  /// The test's warnings, each with the GPU that its row or its text names.
  std::vector<std::pair<std::optional<int64_t>, std::string>> warnings_;
};

}  // namespace burnin
