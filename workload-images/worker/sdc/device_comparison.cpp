#include "workload-images/worker/sdc/device_comparison.hpp"

#include <bit>

#include "workload-images/worker/sdc/model/majority.hpp"

namespace burnin::sdc {

using Kind = Ruling::Kind;

void DeviceComparison::add(size_t device, const Case& at, const Outcome& outcome) {
  if (outcome.isRight()) addWitness(at.kernel);
  if (outcome.corruption || outcome.unstable) noteWrong(device, at, outcome.corruption);

  auto& answers = open_[at];
  answers.push_back({device, outcome});
  if (answers.size() < devices_) return;
  ruleOnCorruption(at, answers);
  extendFingerprint(at, ruleOnFingerprints(at, std::move(answers)));
  open_.erase(at);
}

void DeviceComparison::close() {
  for (auto& [at, answers] : open_) {
    ruleOnCorruption(at, answers);
    ruleOnFingerprints(at, std::move(answers));
  }
  open_.clear();
}

void DeviceComparison::addRelapse(size_t device, const Case& at, const Corruption& corruption) {
  noteWrong(device, at, corruption);
  rule({Kind::Wrong, device, at, corruption});
}

std::vector<Ruling> DeviceComparison::rulings() const {
  auto rulings = rulings_;
  for (auto& ruling : rulings) {
    const auto& kernel = kernels_[ruling.at.kernel];
    if (ruling.blames() && pointsAtSoftware(kernel)) ruling.kind = Kind::Unreliable;
    if (kernel.distrusted) ruling.kind = ruling.blames() ? Kind::Unreliable : Kind::KnownBug;
  }
  return rulings;
}

bool DeviceComparison::awaits(const Case& at) const {
  const auto isWrong = [](const Answer& answer) {
    return answer.outcome.corruption || answer.outcome.unstable;
  };
  return std::any_of(open_.lower_bound(at), open_.end(),
                     [&](const auto& entry) { return std::ranges::any_of(entry.second, isWrong); });
}

bool DeviceComparison::pointsAtSoftware(const Standing& kernel) const {
  // One bad device spoils the copies of all its peers.
  if (!kernel.badLinks.empty()) return commonEndsOf(kernel.badLinks).empty();
  return kernel.wrongDevices.size() > std::max<size_t>(1, devices_ / 2);
}

void DeviceComparison::noteWrong(size_t device, const Case& at, const std::optional<Corruption>& corruption) {
  auto& kernel = kernels_.at(at.kernel);
  kernel.wrongDevices.insert(device);
  if (corruption) kernel.badLinks.insert(corruption->links.begin(), corruption->links.end());
}

void DeviceComparison::ruleOnCorruption(const Case& at, const Answers& answers) {
  const bool rightElsewhere = std::ranges::any_of(answers, &Outcome::isRight, &Answer::outcome);
  for (const auto& [device, outcome] : answers) {
    if (!outcome.corruption) continue;
    const auto& corruption = *outcome.corruption;
    bool witnessed = rightElsewhere;
    // An IOMMU drops whole copies on some paths and none on others, so another path excuses only less.
    if (!corruption.links.empty())
      witnessed = !corruption.widespread && (rightElsewhere || outcome.wrong < outcome.checked);
    if (!corruption.consistent && kernels_[at.kernel].witnessed) witnessed = true;
    rule({witnessed ? Kind::Wrong : Kind::Unreliable, device, at, corruption});
  }
}

std::optional<Word> DeviceComparison::ruleOnFingerprints(const Case& at, Answers answers) {
  std::erase_if(answers,
                [](const Answer& each) { return !each.outcome.fingerprint && !each.outcome.unstable; });
  const auto agree = [](const Answer& left, const Answer& right) {
    return !left.outcome.unstable && !right.outcome.unstable &&
           left.outcome.fingerprint == right.outcome.fingerprint;
  };
  const auto leader = majorityIn(answers, agree);
  if (!leader) {
    for (const auto& answer : answers) rule({Kind::NoMajority, answer.device, at});
    return std::nullopt;
  }
  std::vector<size_t> majority;
  for (const auto& answer : answers) {
    if (agree(answer, answers[*leader])) majority.push_back(answer.device);
  }
  for (const auto& answer : answers) {
    if (agree(answer, answers[*leader])) continue;
    noteWrong(answer.device, at);
    rule({Kind::Outvoted, answer.device, at, {}, majority});
  }
  return answers[*leader].outcome.fingerprint;
}

void DeviceComparison::extendFingerprint(const Case& at, std::optional<Word> agreed) {
  if (agreed && !kernels_[at.kernel].distrusted) chain_ = mix(chain_.value_or(0) + *agreed);
  const uint64_t done = at.iteration + 1;
  if (chain_ && at.kernel + 1 == kernels_.size() && std::has_single_bit(done)) fingerprints_[done] = *chain_;
}

void DeviceComparison::rule(Ruling ruling) {
  const bool known = std::ranges::any_of(rulings_, [&](const Ruling& earlier) {
    return earlier.kind == ruling.kind && earlier.device == ruling.device &&
           earlier.at.kernel == ruling.at.kernel;
  });
  if (!known) rulings_.push_back(std::move(ruling));
}

}  // namespace burnin::sdc
