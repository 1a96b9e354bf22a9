#pragma once

#include <stdexcept>

#include "core/api/verdict.hpp"

/// What all commands share. Each is an options struct and a function, which main.cpp binds to flags.
namespace burnin::cli {

enum class ExitCode { Passed = 0, Failed = 1, Usage = 2, Inconclusive = 3 };

constexpr ExitCode exitCodeOf(Verdict verdict) {
  if (verdict == Verdict::Passed) return ExitCode::Passed;
  return verdict == Verdict::Failed ? ExitCode::Failed : ExitCode::Inconclusive;
}

enum class Format { Table, Json };

/// Wrong usage or unreadable input. Each line of the message is one mistake.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace burnin::cli
