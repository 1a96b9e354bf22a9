// Our own kernels. A short launch is checked against the host, and long ones against the other blocks.

#include <fmt/core.h>

#include <future>
#include <set>

#include "workload-images/worker/sdc/checks/check.hpp"
#include "workload-images/worker/sdc/checks/self_check.hpp"
#include "workload-images/worker/sdc/kernels/on_host.hpp"
#include "workload-images/worker/sdc/model/majority.hpp"

namespace burnin::sdc {
namespace {

// Enough to go through all of an SM's shared memory.
constexpr unsigned kKnownSteps = 128;
// Launches made, whatever the time, while some SM has had no block.
constexpr unsigned kLaunchesToReachEveryUnit = 8;

using Block = std::span<const Word>;
/// One block for each item, in order.
using Items = std::vector<Word>;

Block blockOf(std::span<const Word> words, size_t block) {
  return words.subspan(block * kBlockWords, kBlockWords);
}

bool same(Block left, Block right) { return std::ranges::equal(left, right); }

Items computeOnHost(ProbeLaunch launch) {
  launch.rotation = 0;
  Items items(kProbeItems * kBlockWords);
  for (unsigned item = 0; item < kProbeItems; ++item) {
    runBlockOnHost(launch, item, std::span{items}.subspan(item * kBlockWords));
  }
  return items;
}

std::optional<Items> majorityOf(const ProbeLaunch& launch, const ProbeResult& result) {
  std::array<std::vector<Block>, kProbeItems> copies;
  for (unsigned block = 0; block < launch.blocks; ++block) {
    copies.at(launch.itemOf(block)).push_back(blockOf(result.words, block));
  }
  Items items;
  for (const auto& blocks : copies) {
    const auto right = majorityIn(blocks, same);
    if (!right) return std::nullopt;
    items.insert(items.end(), blocks[*right].begin(), blocks[*right].end());
  }
  return items;
}

Corruption firstDifference(size_t item, Block right, Block wrong) {
  const auto [expected, actual] = std::ranges::mismatch(right, wrong);
  const auto at = static_cast<size_t>(expected - right.begin());
  size_t wrongLanes = 0;
  for (size_t hash = kBlockLanes; hash < kBlockWords; ++hash)
    wrongLanes += right[hash] != wrong[hash] ? 1 : 0;
  return {.place = fmt::format("item {}, lane {}, {}", item, at % kBlockLanes,
                               at < kBlockLanes ? "parity" : "hash"),
          .expected = *expected,
          .actual = *actual,
          .widespread = 2 * wrongLanes > kBlockLanes};
}

class ProbeCheck : public Check {
 public:
  ProbeCheck(Kernel kernel, Workspace& workspace) : kernel_(std::move(kernel)), workspace_(workspace) {}

  Outcome run(const Pass& pass) override {
    Outcome outcome;
    if (kernel_.probe != Probe::Transcendental) runKnown(pass.seed, outcome);
    if (!outcome.corruption) runAgreed(pass, outcome);
    return outcome;
  }

  std::vector<Word> sample(Word seed) override {
    const auto launch = launchOf(seed, 0);
    auto result = workspace_.device->probe(launch);
    result.words.resize(kProbeItems * kBlockWords);
    return result.words;
  }

  std::optional<Corruption> compare(std::span<const Word> right, std::span<const Word> wrong) const override {
    for (size_t item = 0; item < kProbeItems; ++item) {
      if (same(blockOf(right, item), blockOf(wrong, item))) continue;
      return firstDifference(item, blockOf(right, item), blockOf(wrong, item));
    }
    return std::nullopt;
  }

 private:
  ProbeLaunch launchOf(Word seed, unsigned number) const {
    const auto& scale = workspace_.info.scale;
    const unsigned divisor = kernel_.probe == Probe::Fp64 ? scale.fp64Divisor : 1;
    const unsigned steps = std::max(scale.probeSteps / divisor, std::min(scale.probeSteps, kKnownSteps));
    return {kernel_.probe, randomWord(seed, number), steps, scale.probeBlocks, number};
  }

  void runKnown(Word seed, Outcome& outcome) {
    auto launch = launchOf(~seed, 0);
    launch.steps = std::min(launch.steps, kKnownSteps);
    auto right = std::async(std::launch::async, computeOnHost, launch);
    const auto result = workspace_.device->probe(launch);
    judge(launch, result, right.get(), outcome);
  }

  void runAgreed(const Pass& pass, Outcome& outcome) {
    Rate rate{kernel_.measurement};
    std::set<unsigned> units;
    const auto goesOn = [&](unsigned number) {
      if (outcome.corruption || outcome.unstable) return false;
      return rate.time < pass.slice ||
             (units.size() < workspace_.info.units && number < kLaunchesToReachEveryUnit);
    };
    for (unsigned number = 0; goesOn(number); ++number) {
      const auto launch = launchOf(pass.seed, number);
      ProbeResult result;
      rate.time += timeOf([&] { result = workspace_.device->probe(launch); });
      rate.amount += static_cast<double>(launch.blocks) * kBlockLanes * launch.steps;
      units.insert(result.units.begin(), result.units.end());

      const auto right = majorityOf(launch, result);
      outcome.unstable = !right;
      if (!right) break;
      judge(launch, result, *right, outcome);
      // How many launches follow depends on the device's speed.
      if (number > 0) continue;
      outcome.fingerprint = runOnHost(HashOutputs{right->data(), 1, right->size(), Output::Int32}, 0, 1).low;
      if (pass.proveChecker && !outcome.corruption) proveChecker(launch, std::move(result), *right);
    }
    outcome.rates = {rate};
    outcome.units = units.size();
  }

  void proveChecker(const ProbeLaunch& launch, ProbeResult scratch, const Items& right) const {
    scratch.words[launch.seed % scratch.words.size()] ^= Word{1} << (mix(launch.seed) % 64);
    Outcome planted;
    judge(launch, scratch, right, planted);
    requireSeen(planted.wrong == 1, kernel_.name);
  }

  void judge(const ProbeLaunch& launch, const ProbeResult& result, const Items& right,
             Outcome& outcome) const {
    std::vector<unsigned> wrongBlocks;
    std::set<unsigned> wrongUnits;
    std::array<bool, kProbeItems> rightSomewhere{};
    for (unsigned block = 0; block < launch.blocks; ++block) {
      if (same(blockOf(result.words, block), blockOf(right, launch.itemOf(block)))) {
        rightSomewhere.at(launch.itemOf(block)) = true;
      } else {
        wrongBlocks.push_back(block);
        wrongUnits.insert(result.units[block]);
      }
    }
    outcome.checked += launch.blocks;
    outcome.wrong += wrongBlocks.size();
    if (wrongBlocks.empty()) return;

    const unsigned block = wrongBlocks.front();
    const unsigned item = launch.itemOf(block);
    auto corruption = firstDifference(item, blockOf(right, item), blockOf(result.words, block));
    corruption.consistent = !rightSomewhere.at(item);
    if (workspace_.info.units > 1) {
      corruption.unit = result.units[block];
      corruption.extent = fmt::format("wrong SMs: {} of {}", wrongUnits.size(), workspace_.info.units);
      // SMs do not all break alike.
      corruption.widespread = corruption.consistent;
    }
    outcome.corruption = corruption;
  }

  Kernel kernel_;
  Workspace& workspace_;
};

}  // namespace

std::unique_ptr<Check> probeCheck(const Kernel& kernel, Workspace& workspace) {
  return std::make_unique<ProbeCheck>(kernel, workspace);
}

}  // namespace burnin::sdc
