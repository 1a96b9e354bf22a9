#include "core/campaign/ballots.hpp"

#include <algorithm>

#include "core/campaign/purposes.hpp"

namespace burnin {
namespace {

// Like nodes go at about the same pace, and a soak has hundreds of runs.
constexpr size_t kMostLaterBallots = 4;

bool agree(const Ballot& one, const Ballot& other) {
  if (one.key != other.key) return false;
  const std::map<uint64_t, uint64_t> known(one.hashes->begin(), one.hashes->end());
  const auto isShared = [&](const auto& entry) { return known.contains(entry.first); };
  const auto differs = [&](const auto& entry) {
    return isShared(entry) && known.at(entry.first) != entry.second;
  };
  return std::ranges::any_of(*other.hashes, isShared) && std::ranges::none_of(*other.hashes, differs);
}

void makeRoom(std::vector<Ballot>& ballots) {
  if (ballots.size() < kMostLaterBallots) return;
  const auto settled = std::ranges::find_if_not(ballots, &Ballot::isPending);
  ballots.erase(settled == ballots.end() ? ballots.begin() : settled);
}

}  // namespace

std::vector<const Ballot*> ballotsOf(const FinishedRun& record) {
  std::vector<const Ballot*> ballots;
  if (record.ballot) ballots.push_back(&*record.ballot);
  for (const auto& ballot : record.laterBallots) ballots.push_back(&ballot);
  return ballots;
}

bool castBallot(FinishedRun& record, const CurrentRun& run, const ResultDocument& report) {
  if (!report.fingerprints || report.fingerprints->byStep.empty()) return false;
  HashesByStep hashes;
  for (const auto& [step, digits] : report.fingerprints->byStep) hashes.emplace_back(step, parseHash(digits));
  Ballot ballot{.key = report.fingerprints->key, .hashes = std::move(hashes), .pass = record.passes - 1};
  const bool isGroup = run.groupSize > 1;
  // A node that repeats itself shares the fate of its earlier run. Another group is another voter.
  const auto settlesIt = [&](const Ballot* earlier) {
    return (!isGroup || earlier->agreement == Agreement::Agreed) && agree(*earlier, ballot);
  };
  if (std::ranges::any_of(ballotsOf(record), settlesIt)) return false;

  if (isGroup) {
    ballot.group = run.name;
    ballot.run = std::make_shared<const CurrentRun>(run);
  }
  if (record.ballot) {
    makeRoom(record.laterBallots);
    record.laterBallots.push_back(std::move(ballot));
  } else {
    record.ballot = std::move(ballot);
  }
  return isGroup && isEvidence(run);
}

}  // namespace burnin
