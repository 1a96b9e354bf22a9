#include "core/campaign/rules/majority.hpp"

#include <unordered_map>

namespace burnin {
namespace {

struct Vote {
  size_t voter;
  uint64_t hash;
};

bool isUndisputed(const Ruling& ruling) {
  return ruling.agreement == Agreement::NoPeers || ruling.agreement == Agreement::Agreed;
}

Ruling count(uint64_t step, const std::vector<Vote>& votes) {
  Ruling counted{.step = step, .voters = votes.size()};
  std::unordered_map<uint64_t, size_t> counts;
  for (const auto& [voter, hash] : votes) {
    if (++counts[hash] <= counted.holders) continue;
    counted.common = hash;
    counted.holders = counts[hash];
    counted.holder = voter;
  }
  return counted;
}

}  // namespace

std::vector<Ruling> findMajority(std::span<const HashesByStep* const> voters, size_t outstanding) {
  std::map<uint64_t, std::vector<Vote>> votesByStep;
  for (size_t voter = 0; voter < voters.size(); ++voter) {
    for (const auto& [step, hash] : *voters[voter]) votesByStep[step].push_back({voter, hash});
  }

  std::vector<Ruling> rulings(voters.size());
  bool open = false;
  for (auto& [step, votes] : votesByStep) {
    // A difference persists, so a node that has gone wrong has no say in later steps.
    std::erase_if(votes, [&](const Vote& vote) { return !isUndisputed(rulings[vote.voter]); });
    if (votes.empty()) continue;
    const auto counted = count(step, votes);
    const bool hasMajority = 2 * counted.holders > votes.size() + outstanding;
    // While one step is open, so is the question of who votes in the next.
    open = open || (!hasMajority && outstanding > 0);
    for (const auto& [voter, hash] : votes) {
      auto& ruling = rulings[voter];
      if (open) {
        ruling.agreement = Agreement::Pending;
      } else if (!hasMajority || hash != counted.common) {
        ruling = counted;
        ruling.own = hash;
        ruling.agreement = hasMajority ? Agreement::Outvoted : Agreement::NoMajority;
      } else if (votes.size() > 1) {
        ruling.agreement = Agreement::Agreed;
      }
    }
  }
  return rulings;
}

}  // namespace burnin
