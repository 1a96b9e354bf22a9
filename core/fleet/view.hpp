#pragma once

#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/index.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {

/// What one call of `tendFleet` works from.
struct FleetView {
  /// A node's place in a campaign that has not ended.
  struct Part {
    const Campaign* campaign;
    const Result* result;
  };

  FleetView(const Observed& state, Time time);

  const std::vector<Part>& partsOf(const Node& node) const;
  /// Whether a campaign that the operator made has yet to start. Until then, nothing shows which nodes it
  /// takes.
  bool isAnyStarting() const;
  bool hasUnrecorded(const Node& node) const;
  /// Ready, wanted by no campaign, and with nobody's pod on its devices.
  bool isIdle(const Node& node, std::string_view resource) const;

  const Observed& observed;
  Time now;
  Index index;

 private:
  std::unordered_map<std::string_view, std::vector<Part>> parts_;
};

/// Such as "nightly-check-3f09a1c2d4". The same `identity` gives the same name.
std::string campaignName(std::string_view first, std::string_view second, std::string_view identity);

}  // namespace burnin
