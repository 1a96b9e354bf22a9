#pragma once

#include "cli/report/sign_off.hpp"

namespace burnin::cli {

/// Whether `campaign` retests a node of a campaign that was asked for.
bool retestsOneOf(const Campaign& campaign, const Sources& earlier);

/// Whether such a retest, with its results, is about the sign-off's own tests, and so may change it.
bool bearsOn(const StoredCampaign& retest, const Sources& earlier);

}  // namespace burnin::cli
