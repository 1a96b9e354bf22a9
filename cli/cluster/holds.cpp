#include "cli/cluster/holds.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/words.hpp"
#include "core/api/names.hpp"

namespace burnin::cli {

std::string LeftHold::problem() const {
  return fmt::format("campaign {} was deleted, and its pending taint is still on {}: {}", campaign,
                     counted(nodes.size(), "node"), listed(nodes, 8));
}

std::string LeftHold::wayOut() const {
  return "passing a new campaign with holdUntilPassed removes the taint; to remove it without a test: " +
         command;
}

std::vector<LeftHold> holdsLeftBehind(const ByName<StoredNode>& nodes,
                                      const std::vector<StoredCampaign>& campaigns) {
  std::map<std::pair<std::string, std::string>, std::vector<std::string>> byHolderAndKey;
  for (const auto& [name, node] : nodes) {
    const auto* taint = node.taint(names::kPendingTaint);
    const auto holder = node.note(names::kHeldByAnnotation);
    if (taint == nullptr || !holder) continue;
    const auto isHolder = [&](const Campaign& each) {
      return each.meta.name == *holder && !each.meta.deleted;
    };
    if (std::ranges::none_of(campaigns, isHolder))
      byHolderAndKey[{std::string{*holder}, taint->storedKey()}].push_back(name);
  }
  std::vector<LeftHold> holds;
  for (auto& [key, held] : byHolderAndKey) {
    std::ranges::sort(held, inNaturalOrder);
    holds.push_back(
        {key.first, held, fmt::format("kubectl taint nodes {} {}-", joined(held, " "), key.second)});
  }
  return holds;
}

}  // namespace burnin::cli
