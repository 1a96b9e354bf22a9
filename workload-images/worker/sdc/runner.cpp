#include "workload-images/worker/sdc/runner.hpp"

#include <algorithm>

#include "core/api/digest.hpp"

namespace burnin::sdc {

Word seedOf(const Options& options, const Rig& rig, const Case& at) {
  return randomWord(options.seedOf(at.iteration), digest(rig.kernels()[at.kernel].name));
}

Outcome Runner::run(const Case& at, Seconds slice) {
  auto& kernel = kernels_.at(at.kernel);
  if (!kernel.refusal.empty()) return {.refusal = kernel.refusal};
  Outcome outcome;
  try {
    outcome = pass(at, slice, !kernel.launched);
  } catch (const LaunchRefused& error) {
    if (kernel.launched) throw;
    kernel.refusal = error.what();
    return {.refusal = kernel.refusal};
  }
  kernel.launched = true;
  if (outcome.corruption && outcome.corruption->consistent)
    outcome.corruption->consistent = isConsistent(at, slice);
  if (outcome.isRight()) {
    kernel.lastRight = at;
    kernel.fingerprint = outcome.fingerprint;
  }
  return outcome;
}

bool Runner::hasWork() const {
  return std::ranges::any_of(kernels_, [](const KernelState& kernel) { return kernel.refusal.empty(); });
}

std::optional<Case> Runner::caseForHeat(size_t phase) {
  if (!heatChoice_) {
    auto products = productsForHeat();
    if (products.empty()) return std::nullopt;
    heatChoice_.emplace(std::move(products));
  }
  return kernels_[heatChoice_->kernelFor(phase)].lastRight;
}

Outcome Runner::heat(const Case& at, Seconds slice) {
  const auto start = options_.clock();
  auto outcome = pass(at, slice);
  const auto& rate = outcome.rates.at(0);
  // Without a meter, the most operations a second are the best guess.
  heatChoice_->add(options_.clock() - start,
                   rig_.workspace().device->powerShare().value_or(rate.amount / rate.time.count()));
  if (!outcome.corruption && outcome.fingerprint != kernels_[at.kernel].fingerprint) {
    outcome.wrong = outcome.checked;
    outcome.corruption = {.place = "the hash of an output that it had computed before"};
  }
  return outcome;
}

Outcome Runner::pass(const Case& at, Seconds slice, bool proveChecker) {
  auto outcome = rig_.check(at.kernel).run({seedOf(options_, rig_, at), slice, proveChecker});
  rig_.workspace().heartbeat();
  return outcome;
}

/// Software gives the same work the same result. Repeats share their operands, so all is done again; and if
/// that is wrong too, so is the last case that was right.
bool Runner::isConsistent(const Case& wrong, Seconds slice) {
  const auto& lastRight = kernels_[wrong.kernel].lastRight;
  return pass(wrong, slice).corruption && !(lastRight && pass(*lastRight, slice).corruption);
}

/// Full mantissas toggle far more bits than a known product's small integers, so those are a last resort.
std::vector<size_t> Runner::productsForHeat() const {
  std::vector<size_t> products;
  for (const auto family : {Kernel::Family::AgreedProduct, Kernel::Family::KnownProduct}) {
    for (size_t index = 0; index < kernels_.size(); ++index) {
      const auto& kernel = rig_.kernels()[index];
      if (kernel.family == family && kernel.knownBug.empty() && kernels_[index].lastRight)
        products.push_back(index);
    }
    if (!products.empty()) break;
  }
  return products;
}

}  // namespace burnin::sdc
