#include "core/topology/topology.hpp"

#include <array>
#include <map>
#include <numeric>

#include "core/formats/lines.hpp"

namespace burnin {

std::optional<Link> linkNamed(std::string_view name) {
  constexpr int kNvLinkCost = 100;
  // SOC is what older drivers call SYS.
  constexpr std::array<std::pair<std::string_view, int>, 7> kCosts{
      {{"X", 0}, {"PIX", 200}, {"PXB", 300}, {"PHB", 400}, {"NODE", 500}, {"SYS", 600}, {"SOC", 600}}};
  for (const auto& [known, cost] : kCosts) {
    if (name == known) return Link{std::string{name}, cost};
  }
  const int bonded = name.starts_with("NV") ? numberIn<int>(name.substr(2)).value_or(0) : 0;
  if (bonded < 1 || bonded >= kNvLinkCost) return std::nullopt;
  return Link{std::string{name}, kNvLinkCost - bonded};
}

std::vector<int> Topology::allGpus() const {
  std::vector<int> all(affinities.size());
  std::iota(all.begin(), all.end(), 0);
  return all;
}

std::string countGpuLinks(const Topology& topology) {
  std::map<std::pair<int, std::string>, int> counts;
  for (int a = 0; a < topology.gpus(); ++a) {
    for (int b = 0; b < a; ++b) {
      const auto& link = topology.links[a][b];
      ++counts[{link.cost, link.name == "SOC" ? "SYS" : link.name}];
    }
  }
  std::string text;
  for (const auto& [link, count] : counts)
    text += (text.empty() ? "" : ", ") + std::to_string(count) + " " + link.second;
  return text.empty() ? "none" : text;
}

}  // namespace burnin
