#pragma once

#include <set>
#include <string>
#include <utility>

namespace burnin::sdc {

/// Pairs of devices, by name: the one that copied, and its peer.
using Links = std::set<std::pair<std::string, std::string>>;

/// The devices that are an end of every one of `links`: two for a single link, and otherwise one or none.
inline std::set<std::string> commonEndsOf(const Links& links) {
  if (links.empty()) return {};
  std::set ends{links.begin()->first, links.begin()->second};
  for (const auto& link : links) {
    std::erase_if(ends, [&](const std::string& end) { return end != link.first && end != link.second; });
  }
  return ends;
}

}  // namespace burnin::sdc
