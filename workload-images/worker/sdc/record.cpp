#include "workload-images/worker/sdc/record.hpp"

#include <algorithm>

#include "workload-images/worker/sdc/model/heat.hpp"

namespace burnin::sdc {

void DeviceRecord::countProducts(const Outcome& outcome) {
  products += outcome.checked;
  wrongProducts += outcome.wrong;
}

void DeviceRecord::addPower(std::optional<double> share, Seconds busy, Seconds idle) {
  if (!share) return;
  metered += busy + idle;
  if (*share >= kFullPower) atFullPower += busy;
}

void DeviceRecord::add(const Outcome& outcome, bool timed) {
  if (kernels[next.kernel].isProduct()) countProducts(outcome);
  if (!outcome.refusal.empty()) refusedLaunches[next.kernel] = outcome.refusal;
  for (const auto& rate : outcome.rates) {
    auto& pace = paces[{rate.measurement, rate.path}];
    if (!timed && pace.passes > 0) continue;
    // The first pass loads code and touches pages, so it stands only until there is another.
    if (pace.passes == 1) pace = {.passes = 1};
    pace = {pace.amount + rate.amount, pace.time + rate.time, pace.passes + 1};
  }
  if (outcome.units && !outcome.corruption && !outcome.unstable) {
    unitsReached = std::min(*outcome.units, unitsReached.value_or(SIZE_MAX));
  }
  if (++next.kernel == kernels.size()) next = {next.iteration + 1, 0};
}

}  // namespace burnin::sdc
