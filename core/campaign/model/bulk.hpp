#pragma once

#include <cstddef>

namespace burnin {

inline constexpr size_t kBulkPerDecision = 256;

/// Bounds one kind of bulk work in a decision. More would only wait in memory for the next. Each kind has its
/// own, so that writes which keep failing hold up no others.
class Allowance {
 public:
  bool take() { return taken_++ < kBulkPerDecision; }

 private:
  size_t taken_ = 0;
};

}  // namespace burnin
