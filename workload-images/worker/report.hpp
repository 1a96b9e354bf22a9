#pragma once

#include <string>
#include <string_view>

#include "core/api/result_document.hpp"

namespace burnin::worker {

inline constexpr int kExitPassed = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitUsage = 2;
inline constexpr int kExitInconclusive = 3;

/// Prints a line at once. Everything goes to standard output, so that the document stays last in a
/// log that merges both streams.
void printLine(std::string_view line);

/// Opens the file, if one is named, that will receive the summary.
void openTerminationLog(const std::string& path);

/// What a crash is reported as, while nothing better is known.
ResultDocument crashDocument();

/// Sets what is reported should the worker itself crash from here on.
void reportOnCrash(const ResultDocument& document);

/// Writes the summary, prints the document and exits with its verdict's code. Waits for no thread,
/// since one may be stuck in a driver.
[[noreturn]] void reportAndExit(const ResultDocument& document);

}  // namespace burnin::worker
