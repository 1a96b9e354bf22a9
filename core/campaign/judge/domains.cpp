#include "core/campaign/judge/domains.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/isolate/proofs.hpp"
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
  /// Those of `alike` that only fail with some partners.
  int withBadLinks = 0;
};

const StepTally& failedStepOf(const CampaignNode& member) {
  return *std::ranges::find(member.status().runs, Verdict::Failed, &StepTally::verdict);
}

std::string idOf(const StepTally& failed, const std::string& domain) {
  return fmt::format("{}/{}/{}", failed.test, failed.cause.reason, domain);
}

enum class Likeness { None, BadLink, Same };

/// An empty `domain` is the whole fleet.
Likeness likenessOf(const CampaignNode& member, const CampaignNode& suspect, const std::string& domain) {
  const auto& status = member.status();
  const auto& failed = failedStepOf(suspect);
  if (awaitsDomain(status) && failedStepOf(member).test == failed.test &&
      failedStepOf(member).cause.reason == failed.cause.reason) {
    return Likeness::Same;
  }
  auto likeness = Likeness::None;
  for (const auto& fault : status.sharedFaults) {
    if (fault.id == idOf(failed, domain)) return Likeness::Same;
    // What it showed with the suspect itself speaks against that node, and a labelled domain explains its
    // own.
    const bool isExplained = domain.empty() && fault.cause.reason == reasons::kDomainFault;
    if (failed.groupSize > 1 && fault.groupSize != 1 && fault.test == failed.test &&
        fault.partner != suspect.name() && !isExplained)
      likeness = Likeness::BadLink;
  }
  return likeness;
}

bool isUndecided(const Context& context, const ResultStatus& status, const StepTally& failed) {
  const auto* tally = tallyOf(status, failed.test, failed.groupSize);
  if (hasStopped(status) || !context.mayRun()) return false;
  if (failed.groupSize > 1 && status.inquiry) return true;
  const auto isProof = [&](const StepTally& run) { return run.test == failed.test && run.proofs > 0; };
  const bool meetsEveryNode = context.step(failed.step).shape == Shape::AllPairs;
  if (failed.groupSize > 1 && !meetsEveryNode && std::ranges::any_of(status.runs, isProof)) return false;
  if (tally != nullptr && tally->groupSize == 1 && tally->review != Review::Done) return true;
  return isHeadingFor(context, status, {failed.lap, failed.step});
}

Poll pollOf(const Context& context, const CampaignNodes& mates, const CampaignNode& suspect,
            const std::string& domain) {
  Poll poll{.nodes = static_cast<int>(mates.size())};
  for (const auto* mate : mates) {
    const auto likeness = likenessOf(*mate, suspect, domain);
    if (likeness != Likeness::None) {
      ++poll.alike;
      poll.withBadLinks += likeness == Likeness::BadLink ? 1 : 0;
    } else if (isUndecided(context, mate->status(), failedStepOf(suspect))) {
      ++poll.undecided;
    }
  }
  return poll;
}

/// Large groups can all be slow alike, so a neighbour may show the same only in the test's later steps.
bool mayYetBeSlow(const Context& context, const ResultStatus& status, const StepTally& failed) {
  const auto& test = context.test(failed.step);
  int last = failed.step;
  while (last + 1 < context.stepCount() && &context.test(last + 1) == &test) ++last;
  return failed.cause.reason == reasons::kSlow && context.mayRun() && !hasStopped(status) &&
         !lastPassOf(status, test).inPair && isHeadingFor(context, status, {failed.lap, last});
}

/// Racks are mostly numbered in order, so the nodes behind a switch stand in a row. This is the suspect's row
/// of nodes that have failed alike, and of those that yet may.
Poll rowOf(const Context& context, const CampaignNodes& members, const CampaignNode& suspect) {
  Poll row{.alike = 1};
  for (const int direction : {-1, 1}) {
    bool isUnbroken = true;
    for (auto seat = suspect.seat + direction; seat >= 0 && seat < std::ssize(members); seat += direction) {
      const auto& other = *members[static_cast<size_t>(seat)];
      if (likenessOf(other, suspect, "") == Likeness::None) {
        if (other.status().verdict == Verdict::Failed) continue;
        const auto& failed = failedStepOf(suspect);
        if (!isUndecided(context, other.status(), failed) && !mayYetBeSlow(context, other.status(), failed))
          break;
        isUnbroken = false;
      }
      if (++(isUnbroken ? row.alike : row.undecided) >= kFewestAlike) break;
    }
  }
  return row;
}

