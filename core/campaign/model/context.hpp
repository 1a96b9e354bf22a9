#pragma once

#include "core/campaign/model/index.hpp"
#include "core/campaign/model/phase.hpp"
#include "core/campaign/model/timeouts.hpp"

namespace burnin {

/// What one campaign's part of a decision works from.
struct Context {
  const Observed& observed;
  const Index& index;
  const Timeouts& timeouts;
  Time now;
  const Campaign& campaign;
  const CampaignSpec& spec;

  int stepCount() const { return static_cast<int>(spec.steps.size()); }
  const Step& step(int number) const { return spec.step(number); }
  const Test& test(int stepNumber) const { return *step(stepNumber).test; }
  /// The most nodes that it may hold.
  int cap() const {
    return std::min(campaign.status.summary.total, spec.maxNodes.of(campaign.status.summary.total));
  }
  NodePhase phaseOf(const ResultStatus& status) const { return burnin::phaseOf(spec, status); }
  /// Stopping a campaign brings its deadline forward.
  bool pastDeadline() const;
  /// False for a finished campaign whose limits have changed.
  bool mayRun() const { return campaign.status.revision() == nullptr; }
  const std::set<std::string>& failureDomains() const {
    return spec.failureDomains.empty() ? campaign.status.failureDomains : spec.failureDomains;
  }
  /// What is stored of one of its nodes; null if that is gone.
  const ResultStatus* storedStatus(std::string_view node) const;
};

}  // namespace burnin
