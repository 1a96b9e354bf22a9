#include "cli/report/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "cli/report/facts.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin::cli {
namespace {

/// Equal for steps that prove the same. A retest has no fleet around it, so its pairs stand for every group.
std::string demandsOf(const Step& step, bool inRetest) {
  const auto& test = *step.test;
  const int size = inRetest ? std::min(step.groupSize, 2) : step.groupSize;
  auto demands = fmt::format("{} {} {}", settingsOf(test), size, size > 1 && test.medium == Medium::NVLink);
  if (!inRetest && size > 1)
    demands += fmt::format(" {} {} {}", static_cast<int>(step.shape), static_cast<int>(test.placement),
                           test.maxSize.value_or(0));
  if (!test.limits) return demands;
  demands += " limits";
  for (const auto& limit : *test.limits) {
    if (limit.groupSize.value_or(size) != size && (inRetest || step.shape == Shape::Fixed)) continue;
    demands += fmt::format(" {} {} {} {} {} {}", limit.measurement, limit.worseThanPeers.value_or(-1),
                           limit.min.value_or(-1), limit.max.value_or(-1), limit.groupSize.value_or(size),
                           static_cast<int>(limit.severity));
  }
  return demands;
}

bool repeatsAsOften(const Repeat& given, const Repeat& wanted) {
  return wanted.duration ? given.duration >= wanted.duration : given.count >= wanted.count;
}

bool hasNoWork(const Step& step, int devices) {
  const auto& test = *step.test;
  return !test.kind->appliesTo({.devices = devices}, step.groupSize) ||
         (test.testsAdapters && test.asks.wantsTcp());
}

/// Of a node that did not pass, the tests that it had left behind it with nothing amiss.
bool hasPassed(const Attempt& attempt, size_t step) {
  if (attempt.ended(Verdict::Passed)) return true;
  const auto& spec = *attempt.campaign->spec;
  const auto& status = attempt.result->status;
  const auto& test = spec.steps[step].test->name;
  if (spec.repeat.count > 1 || spec.repeat.duration || std::cmp_greater_equal(step, status.nextStep))
    return false;
  if (std::ranges::count(status.sharedFaults, test, &SharedFault::test) > 0) return false;
  if (std::ranges::count(status.runs, test, &StepTally::test) == 0)
    return hasNoWork(spec.steps[step], attempt.result->spec.expectedDevices);
  return std::ranges::all_of(status.runs, [&](const StepTally& run) {
    return run.test != test ||
           (run.verdict == Verdict::Passed && run.review == Review::Done && !run.awaitsComparison());
  });
}

/// Whether `attempt` shows that the node has nothing for the test to work on.
bool isNeedless(const Attempt& attempt, const Test& test) {
  const auto& status = attempt.result->status;
  const auto isAlike = [&](const std::string& name) {
    const auto* skipped = testNamed(*attempt.campaign, name);
    return skipped != nullptr && settingsOf(*skipped) == settingsOf(test);
  };
  return std::ranges::any_of(status.skipped, isAlike) ||
         (test.medium == Medium::NVLink && attempt.live != nullptr && cliqueOf(*attempt.live).empty() &&
          std::ranges::count(status.runs, test.name, &StepTally::test) == 0);
}

/// Whether `attempt` passed a step of `wanted`, or one like it that is no lighter.
bool covers(const Attempt& attempt, const CampaignSpec& wanted, const Step& step) {
  const auto& spec = attempt.campaign->spec;
  if (!spec || spec->nodes.resource != wanted.nodes.resource || !repeatsAsOften(spec->repeat, wanted.repeat))
    return false;
  const auto demands = demandsOf(step, spec->retest.has_value());
  for (size_t i = 0; i < spec->steps.size(); ++i) {
    const auto& given = spec->steps[i];
    if (given.test->iterations >= step.test->iterations && hasPassed(attempt, i) &&
        demandsOf(given, spec->retest.has_value()) == demands)
      return true;
  }
  return false;
}

}  // namespace

std::vector<std::string> testsLeft(const Campaign& campaign, Attempts attempts) {
  if (!campaign.spec) return {"its tests"};
  std::vector<std::string> left;
  for (const auto& step : campaign.spec->steps) {
    if (std::ranges::count(left, step.test->name) > 0) continue;
    if (std::ranges::none_of(attempts, [&](const Attempt& each) {
          return isNeedless(each, *step.test) || covers(each, *campaign.spec, step);
        }))
      left.push_back(step.test->name);
  }
  return left;
}

}  // namespace burnin::cli