/// Whether the network has been seen to part the fleet, in the test that the suspect failed.
bool isSplit(const CampaignNodes& members, const StepTally& failed) {
  return std::ranges::any_of(members, [&](const CampaignNode* member) {
    return std::ranges::any_of(member->status().sharedFaults, [&](const SharedFault& fault) {
      return fault.cause.reason == reasons::kNetworkSplit && fault.test == failed.test;
    });
  });
}

void excuse(const Context& context, CampaignNode& member, const std::string& domain) {
  const auto failed = failedStepOf(member);
  const Cause cause{reasons::kDomainFault,
                    fmt::format("{} fail with {}, which points at their {}; {}: {}",
                                domain.empty() ? "many nodes" : "most nodes of " + domain,
                                failed.cause.reason, failed.groupSize > 1 ? "network" : "power or cooling",
                                member.name(), failed.cause.message)};
  editTally(member, failed.test, failed.groupSize).verdict = Verdict::Inconclusive;
  closeStep(context, member, failed.step, failed.groupSize, cause);
  member.edit().inquiry.reset();
  member.edit().sharedFaults.push_back({idOf(failed, domain), cause, failed.test, domain});
}

struct Sharing {
  /// Empty for no one domain.
  std::optional<std::string> in;
  /// Whether nodes that have yet to report could make it shared.
  bool isOpen = false;
};

class Pollster {
 public:
  Pollster(const Context& context, const CampaignNodes& members) : context_(context), members_(members) {
    for (const auto& key : context.failureDomains()) {
      for (auto* member : members) byDomain_[{key, member->domain(key)}].push_back(member);
    }
  }

  Sharing sharingOf(const CampaignNode& suspect) {
    // A labelled domain says more, also one that may yet explain it.
    auto sharing = byLabels(suspect);
    return sharing.in || sharing.isOpen || !mayBeSharedWithoutLabel(failedStepOf(suspect))
               ? sharing
               : withoutLabels(suspect);
  }

 private:
  Sharing byLabels(const CampaignNode& suspect) const {
    Sharing sharing;
    for (const auto& key : context_.failureDomains()) {
      if (suspect.domain(key).empty()) continue;
      const auto domain = fmt::format("{}={}", key, suspect.domain(key));
      const auto poll = pollOf(context_, byDomain_.at({key, suspect.domain(key)}), suspect, domain);
      if (areMostAlike(poll.alike, poll.nodes)) return {domain};
      sharing.isOpen = sharing.isOpen || areMostAlike(poll.alike + poll.undecided, poll.nodes);
    }
    return sharing;
  }

  Sharing withoutLabels(const CampaignNode& suspect) {
    const auto& failed = failedStepOf(suspect);
    // Only between nodes does it matter who is asking.
    const auto [entry, isNew] = ofFleet_.try_emplace({failed.step, failed.lap, failed.cause.reason});
    if (isNew || failed.groupSize > 1) entry->second = pollOf(context_, members_, suspect, "");
    const auto poll = entry->second;
    const auto isShared = [&](int more) {
      return poll.alike - poll.withBadLinks + more >= fewestWithoutLabel(poll.nodes) ||
             (poll.withBadLinks > 0 && areMostAlike(poll.alike + more, poll.nodes));
    };
    const bool isUnplaced = failed.groupSize > 1 && !hasDomain(context_, suspect);
    const auto row = isUnplaced ? rowOf(context_, members_, suspect) : Poll{};
    if (isShared(0) || row.alike >= kFewestAlike || (isUnplaced && isSplit(members_, failed))) return {""};
    return {.isOpen = isShared(poll.undecided) || row.alike + row.undecided >= kFewestAlike};
  }

  const Context& context_;
  const CampaignNodes& members_;
  std::map<std::pair<std::string_view, std::string_view>, CampaignNodes> byDomain_;
  std::map<std::tuple<int, int, std::string>, Poll> ofFleet_;
};

}  // namespace

void settleDomains(const Context& context, const CampaignNodes& members) {
  const auto suspects =
      select(members, [](const CampaignNode& member) { return awaitsDomain(member.status()); });
  if (suspects.empty()) return;
  Pollster pollster{context, members};
  for (auto* member : suspects) {
    const auto sharing = pollster.sharingOf(*member);
    if (sharing.in) {
      excuse(context, *member, *sharing.in);
    } else if (!sharing.isOpen) {
      failNode(context, *member, causeOfFailure(member->status(), failedStepOf(*member)));
    }
  }
}

}  // namespace burnin
