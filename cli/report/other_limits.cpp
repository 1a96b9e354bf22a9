#include "cli/report/other_limits.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/command.hpp"
#include "cli/input/campaign_file.hpp"
#include "cli/local/joint_verdicts.hpp"
#include "cli/output/console.hpp"
#include "cli/report/facts.hpp"
#include "core/campaign/apply/shared_findings.hpp"
#include "core/campaign/decide.hpp"
#include "core/spec/limits_reader.hpp"

namespace burnin::cli {
namespace {

constexpr size_t kMostChangesNamed = 20;

/// The samples of a node that has left the cluster are judged too.
Observed observedOf(const StoredCampaign& campaign, const Sources& sources) {
  Observed observed;
  observed.campaigns[campaign.meta.name] = static_cast<const Campaign&>(campaign);
  for (const auto& result : campaign.results) {
    observed.results[result.meta.name] = static_cast<const Result&>(result);
    auto& node = observed.nodes[result.spec.node];
    if (const auto* live = findByName(sources.nodes, result.spec.node)) node.labels = live->labels;
    node.meta = {.name = result.spec.node, .uid = result.spec.nodeUid};
  }
  return observed;
}

void adopt(StoredResult& result, ResultStatus status) {
  for (const auto& evidence : status.newEvidence) {
    std::erase_if(result.findings, [&](const StoredFinding& old) {
      return evidence.clearsLimits && old.test == evidence.test && old.groupSize == evidence.groupSize &&
             old.finding.details.contains("measurement");
    });
    for (const auto& finding : evidence.findings)
      result.findings.push_back({finding, evidence.test, evidence.groupSize});
  }
  result.status = std::move(status);
}

/// Returns the verdicts that change, in words.
std::vector<std::string> judgeUnder(const CampaignSpec& other, StoredCampaign& campaign,
                                    const Sources& sources) {
  campaign.spec = std::make_shared<CampaignSpec>(withLimitsOf(*campaign.spec, other));
  const bool wasSuspect = std::ranges::any_of(campaign.results, isSavedSuspectFailure);
  auto statuses = judgeAgain(observedOf(campaign, sources), campaign, sources.now);
  std::vector<std::string> changes;
  std::vector<const Result*> results;
  for (auto& result : campaign.results) {
    const auto before = result.status.verdict;
    adopt(result, std::move(statuses.at(result.spec.node)));
    const auto after = result.status.verdict;
    if (before && after && before != after)
      changes.push_back(fmt::format("{} from {} to {}", result.spec.node, nameOf(*before), nameOf(*after)));
    results.push_back(&result);
  }
  campaign.status.findings = sharedFindingsOf(results);
  if (wasSuspect) markSuspectFailures(campaign);
  return changes;
}

}  // namespace

void judgeUnderLimitsOf(const std::string& path, Sources& sources) {
  const auto file = readCampaignFile(path, "");
  for (const auto& step : file.settings->steps) {
    const auto hasIt = [&](const Campaign& campaign) {
      return testNamed(campaign, step.test->name) != nullptr;
    };
    if (step.test->limits && std::ranges::none_of(sources.campaigns, hasIt))
      throw UsageError(printable(fmt::format("--limits: {} gives limits for a test '{}', which did not run",
                                             path, step.test->name)));
  }
  std::vector<std::string> changes;
  for (auto& campaign : sources.campaigns) {
    if (campaign.spec)
      std::ranges::move(judgeUnder(*file.settings, campaign, sources), std::back_inserter(changes));
  }
  sources.notes.push_back(
      fmt::format("this is not a sign-off; it shows what the limits of {} would have done: {}", path,
                  changes.empty() ? "no verdict changes" : listed(changes, kMostChangesNamed)));
}

}  // namespace burnin::cli
