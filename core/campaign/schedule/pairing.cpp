#include "core/campaign/schedule/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/isolate/inquiry.hpp"
#include "core/campaign/isolate/proofs.hpp"
#include "core/campaign/isolate/trials.hpp"

namespace burnin {
namespace {

void replayGroups(const CampaignNodes& pool, Dispatch& dispatch) {
  std::map<std::string, CampaignNodes> byGroup;
  for (auto* member : pool) {
    if (member->status().inquiry && !member->status().verdict)
      byGroup[member->status().inquiry->group].push_back(member);
  }
  for (const auto& [group, suspects] : byGroup) {
    // The first and the last are in different halves.
    for (const auto* first : {suspects.front(), suspects.back()}) {
      const auto members = replayParty(*first, suspects);
      const auto wantsIt = [](const CampaignNode* member) {
        return member->next.kind == NextTask::Kind::Replay;
      };
      if (std::ssize(members) != replaySize(*first->status().inquiry) ||
          std::ranges::none_of(members, wantsIt) ||
          !std::ranges::all_of(members, [](const CampaignNode* member) { return isIdle(*member); }))
        continue;
      Party party;
      for (auto* member : members) party.push_back({member, Purpose::Replay});
      dispatch.launch(first->status().inquiry->step, party);
    }
  }
}

/// A domain of several nodes none of which passes with any partner, while nodes elsewhere do.
std::optional<std::string> deadDomainOf(const Context& context, const CampaignNodes& members,
                                        const CampaignNode& member) {
  const auto& test = context.test(member.next.step);
  for (const auto& key : context.failureDomains()) {
    const auto mates =
        select(members, [&](const CampaignNode& other) { return other.domain(key) == member.domain(key); });
    const auto isProven = [&](const CampaignNode* other) {
      return hasProof(other->status(), test) && !other->status().inquiry;
    };
    const auto haveFailed = std::ranges::count_if(
        mates, [](const CampaignNode* mate) { return mate->status().inquiry.has_value(); });
    if (haveFailed >= std::clamp<ptrdiff_t>(std::ssize(mates), 2, 3) &&
        std::ranges::none_of(mates, isProven) && std::ranges::any_of(members, isProven)) {
      return fmt::format("{}={}", key, member.domain(key));
    }
  }
  return std::nullopt;
}

/// The fault, if every partner that it failed with would have counted, but for the way to it.
std::optional<SharedFault> nodeOrUplinkFault(const Context& context, const CampaignNode& member) {
  const auto& inquiry = *member.status().inquiry;
  for (const auto& key : context.failureDomains()) {
    const auto failedWithGoodOutsider = [&](const Trial& trial) {
      const auto* node = findByName(context.observed.nodes, trial.partner);
      const auto* theirs = context.storedStatus(trial.partner);
      return trial.symptom != Symptom::None && !trial.partnerProven && node != nullptr && theirs != nullptr &&
             node->labels.find(key).value_or("") != member.domain(key) &&
             hasProof(*theirs, context.test(inquiry.step));
    };
    if (inquiry.trials.empty() || !std::ranges::all_of(inquiry.trials, failedWithGoodOutsider)) continue;
    const auto message = fmt::format(
        "{} has run only with nodes outside {}={}, and no pass shows that the way to them works, so the "
        "fault is its own "
        "or an uplink's: {}",
        member.name(), key, member.domain(key), inquiry.failure.cause.message);
    return SharedFault{.id = member.name(),
                       .cause = {reasons::kNodeOrUplink, message},
                       .domain = fmt::format("{}={}", key, member.domain(key))};
  }
  return std::nullopt;
}

}  // namespace

void pairSuspects(const Context& context, const CampaignNodes& pool, Dispatch& dispatch, Partners partners) {
  replayGroups(pool, dispatch);
  std::map<std::string_view, int> stepOfTest;
  for (const auto* member : pool) {
    if (needsTrial(*member)) stepOfTest.emplace(context.test(member->next.step).name, member->next.step);
  }
  for (const auto& [name, step] : stepOfTest) {
    const auto isUnderWay = [&test = context.test(step)](const CampaignNode* member) {
      return isInTest(*member, test);
    };
    if (partners == Partners::Any && std::ranges::any_of(pool, isUnderWay)) continue;
    launchTrials(context, pool, step, dispatch, partners);
  }
}

void giveUpOnSuspects(const Context& context, const CampaignNodes& members) {
  const auto suspects = select(members, needsTrial);
  std::vector<std::optional<std::string>> domains;
  for (const auto* member : suspects) domains.push_back(deadDomainOf(context, members, *member));
  for (size_t i = 0; i < suspects.size(); ++i) {
    auto& member = *suspects[i];
    if (const auto& domain = domains[i]) {
      const auto message = fmt::format("no node of {} passes with any partner, while others do: {}", *domain,
                                       member.status().inquiry->failure.cause.message);
      shareFault(context, member,
                 {.id = *domain, .cause = {reasons::kDomainFault, message}, .domain = *domain});
    } else if (auto fault = nodeOrUplinkFault(context, member)) {
      shareFault(context, member, std::move(*fault));
    } else {
      abandonInquiry(context, member, "there are too few proven partners to tell whose fault it is");
    }
  }
}

}  // namespace burnin
