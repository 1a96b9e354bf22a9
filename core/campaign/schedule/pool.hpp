#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// A job's pods share one template, so a group needs like nodes. This also gives each member its model.
std::vector<CampaignNodes> poolsOf(const Context& context, const CampaignNodes& members);

/// Whether a member could be in a group of `step`, now or later, for its own sake or for others'.
bool mayJoin(const Context& context, const CampaignNode& member, const Step& step);

/// Those of a pool that could run a step together.
struct Cohort {
  CampaignNodes members;
  /// Zero if the step is not needed, and more than `width` if it cannot be had.
  int groupSize = 0;
  int width = 0;
};

/// For a cohort whose group cannot be had.
Cause whyTooFew(const Cohort& cohort);

/// Works out each cohort once, so it must not outlive a change in who may join.
class Cohorts {
 public:
  Cohorts(const Context& context, const CampaignNodes& pool) : context_(context), pool_(pool) {}

  const Cohort& of(const CampaignNode& member, int step);

 private:
  const Context& context_;
  const CampaignNodes& pool_;
  std::map<int, std::map<std::string_view, Cohort>> byStep_;
};

/// In AllPairs, two nodes meet in the turn that their seats add up to. Null if the member sits this turn out.
CampaignNode* partnerInTurn(const Context& context, CampaignNode& member, const Cohort& cohort);

/// Moves a pool's members past the steps and turns that they do not need or cannot have.
void skipSteps(const Context& context, const CampaignNodes& pool);

}  // namespace burnin
