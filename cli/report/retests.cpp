#include "cli/report/retests.hpp"

#include <algorithm>

#include "cli/report/facts.hpp"

namespace burnin::cli {
namespace {

using Work = std::set<std::string>;

Work workOf(const Campaign& campaign) {
  Work work;
  if (!campaign.spec) return work;
  for (const auto& step : campaign.spec->steps) work.insert(settingsOf(*step.test));
  return work;
}

/// Whether it has a failure or a doubt that no retest has answered with a pass.
bool isUnsettled(const std::string& node, const Sources& sources) {
  bool isOpen = false;
  for (const auto& campaign : sources.campaigns) {
    const auto* result = campaign.resultOf(node);
    if (result == nullptr || !campaign.spec || campaign.spec->isPartner(node)) continue;
    isOpen = result->status.verdict != Verdict::Passed || (isOpen && !campaign.spec->retest);
  }
  return isOpen;
}

bool endedInOtherTest(const StoredCampaign& retest, const Work& own) {
  const auto* result = retest.resultOf(retest.spec->retest->node);
  if (result == nullptr) return false;
  const auto& status = result->status;
  const auto decisive = std::ranges::find(status.runs, status.verdict, &StepTally::verdict);
  if (status.verdict == Verdict::Passed || decisive == status.runs.end()) return false;
  const auto* test = testNamed(retest, decisive->test);
  return test != nullptr && !own.contains(settingsOf(*test));
}

}  // namespace

bool retestsOneOf(const Campaign& campaign, const Sources& earlier) {
  return campaign.spec && campaign.spec->retest &&
         std::ranges::any_of(earlier.campaigns, [&](const StoredCampaign& each) {
           return earlier.named.contains(each.meta.name) &&
                  each.resultOf(campaign.spec->retest->node) != nullptr;
         });
}

bool bearsOn(const StoredCampaign& retest, const Sources& earlier) {
  const auto& node = retest.spec->retest->node;
  const auto work = workOf(retest);
  Work own;
  bool repeatsACampaign = false;
  for (const auto& campaign : earlier.campaigns) {
    if (!earlier.named.contains(campaign.meta.name) || campaign.resultOf(node) == nullptr) continue;
    auto tests = workOf(campaign);
    repeatsACampaign = repeatsACampaign || std::ranges::includes(work, tests);
    own.merge(tests);
  }
  const bool sharesATest =
      std::ranges::any_of(work, [&](const std::string& test) { return own.contains(test); });
  return (repeatsACampaign || (sharesATest && isUnsettled(node, earlier))) && !endedInOtherTest(retest, own);
}

}  // namespace burnin::cli
