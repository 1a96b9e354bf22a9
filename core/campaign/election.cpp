#include "core/campaign/election.hpp"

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
  Ruling tally{.step = step, .voters = votes.size()};
  std::unordered_map<uint64_t, size_t> counts;
  for (const auto& [voter, hash] : votes) {
    if (++counts[hash] <= tally.holders) continue;
    tally.common = hash;
    tally.holders = counts[hash];
    tally.holder = voter;
  }
  return tally;
}

}  // namespace

std::vector<Ruling> elect(std::span<const Ballot* const> ballots, size_t outstanding) {
  std::map<uint64_t, std::vector<Vote>> votesByStep;
  for (size_t voter = 0; voter < ballots.size(); ++voter) {
    for (const auto& [step, hash] : *ballots[voter]->hashes) votesByStep[step].push_back({voter, hash});
  }

  std::vector<Ruling> rulings(ballots.size());
  bool open = false;
  for (auto& [step, votes] : votesByStep) {
    // A difference persists, so a node that has gone wrong has no say in later steps.
    std::erase_if(votes, [&](const Vote& vote) { return !isUndisputed(rulings[vote.voter]); });
    if (votes.empty()) continue;
    const auto tally = count(step, votes);
    const bool hasMajority = 2 * tally.holders > votes.size() + outstanding;
    // While one step is open, so is the question of who votes in the next.
    open = open || (!hasMajority && outstanding > 0);
    for (const auto& [voter, hash] : votes) {
      auto& ruling = rulings[voter];
      if (open) {
        ruling.agreement = Agreement::Pending;
      } else if (!hasMajority || hash != tally.common) {
        ruling = tally;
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
