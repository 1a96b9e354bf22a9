#include "core/campaign/apply/shared_findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin {
namespace {

constexpr size_t kMostFindings = 20;
constexpr size_t kMostNodesNamed = 16;
constexpr size_t kMostWarnings = 8;
constexpr size_t kFewestPairsOfADomain = 3;

struct Share {
  const SharedFault* fault;
  const std::string* node;
};

using Key = std::pair<std::string_view, std::string_view>;

SharedFinding findingOf(const std::vector<Share>& shares) {
  const auto& fault = *shares.front().fault;
  std::set<std::string> nodes;
  for (const auto& share : shares) {
    nodes.insert(*share.node);
    if (!share.fault->partner.empty()) nodes.insert(share.fault->partner);
  }
  SharedFinding finding{fault.cause,
                        fault.test,
                        fault.cause.reason == reasons::kDomainFault ? fault.domain : "",
                        {nodes.begin(), nodes.end()},
                        static_cast<int>(nodes.size())};
  finding.nodes.resize(std::min(nodes.size(), kMostNodesNamed));
  return finding;
}

/// Several of a domain's nodes that each fail with outsiders point at its uplink. Takes those pairs out of
/// `byId`.
std::optional<SharedFinding> takeUplinkFault(std::map<Key, std::vector<Share>>& byId) {
  std::map<Key, std::vector<Share>> byDomain;
  for (const auto& [id, shares] : byId) {
    for (const auto& share : shares) {
      const auto& fault = *share.fault;
      if (fault.cause.reason == reasons::kPairFault && !fault.domain.empty())
        byDomain[{fault.test, fault.domain}].push_back(share);
    }
  }
  std::erase_if(byDomain, [](const auto& entry) {
    const auto& shares = entry.second;
    return shares.size() < kFewestPairsOfADomain ||
           std::ranges::count(shares, shares.front().node, &Share::node) == std::ssize(shares);
  });
  if (byDomain.empty()) return std::nullopt;
  const auto& [key, shares] =
      *std::ranges::max_element(byDomain, {}, [](const auto& entry) { return entry.second.size(); });
  auto finding = findingOf(shares);
  finding.domain = key.second;
  finding.cause = {
      reasons::kDomainFault,
      fmt::format("{} pairs fail that reach out of {}, which points at its uplink; for example, {}",
                  shares.size(), key.second, finding.cause.message)};
  for (const auto& share : shares) byId.erase({share.fault->test, share.fault->id});
  return finding;
}

}  // namespace

std::vector<SharedFinding> sharedFindingsOf(std::span<const Result* const> results) {
  std::map<Key, std::vector<Share>> byId;
  for (const auto* result : results) {
    for (const auto& fault : result->status.sharedFaults)
      byId[{fault.test, fault.id}].push_back({&fault, &result->spec.node});
  }
  std::vector<SharedFinding> findings;
  while (auto finding = takeUplinkFault(byId)) findings.push_back(std::move(*finding));
  for (const auto& [id, shares] : byId) findings.push_back(findingOf(shares));
  std::ranges::stable_partition(findings,
                                [](const SharedFinding& finding) { return !finding.domain.empty(); });
  findings.resize(std::min(findings.size(), kMostFindings));
  return findings;
}

std::vector<WarningCount> warningsOf(std::span<const Result* const> results) {
  std::vector<WarningCount> counts;
  for (const auto* result : results) {
    for (const auto& [reason, message] : result->status.warnings) {
      auto count = std::ranges::find(
          counts, reason, [](const WarningCount& known) -> const auto& { return known.cause.reason; });
      if (count == counts.end())
        count = counts.insert(count, WarningCount{.cause = {reason, result->spec.node + ": " + message}});
      ++count->nodeCount;
    }
  }
  std::ranges::stable_sort(counts, std::greater{}, &WarningCount::nodeCount);
  counts.resize(std::min(counts.size(), kMostWarnings));
  return counts;
}

}  // namespace burnin
