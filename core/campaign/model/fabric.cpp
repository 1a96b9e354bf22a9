#include "core/campaign/model/fabric.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/platforms.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

/// As AWS's samples ask for, where the node has as many.
constexpr int kEfaHugeMebibytes = 5120;

/// The part of `offer` that the test asks for, and what it names beyond that.
Offer requestsOf(const PodAsks& asks, const Node& node, Offer offer) {
  if (asks.wantsTcp()) return {};
  if (const auto& name = asks.rdmaResource; !name.empty()) {
    const int all = offer.contains(name) ? offer.at(name) : node.count(name).allocatable;
    return {{name, asks.rdmaCount.value_or(std::max(1, all))}};
  }
  const auto isOffered = [&](const std::string& name) {
    return adaptersIn(node.count(name)) != Adapters::None;
  };
  if (std::ranges::any_of(asks.resources, isOffered)) return {};
  // A virtual function comes with the network that it is attached to, and is of no use without.
  if (std::ranges::any_of(asks.annotations, attachesNetworks))
    std::erase_if(offer,
                  [&](const auto& entry) { return adaptersIn(node.count(entry.first)) == Adapters::Each; });
  for (auto& [name, count] : offer) count = std::min(count, asks.rdmaCount.value_or(count));
  return offer;
}

Nvlink nvlinkOf(const Test& test, const CampaignNodes& group) {
  const auto cliqueOfMember = [](const CampaignNode* member) { return member->domain(kCliqueLabel); };
  const auto size = std::ssize(group);
  if (size == 1 || std::ranges::count(group, "", cliqueOfMember) == size) return Nvlink::Absent;
  const bool isWithin = std::ranges::count(group, cliqueOfMember(group.front()), cliqueOfMember) == size;
  return isWithin && test.medium != Medium::Network && !test.testsAdapters ? Nvlink::Required : Nvlink::Off;
}

}  // namespace

Offer offerOf(const Index& index, const Node& node) {
  Offer offer;
  for (const auto& count : node.devices) {
    const auto adapters = adaptersIn(count);
    if (adapters != Adapters::Each && adapters != Adapters::Shared) continue;
    auto free = static_cast<ptrdiff_t>(count.allocatable);
    for (const auto* pod : index.foreignPodsByNode[node.meta.name]) {
      if (!index.claimingGpus.contains(pod) && std::ranges::none_of(pod->devices, isGpuResource))
        free -= std::ranges::count(pod->devices, count.resource);
    }
    if (free > 0) offer[count.resource] = adapters == Adapters::Shared ? 1 : static_cast<int>(free);
  }
  return offer;
}

void noteUsualOffer(const Context& context, const CampaignNodes& pool) {
  std::map<Offer, size_t> votes;
  for (const auto* member : pool) ++votes[offerOf(context.index, *member->node)];
  // Of two offers as common, the larger.
  const auto usual = std::ranges::max_element(
      votes, {}, [](const auto& entry) { return std::tie(entry.second, entry.first); });
  if (usual == votes.end() || usual->first.empty()) return;
  const auto shared = std::make_shared<const Offer>(usual->first);
  for (auto* member : pool) member->usualOffer = shared;
}

bool takesFabric(const Test& test, int groupSize) {
  return !test.asks.wantsTcp() && (test.testsAdapters || (groupSize > 1 && test.medium != Medium::NVLink));
}

std::optional<Cause> whyOfferFallsShort(const Context& context, const CampaignNode& member) {
  if (!member.usualOffer) return std::nullopt;
  const auto own = offerOf(context.index, *member.node);
  if (own == *member.usualOffer) return std::nullopt;
  const auto& status = member.status();
  const int reached =
      std::min(context.stepCount(), status.lap > 0 ? context.stepCount() : status.nextStep + 1);
  for (int number = 0; number < reached; ++number) {
    const auto& step = context.step(number);
    if (step.groupSize == 1 || !takesFabric(*step.test, step.groupSize)) continue;
    for (const auto& [name, wanted] : requestsOf(step.test->asks, *member.node, *member.usualOffer)) {
      const int offered = own.contains(name) ? own.at(name) : 0;
      if (!member.usualOffer->contains(name) || offered >= std::min(wanted, member.usualOffer->at(name)))
        continue;
      return {
          {reasons::kAdaptersUnused,
           fmt::format("it offers {} of the {} {} that like nodes offer; look at its adapters and at their "
                       "device plugin's pod",
                       offered, member.usualOffer->at(name), name)}};
    }
  }
  return std::nullopt;
}

Attachments attachmentsOf(const Context& context, const Test& test, const CampaignNodes& group) {
  const auto& first = *group.front();
  const auto& node = *first.node;
  const auto size = static_cast<int>(group.size());
  Attachments attachments{.claimsGpus = node.count(context.spec.nodes.resource).areClaimed,
                          .nvlink = nvlinkOf(test, group)};
  attachments.hasComputeDomain =
      attachments.nvlink == Nvlink::Required && context.observed.computeDomainsServed;
  if (!test.asks.hasRdma && !takesFabric(test, size)) return attachments;
  auto offer = size == 1 ? offerOf(context.index, node) : first.usualOffer ? *first.usualOffer : Offer{};
  attachments.adapters = requestsOf(test.asks, node, std::move(offer));
  const bool isAsked = std::ranges::any_of(node.devices, [&](const DeviceCount& count) {
    return adaptersIn(count) != Adapters::None &&
           (test.asks.resources.contains(count.resource) ||
            std::ranges::any_of(test.asks.annotations, attachesNetworks));
  });
  attachments.hasRdma =
      !test.asks.wantsTcp() && (test.asks.hasRdma || isAsked || !attachments.adapters.empty());
  if (!attachments.adapters.contains(kEfaResource)) return attachments;
  attachments.hugeMebibytes = kEfaHugeMebibytes;
  for (const auto* member : group)
    attachments.hugeMebibytes =
        std::min(attachments.hugeMebibytes, member->node->count(kHugePages).allocatable);
  return attachments;
}

}  // namespace burnin
