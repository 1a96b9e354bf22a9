#include "workload-images/worker/sdc/device_comparison.hpp"

#include <bit>

#include "workload-images/worker/sdc/model/majority.hpp"

namespace burnin::sdc {

using Kind = Ruling::Kind;

void DeviceComparison::add(size_t device, const Case& at, const Outcome& outcome) {
  // The same software got the same work right, so no other device need be heard.
  if (outcome.corruption && !outcome.corruption->consistent)
    rule({Kind::Wrong, device, at, outcome.corruption});

  auto& answers = open_[at];
  answers.push_back({device, outcome.corruption, outcome.fingerprint, outcome.unstable});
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

void DeviceComparison::ruleOnCorruption(const Case& at, const Answers& answers) {
  const auto all = [&](auto holds) {
    return std::ranges::all_of(answers, [&](const Answer& answer) {
      return answer.corruption && answer.corruption->consistent && holds(*answer.corruption);
    });
  };
  const auto likeTheFirst = [&first = answers.front().corruption](const Corruption& corruption) {
    return corruption.place == first->place && corruption.actual == first->actual;
  };
  const bool software =
      all(std::mem_fn(&Corruption::widespread)) || (answers.size() > 1 && all(likeTheFirst));
  for (const auto& answer : answers) {
    if (answer.corruption)
      rule({software ? Kind::Unreliable : Kind::Wrong, answer.device, at, answer.corruption});
  }
}

std::optional<Word> DeviceComparison::ruleOnFingerprints(const Case& at, Answers answers) {
  std::erase_if(answers, [](const Answer& answer) { return !answer.fingerprint && !answer.unstable; });
  const auto agree = [](const Answer& left, const Answer& right) {
    return !left.unstable && !right.unstable && left.fingerprint == right.fingerprint;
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
    if (!agree(answer, answers[*leader])) rule({Kind::Outvoted, answer.device, at, {}, majority});
  }
  return answers[*leader].fingerprint;
}

void DeviceComparison::extendFingerprint(const Case& at, std::optional<Word> agreed) {
  if (agreed) chain_ = mix(chain_.value_or(0) + *agreed);
  const uint64_t done = at.iteration + 1;
  if (chain_ && at.kernel + 1 == kernels_ && std::has_single_bit(done)) fingerprints_[done] = *chain_;
}

void DeviceComparison::rule(Ruling ruling) {
  const bool known = std::ranges::any_of(rulings_, [&](const Ruling& earlier) {
    return earlier.kind == ruling.kind && earlier.device == ruling.device &&
           earlier.at.kernel == ruling.at.kernel;
  });
  if (!known) rulings_.push_back(std::move(ruling));
}

}  // namespace burnin::sdc
