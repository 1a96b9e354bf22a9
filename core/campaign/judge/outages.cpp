#include "core/campaign/judge/outages.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/rules/common_cause.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

using Blame = Outage::Blame;

// With those of its neighbours: past this, the load is more than their power can bear.
constexpr size_t kMostOutages = 8;

bool isDown(const ResultStatus& status) { return !status.outages.empty() && !status.outages.back().ended; }

void report(const Context& context, CampaignNode& member, bool rebooted) {
  auto& status = member.edit();
  const auto test = status.current        ? status.current->test
                    : status.runs.empty() ? ""
                                          : status.runs.back().test;
  status.outages.push_back({context.now, test, rebooted});
  reopen(member);
  const Finding finding{
      .reason = reasons::kNodeWentDown,
      .message = fmt::format("it {} during {}, at {}", rebooted ? "rebooted" : "became NotReady", test,
                             formatTime(context.now)),
      .severity = Severity::Warn,
      .details = {{"outages", std::to_string(status.outages.size())}}};
  rememberWarning(status, finding);
  status.newEvidence.push_back({test, status.current ? status.current->groupSize : 1, {finding}});
}

void observe(const Context& context, CampaignNode& member) {
  const auto& status = member.status();
  const auto& node = *member.node;
  const bool rebooted = !status.bootId.empty() && !node.bootId.empty() && node.bootId != status.bootId;
  if (isDown(status)) {
    if (!node.ready) return;
    member.edit().outages.back().ended = true;
    member.edit().bootId = node.bootId;
    return;
  }
  // A rebooted node's pod may be seen to end before the node is seen to be new. Who cordons a node means to
  // work on it.
  const bool isUnderLoad =
      status.current ? status.current->started || status.retries > 0 : status.retries > 0 && member.held();
  if (!isUnderLoad || node.cordoned || (node.ready && !rebooted)) return;
  report(context, member, node.ready);
  member.edit().bootId = node.bootId;
}

/// The nodes that went down at about that time, in the campaign or not.
std::unordered_set<const Node*> downAround(const Context& context, const CampaignNodes& members, Time began) {
  const auto isNear = [&](Time time) { return std::chrono::abs(time - began) <= context.timeouts.outage; };
  std::unordered_set<const Node*> down;
  for (const auto* member : members) {
    if (std::ranges::any_of(member->status().outages, isNear, &Outage::began)) down.insert(member->node);
  }
  for (const auto& [name, node] : context.observed.nodes) {
    // One that is Ready again was down only briefly.
    if (isNear(node.readyChanged)) down.insert(&node);
  }
  return down;
}

Blame blameFor(const Context& context, const CampaignNodes& members, const Node& node, Time began) {
  const auto down = downAround(context, members, began);
  bool isShared = false;
  int mostDown = 0;
  const auto weigh = [&](bool isDomain, const auto& isNeighbour) {
    int nodes = 0;
    int alike = 0;
    for (const auto& [name, other] : context.observed.nodes) {
      if (!isNeighbour(other)) continue;
      ++nodes;
      alike += down.contains(&other) ? 1 : 0;
    }
    isShared = isShared || areMostAlike(alike, nodes) || (isDomain && alike == nodes && nodes > 1);
    mostDown = std::max(mostDown, alike);
  };
  for (const auto& key : context.failureDomains()) {
    if (const auto domain = node.labels.find(key))
      weigh(true, [&](const Node& other) { return other.labels.find(key) == domain; });
  }
  // Where no failure domain is known, any node of its sort may share its power.
  if (mostDown == 0) weigh(false, [&](const Node& other) { return hasGpus(other) == hasGpus(node); });
  if (isShared) return Blame::Shared;
  return mostDown >= kFewestAlike ? Blame::Unclear : Blame::Own;
}

void judge(const Context& context, const CampaignNodes& members, CampaignNode& member) {
  for (size_t i = 0; i < member.status().outages.size(); ++i) {
    const auto outage = member.status().outages[i];
    if (outage.blame != Blame::Pending || context.now - outage.began < context.timeouts.outage) continue;
    member.edit().outages[i].blame = blameFor(context, members, *member.node, outage.began);
  }
  const auto& outages = member.status().outages;
  const auto last = outages.back();
  const auto own = std::ranges::count(outages, Blame::Own, &Outage::blame);
  const auto unexcused = own + std::ranges::count(outages, Blame::Unclear, &Outage::blame);
  const auto timeout = context.spec.nodes.waitTimeout;
  if (own > context.spec.nodes.allowedOutages) {
    failNode(
        context, member,
        {reasons::kNodeUnstable,
         fmt::format(
             "it rebooted or became NotReady under load {} times while most of its neighbours stayed up, "
             "last during {} at {}",
             own, last.test, formatTime(last.began))});
  } else if (!last.ended && last.blame == Blame::Own && context.now - last.began >= timeout) {
    member.precondition = {Precondition::Kind::Node, member.node->meta};
    failNode(context, member,
             {reasons::kNodeDown, fmt::format("it became NotReady during {} at {} while most of its "
                                              "neighbours stayed up, and did not come back in {}",
                                              last.test, formatTime(last.began), formatDuration(timeout))});
  } else if (unexcused > context.spec.nodes.allowedOutages && !member.status().verdict) {
    concludeEarly(member,
                  {reasons::kNodeWentDown,
                   fmt::format("it went down under load {} times, and so did some other nodes; if they "
                               "share their power, name their label in spec.failureDomains",
                               unexcused)});
  } else if (outages.size() >= kMostOutages + static_cast<size_t>(own) && last.blame == Blame::Shared &&
             !member.status().verdict) {
    concludeEarly(member, {reasons::kNodeWentDown,
                           fmt::format("it went down with its neighbours {} times", kMostOutages)});
  }
}

}  // namespace

void followOutages(const Context& context, const CampaignNodes& members) {
  const auto live = select(members, [&](const CampaignNode& member) {
    return (!member.status().verdict || member.status().current) &&
           member.status().verdict != Verdict::Failed && !whyWithdrawn(context, member);
  });
  for (auto* member : live) observe(context, *member);
  for (auto* member : live) {
    if (!member->status().outages.empty()) judge(context, members, *member);
  }
}

bool wentDownInRun(const CampaignNode& member) {
  const auto& status = member.status();
  return status.current && !status.outages.empty() && status.outages.back().began >= status.current->created;
}

bool staysDown(const CampaignNode& member) {
  return isDown(member.status()) && member.status().outages.back().blame != Blame::Pending;
}

}  // namespace burnin
