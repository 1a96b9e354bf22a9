#include "core/campaign/agreement.hpp"

#include <algorithm>
#include <climits>
#include <set>

#include "core/campaign/ballots.hpp"
#include "core/campaign/bulk.hpp"
#include "core/campaign/course.hpp"
#include "core/campaign/disputes.hpp"
#include "core/campaign/purposes.hpp"
#include "core/campaign/trials.hpp"

namespace burnin {
namespace {

// Only the last few of a node's later ballots are kept, so they cannot wait for half of the fleet.
constexpr size_t kQuorumOfLaterRuns = 5;

/// One vote: a node's ballot, or the same ballot in each node of a group.
using Voter = std::vector<Holding>;

bool isPending(const Holding& holding) { return holding.ballot->isPending(); }

bool isUndecided(const Voter& voter) { return std::ranges::any_of(voter, isPending); }

bool awaitsJudgement(const Ballot* ballot) { return ballot->run && isEvidence(*ballot->run); }

/// A bad node's many trials would otherwise outnumber the groups that were right.
bool hasLostItsVote(const Voter& voter) {
  const auto& ballot = *voter.front().ballot;
  return !ballot.group.empty() && ballot.agreement == Agreement::Outvoted && !isUndecided(voter);
}

/// A node answers one inquiry at a time, and its end may explain this run too.
bool isInAnotherInquiry(const Holding& holding) {
  const auto& status = holding.member->status();
  return !status.verdict && status.inquiry && status.inquiry->origin != holding.ballot->group;
}

/// The ballots of one test at one group size.
class Contest {
 public:
  Contest(const Context& context, const Members& members, std::string_view test, int groupSize)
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
      const auto* record = recordOf(member->result->status, test_, groupSize_);
      if (record == nullptr) continue;
      for (const auto* ballot : ballotsOf(*record)) {
        auto& voters = byKey[ballot->key];
        auto place = voters.size();
        if (groupSize_ > 1) place = places.try_emplace({ballot->key, ballot->group}, place).first->second;
        if (place == voters.size()) voters.emplace_back();
        voters[place].push_back({member, record, ballot});
      }
    }
    return byKey;
  }

  void decide(const std::vector<Voter>& voters) {
    std::vector<const Ballot*> ballots;
    ballots.reserve(voters.size());
    for (const auto& voter : voters) ballots.push_back(voter.front().ballot);
    std::map<size_t, std::vector<Ruling>> rulingsByOutstanding;
    for (size_t i = 0; i < voters.size(); ++i) {
      const auto pending = std::ranges::find_if(voters[i], isPending);
      if (pending == voters[i].end()) continue;
      const auto outstanding = outstandingFor(*pending, voters.size());
      auto& rulings = rulingsByOutstanding[outstanding];
      if (rulings.empty()) rulings = elect(ballots, outstanding);
      if (rulings[i].agreement == Agreement::Agreed && !agreements_.take()) continue;
      apply(voters[i], *pending, rulings[i], voters[rulings[i].holder].front().member->name());
    }
  }

  void apply(const Voter& voter, const Holding& pending, const Ruling& ruling,
             const std::string& peer) const {
    if (ruling.agreement == Agreement::Pending) return;
    const bool opensInquiry =
        groupSize_ > 1 && ruling.agreement == Agreement::Outvoted && !awaitsJudgement(pending.ballot);
    if (opensInquiry && std::ranges::any_of(voter, isInAnotherInquiry)) return;
    const bool isExplained = groupSize_ > 1 && std::ranges::any_of(voter, [](const Holding& holding) {
                               return explains(holding.member->status(), Symptom::Wrong);
                             });
    for (const auto& holding : voter) {
      if (isPending(holding)) applyRuling(context_, holding, ruling, peer, isExplained);
    }
  }

  /// How many more votes `holding` waits for. The nodes of a trial are idle meanwhile, so it waits only for
  /// runs that have begun.
  size_t outstandingFor(const Holding& holding, size_t voters) {
    const auto& ballot = *holding.ballot;
    const bool isLater = groupSize_ == 1 && ballot.pass > 0;
    const int step = awaitsJudgement(&ballot) ? -1 : holding.step();
    const auto [entry, isNew] = counted_.try_emplace({step, isLater ? std::string_view{ballot.key} : ""});
    if (isNew) {
      const auto nodes = std::ranges::count_if(members_, [&](const Member* member) {
        const auto& status = member->result->status;
        return isLater ? mayYetCast(status, step, ballot.key) : mayYetBegin(status, step);
      });
      entry->second = static_cast<size_t>((nodes + groupSize_ - 1) / groupSize_);
    }
    if (!isLater) return entry->second;
    return std::min(entry->second, voters < kQuorumOfLaterRuns ? kQuorumOfLaterRuns - voters : 1);
  }

  /// Whether the node has yet to give its first ballot, or is in a group's run.
  bool mayYetBegin(const ResultStatus& status, int step) const {
    const auto& run = status.current;
    if (groupSize_ > 1 && run && run->test == test_ && run->groupSize == groupSize_) return true;
    const auto* record = recordOf(status, test_, groupSize_);
    return step >= 0 && (record == nullptr || !record->ballot) && isHeadingFor(context_, status, {0, step});
  }

  bool mayYetCast(const ResultStatus& status, int step, const std::string& key) const {
    const auto* record = recordOf(status, test_, groupSize_);
    const bool hasCast = record != nullptr && std::ranges::count(ballotsOf(*record), key, &Ballot::key) > 0;
    return !hasCast && isHeadingFor(context_, status, {INT_MAX - 1, step});
  }

  const Context& context_;
  const Members& members_;
  std::string_view test_;
  int groupSize_;
  Allowance agreements_;
  /// By step and, for later runs, key.
  std::map<std::pair<int, std::string_view>, size_t> counted_;
};

}  // namespace

void compareNodes(const Context& context, const Members& members) {
  std::set<std::pair<std::string_view, int>> contests;
  for (const auto* member : members) {
    for (const auto& record : member->result->status.runs) {
      if (record.awaitsComparison()) contests.emplace(record.test, record.groupSize);
    }
  }
  for (const auto& [test, groupSize] : contests) Contest{context, members, test, groupSize}.decide();
  for (auto* member : members) {
    for (const auto& record : member->status().runs) {
      if (record.awaitsComparison() && std::ranges::any_of(ballotsOf(record), awaitsJudgement))
        member->heldUp = true;
    }
  }
}

}  // namespace burnin
