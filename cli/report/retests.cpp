#include "cli/report/retests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/report/facts.hpp"

namespace burnin::cli {
namespace {

using Identities = std::set<std::string>;

using Identify = std::string (*)(const Test&);

/// A retest runs nothing larger than pairs, and drops the limits of larger groups.
std::string settingsAndLimitsOf(const Test& test) {
  if (!test.limits) return settingsOf(test);
  if (test.limits->empty()) return settingsOf(test) + " without limits";
  std::set<std::string> limits;
  for (const auto& limit : *test.limits) {
    if (limit.groupSize.value_or(1) > 2) continue;
    limits.insert(fmt::format(" {} {} {} {} {} {}", limit.measurement, limit.worseThanPeers.value_or(-1),
                              limit.min.value_or(-1), limit.max.value_or(-1), limit.groupSize.value_or(0),
                              static_cast<int>(limit.severity)));
  }
  auto identity = settingsOf(test);
  for (const auto& limit : limits) identity += limit;
  return identity;
}

Identities workOf(const Campaign& campaign, Identify identify) {
  Identities work;
  if (!campaign.spec) return work;
  for (const auto& step : campaign.spec->steps) work.insert(identify(*step.test));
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

bool endedInOtherTest(const StoredCampaign& retest, const Identities& own, Identify identify) {
  const auto* result = retest.resultOf(retest.spec->retest->node);
  if (result == nullptr) return false;
  const auto& status = result->status;
  const auto decisive = std::ranges::find(status.runs, status.verdict, &StepTally::verdict);
  if (status.verdict == Verdict::Passed || decisive == status.runs.end()) return false;
  const auto* test = testNamed(retest, decisive->test);
  return test != nullptr && !own.contains(identify(*test));
}

bool answersFailureIn(const Sources& sources, const Retest& retest) {
  return !retest.resultUid.empty() && std::ranges::any_of(sources.campaigns, [&](const StoredCampaign& each) {
    const auto* result = each.resultOf(retest.node);
    return result != nullptr && result->meta.uid == retest.resultUid;
  });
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
  // The retest of a failure has bounds in place of peers, or a mended limit, and is still of the same test.
  const Identify identify =
      answersFailureIn(earlier, *retest.spec->retest) ? settingsOf : settingsAndLimitsOf;
  const auto work = workOf(retest, identify);
  Identities own;
  Identities ownSettings;
  bool repeatsACampaign = false;
  for (const auto& campaign : earlier.campaigns) {
    if (!earlier.named.contains(campaign.meta.name) || campaign.resultOf(node) == nullptr) continue;
    auto tests = workOf(campaign, identify);
    repeatsACampaign = repeatsACampaign || std::ranges::includes(work, tests);
    own.merge(tests);
    ownSettings.merge(workOf(campaign, settingsOf));
  }
  const bool sharesATest = std::ranges::any_of(
      workOf(retest, settingsOf), [&](const std::string& test) { return ownSettings.contains(test); });
  return (repeatsACampaign || (sharesATest && isUnsettled(node, earlier))) &&
         !endedInOtherTest(retest, own, identify);
}

}  // namespace burnin::cli
