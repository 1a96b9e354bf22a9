#include "core/campaign/judge/domains.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/common_cause.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

/// A domain's nodes, as to one failed step.
struct Poll {
  int nodes = 0;
  int alike = 0;
  int undecided = 0;
};

const StepTally& failedStepOf(const CampaignNode& member) {
  return *std::ranges::find(member.status().runs, Verdict::Failed, &StepTally::verdict);
}

std::string idOf(const StepTally& failed, const std::string& domain) {
  return fmt::format("{}/{}/{}", failed.test, failed.cause.reason, domain);
}

bool isAlike(const CampaignNode& member, const CampaignNode& suspect, const std::string& domain) {
  const auto& status = member.status();
  const auto& failed = failedStepOf(suspect);
  const auto isShared = [&](const SharedFault& fault) {
    // What it showed with the suspect itself speaks against that node.
    if (fault.partner == suspect.name()) return false;
    return fault.id == idOf(failed, domain) || (failed.groupSize > 1 && fault.test == failed.test);
  };
  if (std::ranges::any_of(status.sharedFaults, isShared)) return true;
  return awaitsDomain(status) && failedStepOf(member).test == failed.test &&
         failedStepOf(member).cause.reason == failed.cause.reason;
}

bool isUndecided(const Context& context, const ResultStatus& status, const StepTally& failed) {
  const auto* tally = tallyOf(status, failed.test, failed.groupSize);
  if (hasStopped(status)) return false;
  if (failed.groupSize > 1 && status.inquiry) return true;
  const auto isProof = [&](const StepTally& run) { return run.test == failed.test && run.proofs > 0; };
  if (failed.groupSize > 1 && std::ranges::any_of(status.runs, isProof)) return false;
  if (tally != nullptr && tally->groupSize == 1 && tally->review != Review::Done) return true;
  return isHeadingFor(context, status, {failed.lap, failed.step});
}

Poll pollOf(const Context& context, const CampaignNodes& mates, const CampaignNode& suspect,
            const std::string& domain) {
  Poll poll{.nodes = static_cast<int>(mates.size())};
  for (const auto* mate : mates) {
    if (isAlike(*mate, suspect, domain)) {
      ++poll.alike;
    } else if (isUndecided(context, mate->status(), failedStepOf(suspect))) {
      ++poll.undecided;
    }
  }
  return poll;
}

void excuse(const Context& context, CampaignNode& member, const std::string& domain) {
  const auto failed = failedStepOf(member);
  const Cause cause{reasons::kDomainFault,
                    fmt::format("most nodes of {} fail with {}, which points at its {}; {}: {}", domain,
                                failed.cause.reason, failed.groupSize > 1 ? "network" : "power or cooling",
                                member.name(), failed.cause.message)};
  editTally(member, failed.test, failed.groupSize).verdict = Verdict::Inconclusive;
  closeStep(context, member, failed.step, failed.groupSize, cause);
  member.edit().inquiry.reset();
  member.edit().sharedFaults.push_back({idOf(failed, domain), cause, failed.test, domain});
}

}  // namespace

void settleDomains(const Context& context, const CampaignNodes& members) {
  const auto suspects =
      select(members, [](const CampaignNode& member) { return awaitsDomain(member.status()); });
  if (suspects.empty()) return;
  std::map<std::pair<std::string_view, std::string_view>, CampaignNodes> byDomain;
  for (const auto& key : context.spec.failureDomains) {
    for (auto* member : members) byDomain[{key, member->domain(key)}].push_back(member);
  }
  for (auto* member : suspects) {
    std::string sharedIn;
    bool mayBeShared = false;
    for (const auto& key : context.spec.failureDomains) {
      if (member->domain(key).empty()) continue;
      const auto domain = fmt::format("{}={}", key, member->domain(key));
      const auto poll = pollOf(context, byDomain.at({key, member->domain(key)}), *member, domain);
      if (areMostAlike(poll.alike, poll.nodes) && sharedIn.empty()) sharedIn = domain;
      mayBeShared = mayBeShared || areMostAlike(poll.alike + poll.undecided, poll.nodes);
    }
    if (!sharedIn.empty()) {
      excuse(context, *member, sharedIn);
    } else if (!mayBeShared) {
      failNode(context, *member, causeOfFailure(member->status(), failedStepOf(*member)));
    }
  }
}

}  // namespace burnin
