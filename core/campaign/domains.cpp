#include "core/campaign/domains.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/campaign/course.hpp"
#include "core/campaign/reasons.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

/// A domain's nodes, as to one accusation.
struct Poll {
  int nodes = 0;
  int alike = 0;
  int undecided = 0;
};

const FinishedRun& accusationOf(const Member& member) {
  return *std::ranges::find(member.status().runs, Verdict::Failed, &FinishedRun::verdict);
}

std::string idOf(const FinishedRun& accusation, const std::string& domain) {
  return fmt::format("{}/{}/{}", accusation.test, accusation.cause.reason, domain);
}

bool isAlike(const Member& member, const Member& accused, const std::string& domain) {
  const auto& status = member.status();
  const auto& accusation = accusationOf(accused);
  const auto isShared = [&](const SharedFault& fault) {
    // What it showed with the accused itself speaks against that node.
    if (fault.partner == accused.name()) return false;
    return fault.id == idOf(accusation, domain) ||
           (accusation.groupSize > 1 && fault.test == accusation.test);
  };
  if (std::ranges::any_of(status.sharedFaults, isShared)) return true;
  return isAccused(status) && accusationOf(member).test == accusation.test &&
         accusationOf(member).cause.reason == accusation.cause.reason;
}

bool isUndecided(const Context& context, const ResultStatus& status, const FinishedRun& accusation) {
  const auto* record = recordOf(status, accusation.test, accusation.groupSize);
  if (status.verdict || isAccused(status)) return false;
  if (accusation.groupSize > 1 && status.inquiry) return true;
  const auto isProof = [&](const FinishedRun& run) { return run.test == accusation.test && run.proofs > 0; };
  if (accusation.groupSize > 1 && std::ranges::any_of(status.runs, isProof)) return false;
  if (record != nullptr && record->groupSize == 1 && record->review != Review::Done) return true;
  return isHeadingFor(context, status, {accusation.lap, accusation.step});
}

Poll pollOf(const Context& context, const Members& mates, const Member& accused, const std::string& domain) {
  Poll poll{.nodes = static_cast<int>(mates.size())};
  for (const auto* mate : mates) {
    if (isAlike(*mate, accused, domain)) {
      ++poll.alike;
    } else if (isUndecided(context, mate->status(), accusationOf(accused))) {
      ++poll.undecided;
    }
  }
  return poll;
}

void excuse(const Context& context, Member& member, const std::string& domain) {
  const auto accusation = accusationOf(member);
  const Cause cause{
      reasons::kDomainFault,
      fmt::format("most nodes of {} fail with {}, which points at its {}; {}: {}", domain,
                  accusation.cause.reason, accusation.groupSize > 1 ? "network" : "power or cooling",
                  member.name(), accusation.cause.message)};
  editRecord(member, accusation.test, accusation.groupSize).verdict = Verdict::Inconclusive;
  closeStep(context, member, accusation.step, accusation.groupSize, cause);
  member.edit().inquiry.reset();
  member.edit().sharedFaults.push_back({idOf(accusation, domain), cause, accusation.test, domain});
}

}  // namespace

void settleAccusations(const Context& context, const Members& members) {
  const auto accused = select(members, [](const Member& member) { return isAccused(member.status()); });
  if (accused.empty()) return;
  std::map<std::pair<std::string_view, std::string_view>, Members> byDomain;
  for (const auto& key : context.spec.failureDomains) {
    for (auto* member : members) byDomain[{key, member->domain(key)}].push_back(member);
  }
  for (auto* member : accused) {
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
      convict(context, *member, accusationOf(*member));
    }
  }
}

}  // namespace burnin
