#include "core/spec/measurement_names.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

/// What the health watch measures beside every test, and where a rank was put.
constexpr std::array kOfEveryTest{
    "maxPowerWatts", "powerLimitWatts", "maxTemperatureCelsius", "maxMemoryTemperatureCelsius",
    "pcieWidth",     "pcieGeneration",  "busyClockMhz",          "slowdownPercent",
    "pcieReplays",   "nvlinksUp",       "eccCorrected",          "eccUncorrected",
    "active",        "linkDrops",       "bandwidthOfLink",       "linkErrors",
    "rank",          "rankCpus",        "rankFirstCpu",          "rankMemoryNode"};

}  // namespace

std::optional<Cause> whyLimitIsUnknown(const CampaignSpec& spec) {
  const Test* last = nullptr;
  for (const auto& step : spec.steps) {
    if (std::exchange(last, step.test.get()) == step.test.get() || !last->limits) continue;
    auto known = last->kind->measurements();
    known.insert(known.end(), kOfEveryTest.begin(), kOfEveryTest.end());
    for (const auto& limit : *last->limits) {
      if (std::ranges::count(known, limit.measurement) > 0) continue;
      return {{reasons::kUnknownMeasurement,
               fmt::format("a limit of test {} names {}, which it never measures; did you mean {}?",
                           last->name, limit.measurement, nearestTo(limit.measurement, known))}};
    }
  }
  return std::nullopt;
}

}  // namespace burnin
