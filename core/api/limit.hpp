#pragma once

#include <optional>
#include <string>

#include "core/api/result_document.hpp"

namespace burnin {

/// How far behind its peers a node is named, and how far it fails, unless its kind or its campaign says
/// otherwise. docs/judging.md gives the measurements that these come from.
inline constexpr double kUsualWarning = 0.03;
inline constexpr double kUsualLimit = 0.08;

/// A bound on one measurement of a node, of a group, or of each device.
struct Limit {
  std::string measurement;
  /// As a share of the peers' median, such as 0.05.
  std::optional<double> worseThanPeers;
  std::optional<double> min;
  std::optional<double> max;
  /// Absent for every size.
  std::optional<int> groupSize;
  Severity severity = Severity::Fail;
  /// Which way is worse than the peers.
  bool higherIsWorse = false;
  /// A kind's own limits pass over a measurement that is absent. A user's do not.
  bool required = false;
};

}  // namespace burnin
