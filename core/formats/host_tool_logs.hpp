#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The output of the host test's tools.
namespace burnin {

struct Miscompare {
  /// Virtual, since only CAP_SYS_ADMIN learns a physical one.
  uint64_t address = 0;
  uint64_t actual = 0;
  uint64_t expected = 0;
};

struct StressapptestLog {
  std::optional<Miscompare> first;
  uint64_t miscompares = 0;
  /// Copied and checked; told at the end.
  double mebibytes = 0;
  bool passed = false;
  /// It took memory that another stressapptest may also write to.
  bool sharesMemory = false;

  void read(std::string_view line);
};

/// Of a run with `--output-format=terse --group_reporting`.
struct FioLog {
  /// Of the first block that failed its check.
  std::optional<uint64_t> badOffset;
  /// An errno.
  int error = 0;
  /// Read or written.
  uint64_t bytes = 0;
  double bytesPerSecond = 0;

  void read(std::string_view line);
};

}  // namespace burnin
