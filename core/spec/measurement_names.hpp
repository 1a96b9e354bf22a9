#pragma once

#include "core/api/campaign.hpp"

namespace burnin {

/// The first limit that names something which its test never measures, with the nearest name.
std::optional<Cause> whyLimitIsUnknown(const CampaignSpec& spec);

}  // namespace burnin
