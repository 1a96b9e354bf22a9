#include "core/api/campaign.hpp"

#include <algorithm>

namespace burnin {

std::vector<Limit> Test::limitsOn(const Hardware& hardware, int groupSize) const {
  if (limits && limits->empty()) return {};
  const auto isOfOtherSize = [&](const Limit& limit) {
    return limit.groupSize.value_or(groupSize) != groupSize;
  };
  auto given = limits.value_or(std::vector<Limit>{});
  std::erase_if(given, isOfOtherSize);
  auto all = given;
  for (auto own : kind->defaultLimits(hardware)) {
    for (const auto& limit : given) {
      if (limit.measurement != own.measurement) continue;
      if (limit.worseThanPeers) own.worseThanPeers.reset();
      if (limit.min) own.min.reset();
      if (limit.max) own.max.reset();
    }
    if (!isOfOtherSize(own) && (own.worseThanPeers || own.min || own.max)) all.push_back(std::move(own));
  }
  return all;
}

}  // namespace burnin
