#pragma once

#include "cli/plan/forecast.hpp"
#include "core/campaign/model/campaign_node.hpp"

namespace burnin::cli {

/// A campaign as the operator sees it once the nodes are selected, before anything has run.
class Survey {
 public:
  /// `spec` must outlive it.
  Survey(const CampaignSpec& spec, const Fleet& fleet);
  Survey(const Survey&) = delete;
  Survey& operator=(const Survey&) = delete;

  const Context& context() const { return context_; }
  const CampaignNodes& members() const { return members_; }
  const std::vector<CampaignNodes>& pools() const { return pools_; }

  std::vector<ModelCount> models() const;
  /// The round in which `node` runs `step` in a group of `size`, which is added if it is new.
  Round& roundOf(Forecast& forecast, const std::string& node, int step, int size) const;

 private:
  ModelCount modelOf(const CampaignNode& member) const;

  Observed observed_;
  Index index_{observed_};
  Timeouts timeouts_;
  Campaign campaign_;
  Context context_;
  std::vector<Result> results_;
  std::vector<CampaignNode> owned_;
  CampaignNodes members_;
  std::vector<CampaignNodes> pools_;
  /// By node, its pool and itself.
  std::map<std::string_view, std::pair<size_t, const CampaignNode*>> places_;
};

/// Whether a kind knows how long it takes. A user's command is counted at its timeout.
bool hasUsualTime(const Test& test, int groupSize);

/// What one run is counted at, in a plan and in the time that a campaign has left.
Duration runTimeOf(const Test& test, int groupSize);

}  // namespace burnin::cli
