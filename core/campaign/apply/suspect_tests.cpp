#include "core/campaign/apply/suspect_tests.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/apply/marks.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/rules/common_cause.hpp"

namespace burnin {
namespace {

/// As a result's spec has it.
std::string labelledProductOf(const Node& node) { return hasModelLabel(node) ? productOf(node) : ""; }

bool mayBeTheTests(const CampaignSpec& spec, const ResultStatus& status) {
  return status.verdict == Verdict::Failed && !spec.continueIfSuspect && !spec.retest && !status.drill &&
         !reasons::isTrusted(status.cause.reason);
}

bool isOfWay(const CampaignSpec& spec, const Result& result, const SuspectTest& way) {
  const auto& status = result.status;
  return mayBeTheTests(spec, status) && status.cause.reason == way.reason && failedTestOf(status) == way.test;
}

bool isSuspectIn(const CampaignSpec& spec, const Result& result, const SuspectTest& way) {
  return isOfWay(spec, result, way) && way.products.contains(result.spec.product.text());
}

/// Whether a like node has passed the schedule's test since, which shows that the test was sound then.
bool isBorneOut(const Observed& observed, const Node& failed, const Quarantine& failure) {
  const auto isLater = [&](const Check& check) {
    return check.schedule == failure.schedule && check.tested > failure.time;
  };
  return std::ranges::any_of(observed.records, [&](const auto& entry) {
    const auto& [name, record] = entry;
    if (record.quarantine || std::ranges::none_of(record.checks, isLater) ||
        std::ranges::count(*record.passedTests, failure.test) == 0) {
      return false;
    }
    const auto* node = findByName(observed.nodes, name);
    return node == nullptr || labelledProductOf(*node) == labelledProductOf(failed);
  });
}

/// The nodes that other batches of the campaign's schedule have failed in this way, and that still stand so.
std::vector<const Node*> failedInOtherBatches(const Context& context, const SuspectTest& way) {
  std::vector<const Node*> nodes;
  const auto& observed = context.observed;
  if (context.campaign.schedule.empty()) return nodes;
  const auto& identity = identityOf(context.spec, way.test);
  for (const auto& [name, record] : observed.records) {
    const auto& failure = record.quarantine;
    if (!failure || failure->schedule != context.campaign.schedule || failure->test != identity ||
        failure->cause.reason != way.reason || failure->campaign == context.campaign.meta.name) {
      continue;
    }
    const auto* node = findByName(observed.nodes, name);
    const auto* batch = findByName(observed.campaigns, failure->campaign);
    const bool isMeant = batch != nullptr && batch->spec && batch->spec->continueIfSuspect;
    if (node != nullptr && !isMeant && isFailedOnlyFor(*node, failure->resultUid) &&
        !isBorneOut(observed, *node, *failure))
      nodes.push_back(node);
  }
  return nodes;
}

/// The products on which the campaign, or an unfinished batch of its schedule, has already found it suspect.
void addStoredSuspicion(const Context& context, SuspectTest& way) {
  for (const auto& [uid, result] : context.index.failures) {
    if (result->status.withheld != Withheld::SuspectTest) continue;
    const auto* campaign = findByName(context.observed.campaigns, result->spec.campaign);
    if (campaign == nullptr || !campaign->spec || campaign->meta.uid != result->spec.campaignUid) continue;
    const bool isSibling = !campaign->schedule.empty() && campaign->schedule == context.campaign.schedule &&
                           !campaign->status.completed && !campaign->meta.deleted &&
                           identityOf(*campaign->spec, way.test) == identityOf(context.spec, way.test);
    if ((campaign == &context.campaign || isSibling) && isOfWay(*campaign->spec, *result, way))
      way.products.insert(result->spec.product);
  }
}

/// A node that is about to run the test counts as a pass, so that the order of the reports decides nothing.
bool hasRunOrSoonWill(const Context& context, const Result& result, std::string_view test) {
  const auto& status = result.status;
  const auto hasOutcome = [&](const StepTally& tally) {
    return tally.test == test && (tally.passes > 0 || tally.verdict == Verdict::Failed);
  };
  if (test.empty() ? status.runsStarted > 0 : std::ranges::any_of(status.runs, hasOutcome)) return true;
  const auto* node = findByName(context.observed.nodes, result.spec.node);
  if (status.verdict || node == nullptr || node->meta.uid != result.spec.nodeUid) return false;
  const CampaignNode member{result, node, claimOn(*node, context.campaign.meta.uid)};
  return status.current || !(obstacleOf(context, member) || whyOffLimits(context.spec.nodes, *node));
}

class WayTally {
 public:
  void add(std::string_view node, const std::string& product, bool failed) {
    if (!counted_.insert(node).second) return;
    for (auto* count : {&all_, &byProduct_[product]}) {
      ++count->ran;
      count->failed += failed ? 1 : 0;
    }
  }

  int failures() const { return all_.failed; }

