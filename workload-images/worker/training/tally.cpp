#include "workload-images/worker/training/tally.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/digest.hpp"

namespace burnin::worker {
namespace {

// As many as a result document holds.
constexpr size_t kMostKept = 20;
// So that a short run and a long one share some.
constexpr uint64_t kFirstKept = 4;

struct Party {
  Print print;
  size_t votes = 0;
};

/// By chain.
using Parties = std::map<std::string, Party>;

Parties partiesOf(const Prints& prints) {
  Parties parties;
  for (const auto& [rank, print] : prints)
    ++parties.try_emplace(print.chain, Party{print}).first->second.votes;
  return parties;
}

const Party& largestOf(const Parties& parties) {
  return std::ranges::max_element(parties, {}, [](const auto& entry) { return entry.second.votes; })->second;
}

}  // namespace

void Tally::add(int rank, Print print) {
  auto& latest = ranks_.at(rank).latest;
  const auto history = fmt::format("{} {} {} {}", latest.chain, print.step, print.weights, print.gradients);
  print.chain = fmt::format("{:016x}", digest(history));
  latest = std::move(print);
  if (!unsettled_.empty() || ranks_[rank].dissented) return;
  open_[latest.step][rank] = latest;
  settleCompleteSteps();
}

void Tally::retire(int rank) {
  ranks_.at(rank).retired = true;
  settleCompleteSteps();
}

Tally::ByStep Tally::agreed() const {
  ByStep byStep;
  for (const auto& [number, print] : kept_) byStep[print.step] = print.chain;
  return byStep;
}

void Tally::settleCompleteSteps() {
  const auto isAwaited = [&](const Rank& rank) {
    return !rank.retired && !rank.dissented && rank.latest.step < open_.begin()->first;
  };
  while (!open_.empty() && unsettled_.empty() && std::ranges::none_of(ranks_, isAwaited)) {
    auto step = open_.extract(open_.begin());
    settle(step.key(), std::move(step.mapped()));
  }
}

void Tally::settle(uint64_t step, Prints prints) {
  std::erase_if(prints, [&](const auto& entry) { return ranks_[entry.first].dissented; });
  if (prints.empty()) return;
  const auto parties = partiesOf(prints);
  const auto expected = reference_.find(step);
  const bool isBorneOut = expected != reference_.end() && parties.contains(expected->second);
  const auto& right = isBorneOut ? parties.at(expected->second) : largestOf(parties);
  const bool isDecided = isBorneOut || 2 * right.votes > prints.size();

  if (isBorneOut) {
    ++stepsMatchingReference_;
  } else if (expected != reference_.end() && offReference_.empty()) {
    offReference_ = prints;
  }
  if (!isDecided || !right.print.finite) {
    unsettled_ = std::move(prints);
    return;
  }
  for (const auto& [rank, print] : prints) {
    if (print.chain == right.print.chain) continue;
    ranks_[rank].dissented = true;
    dissents_.push_back({rank, print, right.print,
                         isBorneOut ? Dissent::Basis::Reference : Dissent::Basis::Majority, right.votes});
  }
  if (right.votes == ranks_.size()) keep(right.print);
}

// Beside the first few and the last, it keeps the multiples of a power of two.
void Tally::keep(const Print& print) {
  kept_[++agreedSteps_] = print;
  const auto isSpare = [&](const auto& entry) {
    return entry.first > kFirstKept && entry.first % stride_ != 0 && entry.first != agreedSteps_;
  };
  for (std::erase_if(kept_, isSpare); kept_.size() > kMostKept; std::erase_if(kept_, isSpare)) stride_ *= 2;
}

std::vector<Dissent> dissentsAfterRepeating(const Prints& first, const Prints& second) {
  // Only a result that came out of both trainings can be the right one.
  Parties repeated;
  const auto earlier = partiesOf(first);
  for (const auto& [chain, party] : partiesOf(second)) {
    if (earlier.contains(chain)) repeated[chain] = {party.print, party.votes + earlier.at(chain).votes};
  }
  if (repeated.empty()) return {};
  const auto& right = largestOf(repeated);
  const auto isAsLarge = [&](const auto& entry) { return entry.second.votes == right.votes; };
  if (!right.print.finite || 2 * right.votes < first.size() + second.size() ||
      std::ranges::count_if(repeated, isAsLarge) > 1) {
    return {};
  }
  std::vector<Dissent> dissents;
  for (const auto& [rank, again] : second) {
    const auto& own = first.contains(rank) && again.chain == right.print.chain ? first.at(rank) : again;
    if (own.chain != right.print.chain)
      dissents.push_back({rank, own, right.print, Dissent::Basis::Repetition, right.votes});
  }
  return dissents;
}

}  // namespace burnin::worker
