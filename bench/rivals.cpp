#include "bench/rivals.hpp"

#include <algorithm>

#include "workload-images/worker/sdc/damage.hpp"

namespace burnin::sdc {

bool RivalEvidence::sumsDifferFrom(const RivalEvidence& healthy) const {
  return std::ranges::any_of(sums, [&](const auto& mine) {
    const auto theirs = healthy.sums.find(mine.first);
    return theirs != healthy.sums.end() && theirs->second != mine.second;
  });
}

void RivalWatch::multiply(const Product& product) {
  ForwardingDevice::multiply(product);
  auto& sums = evidence_.sums[products_++];
  std::vector<std::byte> first;
  std::vector<std::byte> output(product.outputBytes());
  for (size_t repeat = 0; repeat < product.repeats; ++repeat) {
    copy(output.data(), product.outputs + repeat * output.size(), output.size());
    if (repeat == 0) first = output;
    evidence_.repeatsDiffer |= output != first;
    const Victim values{formatOf(product.precision).output, output};
    double& sum = sums.emplace_back();
    for (size_t index = 0; index < values.size(); ++index) sum += values.valueAt(index);
  }
}

ProbeResult RivalWatch::probe(const ProbeLaunch& launch) {
  auto result = ForwardingDevice::probe(launch);
  const auto repeats = std::span{result.words}.subspan(kProbeItems * kBlockWords);
  evidence_.repeatsDiffer |= !std::equal(repeats.begin(), repeats.end(), result.words.begin());
  // In halves, which a double adds up without rounding.
  double& sum = evidence_.sums[launch.seed].emplace_back();
  for (const Word word : result.words) sum += static_cast<double>((word >> 32U) + (word & lowBits(32)));
  return result;
}

}  // namespace burnin::sdc
