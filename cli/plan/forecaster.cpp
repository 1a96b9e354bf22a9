#include "cli/plan/forecaster.hpp"

#include <limits>

#include "cli/plan/methods.hpp"
#include "core/campaign/schedule/refusal.hpp"

namespace burnin::cli {
namespace {

constexpr double kAffordable = 3e6;

Forecast forecastWork(const Survey& survey, std::optional<Method> asked) {
  auto [forecast, effort] = calculate(survey);
  const auto laps = forecast.laps;
  if (asked ? asked == Method::Simulation : effort * static_cast<double>(laps) <= kAffordable) {
    // `effort` is a guess, so a simulation is stopped if it takes much more.
    if (auto whole = simulate(survey, asked ? std::numeric_limits<double>::infinity() : 1.5 * kAffordable))
      return *whole;
  }
  forecast.repeat(laps);
  const auto& deadline = survey.context().spec.deadline;
  forecast.missesDeadline = deadline && forecast.time > *deadline;
  return forecast;
}

}  // namespace

Forecast forecastOf(const CampaignSpec& spec, const Fleet& fleet, std::optional<Method> method) {
  const Survey survey{spec, fleet};
  const auto refusal = whyRefused(survey.context(), survey.members(), survey.pools());
  auto forecast = refusal ? Forecast{.refusal = refusal} : forecastWork(survey, method);
  forecast.selected = survey.members().size();
  forecast.models = survey.models();
  return forecast;
}

}  // namespace burnin::cli
