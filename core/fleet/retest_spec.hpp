#pragma once

#include <span>

#include "core/campaign/model/observed.hpp"

/// The work of a retest, as the JSON of a campaign's spec.
namespace burnin {

/// The tests that `result` failed. A retest has no peers, so the speed of those in `results` becomes a floor.
std::string whatFailed(const CampaignSpec& spec, const Node& node, const Result& result,
                       std::span<const Result* const> results);

/// `work` with the tests of `more` too, each under the settings of its own campaign. Either may be empty.
std::string joinWork(const std::string& work, const std::string& more);

/// The whole spec. Groups become pairs, with the `partners`.
std::string retestSpec(const std::string& work, const Retest& retest,
                       const std::vector<std::string>& partners, const std::string& gateTaint);

/// By test, a digest of all that decides its speed.
std::map<std::string, std::string> settingsOfTests(const CampaignSpec& spec);

/// Gives the tests that failed the limits that `work` has for them, which may have been mended since.
std::string underLimitsOf(const std::string& work, const std::string& failedWork);

}  // namespace burnin
