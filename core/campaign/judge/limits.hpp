#pragma once

#include "core/campaign/model/campaign_node.hpp"

namespace burnin {

/// The test's own, or its kind's, for groups of this size.
std::vector<Limit> limitsFor(const Context& context, const CampaignNode& member, int step, int groupSize);

/// Floors and ceilings need nobody else.
bool comparesWithPeers(const std::vector<Limit>& limits);

Finding tooFewPeers(const std::string& test);

/// The measurements whose ranges the worker must report.
std::vector<std::string> namesOf(const std::vector<Limit>& limits);

/// Why a report that passed is no proof: it lacks a measurement that a user's limit names.
std::optional<Cause> whyUnmeasured(const std::vector<Limit>& limits, const ResultDocument& report);

/// The measurements that limits need samples of, each with whether its worst is its highest.
std::set<std::pair<std::string, bool>> sidesOf(const std::vector<Limit>& limits);

/// After a single node's first samples: notes what its record has of them.
void recallPast(const Context& context, const CampaignNode& member, StepTally& tally);

/// Keeps what a review needs of a report that passed, and asks for one if there is anything.
void addSamples(StepTally& tally, const std::vector<Limit>& limits, const ResultDocument& report);

/// Of a group's last two runs, neither of which has been judged, puts the samples of the worse one last.
/// Tells whether that is the earlier.
bool putWorseRunLast(StepTally& tally, const std::vector<Limit>& limits);

/// Slow for too low a throughput or too long a time, and otherwise OutOfLimits.
const char* reasonForBreaking(const Series& series);

/// Null if the tally has no samples of it.
const Series* seriesOf(const StepTally& tally, std::string_view measurement, bool high);

}  // namespace burnin
