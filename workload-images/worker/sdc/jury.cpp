#include "workload-images/worker/sdc/jury.hpp"

#include <bit>

#include "workload-images/worker/sdc/majority.hpp"

namespace burnin::sdc {

using Kind = Ruling::Kind;

void Jury::hear(size_t device, const Case& at, const Outcome& outcome) {
  // The same software got the same work right, so no other device need be heard.
  if (outcome.corruption && !outcome.corruption->consistent)
    rule({Kind::Wrong, device, at, outcome.corruption});

  auto& ballots = open_[at];
  ballots.push_back({device, outcome.corruption, outcome.fingerprint, outcome.unstable});
  if (ballots.size() < devices_) return;
  ruleOnCorruption(at, ballots);
  extendFingerprint(at, ruleOnFingerprints(at, std::move(ballots)));
  open_.erase(at);
}

void Jury::close() {
  for (auto& [at, ballots] : open_) {
    ruleOnCorruption(at, ballots);
    ruleOnFingerprints(at, std::move(ballots));
  }
  open_.clear();
}

void Jury::ruleOnCorruption(const Case& at, const Ballots& ballots) {
  const auto all = [&](auto holds) {
    return std::ranges::all_of(ballots, [&](const Ballot& ballot) {
      return ballot.corruption && ballot.corruption->consistent && holds(*ballot.corruption);
    });
  };
  const auto likeTheFirst = [&first = ballots.front().corruption](const Corruption& corruption) {
    return corruption.place == first->place && corruption.actual == first->actual;
  };
  const bool software =
      all(std::mem_fn(&Corruption::widespread)) || (ballots.size() > 1 && all(likeTheFirst));
  for (const auto& ballot : ballots) {
    if (ballot.corruption)
      rule({software ? Kind::Unreliable : Kind::Wrong, ballot.device, at, ballot.corruption});
  }
}

std::optional<Word> Jury::ruleOnFingerprints(const Case& at, Ballots ballots) {
  std::erase_if(ballots, [](const Ballot& ballot) { return !ballot.fingerprint && !ballot.unstable; });
  const auto agree = [](const Ballot& left, const Ballot& right) {
    return !left.unstable && !right.unstable && left.fingerprint == right.fingerprint;
  };
  const auto leader = majorityIn(ballots, agree);
  if (!leader) {
    for (const auto& ballot : ballots) rule({Kind::NoMajority, ballot.device, at});
    return std::nullopt;
  }
  std::vector<size_t> majority;
  for (const auto& ballot : ballots) {
    if (agree(ballot, ballots[*leader])) majority.push_back(ballot.device);
  }
  for (const auto& ballot : ballots) {
    if (!agree(ballot, ballots[*leader])) rule({Kind::Outvoted, ballot.device, at, {}, majority});
  }
  return ballots[*leader].fingerprint;
}

void Jury::extendFingerprint(const Case& at, std::optional<Word> agreed) {
  if (agreed) chain_ = mix(chain_.value_or(0) + *agreed);
  const uint64_t done = at.iteration + 1;
  if (chain_ && at.kernel + 1 == kernels_ && std::has_single_bit(done)) fingerprints_[done] = *chain_;
}

void Jury::rule(Ruling ruling) {
  const bool known = std::ranges::any_of(rulings_, [&](const Ruling& earlier) {
    return earlier.kind == ruling.kind && earlier.device == ruling.device &&
           earlier.at.kernel == ruling.at.kernel;
  });
  if (!known) rulings_.push_back(std::move(ruling));
}

}  // namespace burnin::sdc
