#pragma once

#include "cli/report/analysis.hpp"
#include "cli/report/html/elements.hpp"

/// The sections of a report's page. One with nothing to show is empty.
namespace burnin::cli {

/// The attempts whose evidence a page shows, the worst nodes first.
class ShownEvidence {
 public:
  explicit ShownEvidence(const Report& report);

  Markup cards(const Report& report, const Analysis& analysis) const;
  /// Where a link to the node leads.
  std::string targetOf(const NodeSignOff& node) const;

 private:
  std::vector<std::pair<const NodeSignOff*, const Attempt*>> shown_;
  std::set<const NodeSignOff*> withEvidence_;
};

Markup attention(const Report& report, const ShownEvidence& evidence);
Markup fleetMap(const Report& report, const ShownEvidence& evidence);
Markup allNodes(const Report& report);

Markup keyMeasurements(const Analysis& analysis);
Markup scaling(const Analysis& analysis);
Markup pairs(const Analysis& analysis);
Markup allMeasurements(const Analysis& analysis);

}  // namespace burnin::cli
