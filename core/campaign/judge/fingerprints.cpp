#include "core/campaign/judge/fingerprints.hpp"

#include <algorithm>

#include "core/campaign/model/purposes.hpp"

namespace burnin {
namespace {

// Like nodes go at about the same pace, and a soak has hundreds of runs.
constexpr size_t kMostLaterFingerprints = 4;

bool agree(const RunFingerprints& one, const RunFingerprints& other) {
  if (one.key != other.key) return false;
  const std::map<uint64_t, uint64_t> known(one.hashes->begin(), one.hashes->end());
  const auto isShared = [&](const auto& entry) { return known.contains(entry.first); };
  const auto differs = [&](const auto& entry) {
    return isShared(entry) && known.at(entry.first) != entry.second;
  };
  return std::ranges::any_of(*other.hashes, isShared) && std::ranges::none_of(*other.hashes, differs);
}

void makeRoom(std::vector<RunFingerprints>& all) {
  if (all.size() < kMostLaterFingerprints) return;
  const auto settled = std::ranges::find_if_not(all, &RunFingerprints::isPending);
  all.erase(settled == all.end() ? all.begin() : settled);
}

}  // namespace

std::vector<const RunFingerprints*> fingerprintsOf(const StepTally& tally) {
  std::vector<const RunFingerprints*> all;
  if (tally.fingerprints) all.push_back(&*tally.fingerprints);
  for (const auto& fingerprints : tally.laterFingerprints) all.push_back(&fingerprints);
  return all;
}

bool keepFingerprints(StepTally& tally, const CurrentRun& run, const ResultDocument& report) {
  if (!report.fingerprints || report.fingerprints->byStep.empty()) return false;
  HashesByStep hashes;
  for (const auto& [step, digits] : report.fingerprints->byStep) hashes.emplace_back(step, parseHash(digits));
  RunFingerprints fingerprints{
      .key = report.fingerprints->key, .hashes = std::move(hashes), .pass = tally.passes - 1};
  const bool isGroup = run.groupSize > 1;
  // A node that repeats itself shares the fate of its earlier run. Another group is another voter.
  const auto settlesIt = [&](const RunFingerprints* earlier) {
    return (!isGroup || earlier->agreement == Agreement::Agreed) && agree(*earlier, fingerprints);
  };
  if (std::ranges::any_of(fingerprintsOf(tally), settlesIt)) return false;

  if (isGroup) {
    fingerprints.group = run.name;
    fingerprints.run = std::make_shared<const CurrentRun>(run);
  }
  if (tally.fingerprints) {
    makeRoom(tally.laterFingerprints);
    tally.laterFingerprints.push_back(std::move(fingerprints));
  } else {
    tally.fingerprints = std::move(fingerprints);
  }
  return isGroup && isEvidence(run);
}

}  // namespace burnin
