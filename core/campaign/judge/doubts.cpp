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

/// When a like node last passed the test; absent if none ever has.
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
    if (record != nullptr && record->lastTest > last && !record->quarantine &&
        std::ranges::count(*record->passedTests, identity) > 0 && productOf(node) == product) {
      last = record->lastTest;
    }
  }
  return last;
}

}  // namespace

void weighDoubt(const Context& context, const CampaignNodes& members, CampaignNode& member) {
  const auto& status = member.status();
  if (status.verdict != Verdict::Inconclusive || !member.edited() || status.inDoubt ||
      member.node == nullptr ||
      (member.result->status.verdict == Verdict::Inconclusive && context.mayRun())) {
    return;
  }
  const auto own = ownTroubleOf(status);
  if (!own) return;
  if (reasons::about(own->cause.reason).kind == reasons::Class::Slow) {
    member.edit().inDoubt = true;
    return;
  }
  const auto passed =
      context.mayRun() ? lastPassOfLikeNode(context, members, member, own->test) : std::nullopt;
  if (!passed) return;
  const auto* record = recordOf(context.observed, *member.node);
  const auto* doubt = record != nullptr ? record->doubt.get() : nullptr;
  const bool isAgain = doubt != nullptr && doubt->test == identityOf(context.spec, own->test) &&
                       reasons::about(doubt->reason).kind == reasons::Class::Hang;
  if (!isAgain || doubt->count + 1 < kDoubtsToFail || *passed <= doubt->since) {
    member.edit().inDoubt = true;
    return;
  }
  const Finding finding{
      .reason = reasons::kDidNotFinish,
      .message = fmt::format(
          "it hung or crashed in {} campaigns in a row, while like nodes passed; the last ended with {}: {}",
          doubt->count + 1, own->cause.reason, own->cause.message)};
  if (own->test.empty()) return failNode(context, member, {finding.reason, finding.message});
  failStep(context, member, editTally(member, own->test, 1), finding);
}

}  // namespace burnin
