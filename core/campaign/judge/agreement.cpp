#include "core/campaign/judge/agreement.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "core/campaign/isolate/standing.hpp"
#include "core/campaign/judge/disputes.hpp"
#include "core/campaign/judge/fingerprints.hpp"
#include "core/campaign/model/bulk.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/purposes.hpp"

namespace burnin {
namespace {

// Only the last few of a node's later fingerprints are kept, so they cannot wait for half of the fleet.
constexpr size_t kQuorumOfLaterRuns = 5;

/// One vote: a node's fingerprints, or the same ones in each node of a group.
using Voter = std::vector<HeldFingerprints>;

bool isPending(const HeldFingerprints& held) { return held.fingerprints->isPending(); }

bool isUndecided(const Voter& voter) { return std::ranges::any_of(voter, isPending); }

bool awaitsJudgement(const RunFingerprints* fingerprints) {
  return fingerprints->run && isEvidence(*fingerprints->run);
}

/// A bad node's many trials would otherwise outnumber the groups that were right.
bool hasLostItsVote(const Voter& voter) {
  const auto& fingerprints = *voter.front().fingerprints;
  return !fingerprints.group.empty() && fingerprints.agreement == Agreement::Outvoted && !isUndecided(voter);
}

/// A node answers one inquiry at a time, and its end may explain this run too.
bool isInAnotherInquiry(const HeldFingerprints& held) {
  const auto& status = held.member->status();
  return !status.verdict && status.inquiry && status.inquiry->origin != held.fingerprints->group;
}

/// The fingerprints of one test at one group size.
class Comparison {
 public:
  Comparison(const Context& context, const CampaignNodes& members, std::string_view test, int groupSize)
      : context_(context), members_(members), test_(test), groupSize_(groupSize) {}

  void decide() {
    for (auto& [key, voters] : votersByKey()) {
      if (std::ranges::none_of(voters, isUndecided)) continue;
      std::erase_if(voters, hasLostItsVote);
      decide(voters);
    }
  }

 private:
  std::map<std::string_view, std::vector<Voter>> votersByKey() const {
    std::map<std::string_view, std::vector<Voter>> byKey;
    std::map<std::pair<std::string_view, std::string_view>, size_t> places;
    for (auto* member : members_) {
      const auto* tally = tallyOf(member->result->status, test_, groupSize_);
      if (tally == nullptr) continue;
      for (const auto* fingerprints : fingerprintsOf(*tally)) {
        auto& voters = byKey[fingerprints->key];
        auto place = voters.size();
        if (groupSize_ > 1)
          place = places.try_emplace({fingerprints->key, fingerprints->group}, place).first->second;
        if (place == voters.size()) voters.emplace_back();
        voters[place].push_back({member, tally, fingerprints});
      }
    }
    return byKey;
  }

  void decide(const std::vector<Voter>& voters) {
    std::vector<const HashesByStep*> hashes;
    hashes.reserve(voters.size());
    for (const auto& voter : voters) hashes.push_back(&*voter.front().fingerprints->hashes);
    std::map<size_t, std::vector<Ruling>> rulingsByOutstanding;
    for (size_t i = 0; i < voters.size(); ++i) {
      const auto pending = std::ranges::find_if(voters[i], isPending);
      if (pending == voters[i].end()) continue;
      const auto outstanding = outstandingFor(*pending, voters.size());
      auto& rulings = rulingsByOutstanding[outstanding];
      if (rulings.empty()) rulings = findMajority(hashes, outstanding);
      if (rulings[i].agreement == Agreement::Agreed && !agreements_.take()) continue;
      apply(voters[i], *pending, rulings[i], voters[rulings[i].holder].front().member->name());
    }
  }

  void apply(const Voter& voter, const HeldFingerprints& pending, const Ruling& ruling,
             const std::string& peer) const {
    if (ruling.agreement == Agreement::Pending) return;
    const bool opensInquiry =
        groupSize_ > 1 && ruling.agreement == Agreement::Outvoted && !awaitsJudgement(pending.fingerprints);
    if (opensInquiry && std::ranges::any_of(voter, isInAnotherInquiry)) return;
    const bool isExplained = groupSize_ > 1 && std::ranges::any_of(voter, [](const HeldFingerprints& held) {
                               return explains(held.member->status(), Symptom::Wrong);
                             });
    for (const auto& held : voter) {
      if (isPending(held)) applyRuling(context_, held, ruling, peer, isExplained);
    }
  }

  /// How many more votes `held` waits for. The nodes of a trial are idle meanwhile, so it waits only for
  /// runs that have begun.
  size_t outstandingFor(const HeldFingerprints& held, size_t voters) {
    const auto& fingerprints = *held.fingerprints;
    const bool isLater = groupSize_ == 1 && fingerprints.pass > 0;
    const int step = awaitsJudgement(&fingerprints) ? -1 : held.step();
    const auto [entry, isNew] =
        counted_.try_emplace({step, isLater ? std::string_view{fingerprints.key} : ""});
    if (isNew) {
      const auto nodes = std::ranges::count_if(members_, [&](const CampaignNode* member) {
        const auto& status = member->result->status;
        return isLater ? mayYetReport(status, step, fingerprints.key) : mayYetBegin(status, step);
      });
      entry->second = static_cast<size_t>((nodes + groupSize_ - 1) / groupSize_);
    }
    if (!isLater) return entry->second;
    return std::min(entry->second, voters < kQuorumOfLaterRuns ? kQuorumOfLaterRuns - voters : 1);
  }

  /// Whether the node has yet to give its first fingerprints, or is in a group's run.
  bool mayYetBegin(const ResultStatus& status, int step) const {
    const auto& run = status.current;
    if (groupSize_ > 1 && run && run->test == test_ && run->groupSize == groupSize_) return true;
    const auto* tally = tallyOf(status, test_, groupSize_);
    return step >= 0 && (tally == nullptr || !tally->fingerprints) &&
           isHeadingFor(context_, status, {0, step});
  }

  bool mayYetReport(const ResultStatus& status, int step, const std::string& key) const {
    const auto* tally = tallyOf(status, test_, groupSize_);
    const bool hasReported =
        tally != nullptr && std::ranges::count(fingerprintsOf(*tally), key, &RunFingerprints::key) > 0;
    return !hasReported && isHeadingFor(context_, status, {INT_MAX - 1, step});
  }

  const Context& context_;
  const CampaignNodes& members_;
  std::string_view test_;
  int groupSize_;
  Allowance agreements_;
  /// By step and, for later runs, key.
  std::map<std::pair<int, std::string_view>, size_t> counted_;
};

}  // namespace

void compareNodes(const Context& context, const CampaignNodes& members) {
  std::set<std::pair<std::string_view, int>> comparisons;
  for (const auto* member : members) {
    for (const auto& tally : member->result->status.runs) {
      if (tally.awaitsComparison()) comparisons.emplace(tally.test, tally.groupSize);
    }
  }
  for (const auto& [test, groupSize] : comparisons) Comparison{context, members, test, groupSize}.decide();
  for (auto* member : members) {
    for (const auto& tally : member->status().runs) {
      if (tally.awaitsComparison() && std::ranges::any_of(fingerprintsOf(tally), awaitsJudgement))
        member->heldUp = true;
    }
  }
}

}  // namespace burnin
