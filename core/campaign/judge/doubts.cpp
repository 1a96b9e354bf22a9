#include "core/campaign/judge/doubts.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

constexpr int kDoubtsToFail = 3;

/// When a like node is last known to have passed the test; absent if none ever has. A record tells the time
/// only of a schedule's checks.
std::optional<Time> lastPassOfLikeNode(const Context& context, const CampaignNodes& members,
                                       const CampaignNode& member, std::string_view test) {
  const auto hasPassed = [&](const CampaignNode* other) {
    const auto* tally = tallyOf(other->status(), test, 1);
    return other != &member && other->model == member.model &&
           (test.empty() ? other->status().verdict == Verdict::Passed
                         : tally != nullptr && tally->passes > 0);
  };
  if (std::ranges::any_of(members, hasPassed)) return context.now;
  std::optional<Time> last;
  const auto& identity = identityOf(context.spec, test);
  const auto product = member.product();
  for (const auto& [name, node] : context.observed.nodes) {
    const auto* record = recordOf(context.observed, node);
    if (record == nullptr || record->quarantine || std::ranges::count(*record->passedTests, identity) == 0 ||
        productOf(node) != product)
      continue;
    const auto check = std::ranges::find(record->checks, context.campaign.schedule, &Check::schedule);
    const bool isDated = check != record->checks.end() && check->setback.empty() && !record->doubt;
    last = std::max(last, std::optional{isDated ? check->tested.value_or(Time{}) : Time{}});
  }
  return last;
}

/// The campaigns in a row, this one included, in which the node has hung in that kind of test.
int hangsInARow(const Context& context, const CampaignNode& member, const Doubt* doubt,
                std::string_view test) {
  if (doubt == nullptr || doubt->test != kindOfTest(context.spec, test) ||
      reasons::about(doubt->reason).kind != reasons::Class::Hang)
    return 1;
  const bool isCounted =
      member.result->status.inDoubt && !awaitsRecording(context.observed, context.campaign, *member.result);
  return doubt->count + (isCounted ? 0 : 1);
}

}  // namespace

void weighDoubt(const Context& context, const CampaignNodes& members, CampaignNode& member) {
  const auto& status = member.status();
  if (status.verdict != Verdict::Inconclusive || member.node == nullptr) return;
  const bool isFresh = member.edited() && !status.inDoubt &&
                       (member.result->status.verdict != Verdict::Inconclusive || !context.mayRun());
  const auto own = isFresh || status.inDoubt ? ownTroubleOf(status) : std::nullopt;
  if (!own) return;
  if (reasons::about(own->cause.reason).kind != reasons::Class::Hang) {
    if (isFresh) member.edit().inDoubt = true;
    return;
  }
  const auto* record = recordOf(context.observed, *member.node);
  const auto* doubt = record != nullptr ? record->doubt.get() : nullptr;
  const int hangs = hangsInARow(context, member, doubt, own->test);
  // The last hang is weighed for as long as the campaign runs, since a like node may pass after it.
  if (!context.mayRun() || (!isFresh && hangs < kDoubtsToFail)) return;
  const auto passed = lastPassOfLikeNode(context, members, member, own->test);
  if (!passed) return;
  const bool fails = hangs >= kDoubtsToFail && *passed > doubt->since;
  if (status.inDoubt == fails) member.edit().inDoubt = !fails;
  if (!fails) return;
  const Finding finding{
      .reason = reasons::kDidNotFinish,
      .message = fmt::format(
          "it hung or crashed in {} campaigns in a row, while like nodes passed; the last ended with {}: {}",
          hangs, own->cause.reason, own->cause.message)};
  if (own->test.empty()) return failNode(context, member, {finding.reason, finding.message});
  failStep(context, member, editTally(member, own->test, 1), finding);
}

}  // namespace burnin
