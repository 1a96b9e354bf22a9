#include "workload-images/worker/sdc/model/heat.hpp"

#include <algorithm>
#include <utility>

namespace burnin::sdc {
namespace {

constexpr double kAsHot = 0.98;

}  // namespace

size_t HeatChoice::kernelFor(size_t phase) {
  // Other kernels have run since, so a trial that was cut short begins again.
  if (std::exchange(phase_, phase) != phase) inTrial_ = {};
  if (heats_.size() < kernels_.size()) return kernels_[heats_.size()];

  const double most = std::ranges::max(heats_);
  std::vector<size_t> hottest;
  for (size_t index = 0; index < kernels_.size(); ++index) {
    if (heats_[index] >= kAsHot * most) hottest.push_back(kernels_[index]);
  }
  return hottest[phase % hottest.size()];
}

void HeatChoice::add(Seconds time, double heat) {
  inTrial_ += time;
  if (heats_.size() == kernels_.size() || inTrial_ < kTrial) return;
  heats_.push_back(heat);
  inTrial_ = {};
}

}  // namespace burnin::sdc
