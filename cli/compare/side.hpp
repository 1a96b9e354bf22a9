#pragma once

#include <map>

#include "cli/cluster/cluster.hpp"
#include "cli/output/words.hpp"
#include "core/api/verdict.hpp"

namespace burnin::cli {

/// What one sign-off says of a node.
struct NodeFacts {
  Verdict verdict = Verdict::Untested;
  std::string reason;
  /// By test, group size and measurement.
  std::map<std::tuple<std::string, int, std::string>, double> figures;
  /// By test, a digest of its settings; an earlier release's report has none.
  std::map<std::string, std::string> settings;
  /// By a part's name and then by what it is of, such as "gpu3" and "VBIOS".
  using Values = std::map<std::string, std::map<std::string, std::string>, NaturalOrder>;
  Values parts;
  Values serials;
};

using Side = std::map<std::string, NodeFacts, NaturalOrder>;

/// Throws UsageError.
Side readSide(const std::string& name, const ClusterOptions& cluster);

}  // namespace burnin::cli
