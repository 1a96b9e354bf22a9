#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "core/api/time.hpp"

namespace burnin {

struct Meta {
  std::string name;
  std::string uid;
  uint64_t version = 0;
  Time created;
  /// When the grace period of a deletion ends.
  std::optional<Time> deleted;
};

struct Cause {
  std::string reason;
  std::string message;

  bool operator==(const Cause&) const = default;
};

struct Condition {
  std::string type;
  std::string status;
  Cause cause;
  Time changed;

  bool operator==(const Condition&) const = default;
};

}  // namespace burnin