  /// A product of one or two nodes goes by the whole.
  std::vector<std::string> suspectProducts() const {
    std::vector<std::string> products;
    for (const auto& [product, count] : byProduct_) {
      if (areMostAlike(count.failed, count.ran) ||
          (2 * count.failed > count.ran && areMostAlike(all_.failed, all_.ran)))
        products.push_back(product);
    }
    return products;
  }

 private:
  struct Count {
    int failed = 0;
    int ran = 0;
  };

  std::unordered_set<std::string_view> counted_;
  Count all_;
  std::map<std::string, Count> byProduct_;
};

void addCountedSuspicion(const Context& context, SuspectTest& way) {
  const auto& results = context.index.resultsByCampaign[context.campaign.meta.uid];
  WayTally tally;
  for (const auto* result : results) {
    if (isOfWay(context.spec, *result, way) && !result->status.retest)
      tally.add(result->spec.node, result->spec.product, true);
  }
  for (const auto* node : failedInOtherBatches(context, way))
    tally.add(node->meta.name, labelledProductOf(*node), true);
  if (tally.failures() < kFewestAlike) return;
  for (const auto* result : results) {
    if (!result->status.retest && hasRunOrSoonWill(context, *result, way.test))
      tally.add(result->spec.node, result->spec.product, false);
  }
  // Earlier passes can only clear the test, and looking for them takes longest.
  if (tally.suspectProducts().empty()) return;
  const auto& identity = identityOf(context.spec, way.test);
  for (const auto& [name, node] : context.observed.nodes) {
    const auto* record = recordOf(context.observed, node);
    if (record != nullptr && !standsFailed(node) && std::ranges::count(*record->passedTests, identity) > 0)
      tally.add(name, labelledProductOf(node), false);
  }
  for (auto& product : tally.suspectProducts()) way.products.insert(std::move(product));
}

}  // namespace

Cause SuspectTest::cause() const {
  return {std::string{reason},
          fmt::format("most of the like nodes that ran it failed {}with {}, which points at the test or its "
                      "settings. Those failures mark no node. Mend it in a new campaign, or set "
                      "spec.onSuspectTest to Continue.",
                      test.empty() ? "" : fmt::format("test {} ", test), reason)};
}

bool maySuspect(const CampaignSpec& spec, const ResultStatus& status) {
  return mayBeTheTests(spec, status) && !status.retest;
}

SuspectTests findSuspectTests(const Context& context) {
  const auto& results = context.index.resultsByCampaign[context.campaign.meta.uid];
  std::set<std::pair<std::string_view, std::string_view>> ways;
  for (const auto* result : results) {
    if (maySuspect(context.spec, result->status))
      ways.emplace(failedTestOf(result->status), result->status.cause.reason);
  }
  SuspectTests suspects;
  for (const auto& [test, reason] : ways) {
    SuspectTest way{test, reason};
    addStoredSuspicion(context, way);
    addCountedSuspicion(context, way);
    // It may be suspect only on other batches' products.
    const auto isCovered = [&](const Result* result) { return isSuspectIn(context.spec, *result, way); };
    if (std::ranges::any_of(results, isCovered)) suspects.push_back(std::move(way));
  }
  return suspects;
}

bool covers(const Context& context, const SuspectTests& suspects, const Result& result) {
  return std::ranges::any_of(suspects,
                             [&](const SuspectTest& way) { return isSuspectIn(context.spec, result, way); });
}

Actions retractEarlierBatches(const Context& context, const SuspectTests& suspects) {
  Actions actions;
  for (const auto& way : suspects) {
    // Those failures are part of the count, so the suspicion has to be stored before they go.
    SuspectTest stored{way.test, way.reason};
    addStoredSuspicion(context, stored);
    if (stored.products.empty()) continue;
    for (const auto* node : failedInOtherBatches(context, way)) {
      if (!way.products.contains(labelledProductOf(*node))) continue;
      const auto* result = context.index.failure(failureOn(*node));
      if (result == nullptr || result->status.withheld == Withheld::SuspectTest) {
        add(actions,
            markNode(*node, {.campaign = &context.campaign, .guard = Grounds::Guard::Retract}, context.now));
        continue;
      }
      auto status = result->status;
      status.withheld = Withheld::SuspectTest;
      actions.push_back({.change = UpdateResults{{{result->meta, std::move(status)}}}, .urgent = true});
    }
  }
  return actions;
}

bool hasMarksToRetract(const Context& context) {
  const auto suspects = findSuspectTests(context);
  const auto isMarked = [&](const Result* result) {
    if (!covers(context, suspects, *result)) return false;
    const auto* node = findByName(context.observed.nodes, result->spec.node);
    return node != nullptr && isFailedOnlyFor(*node, result->meta.uid);
  };
  return std::ranges::any_of(context.index.resultsByCampaign[context.campaign.meta.uid], isMarked) ||
         !retractEarlierBatches(context, suspects).empty();
}

}  // namespace burnin
