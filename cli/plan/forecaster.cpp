#include "cli/plan/forecaster.hpp"

#include <limits>

#include "cli/plan/methods.hpp"
#include "core/campaign/schedule/refusal.hpp"

namespace burnin::cli {
namespace {

constexpr double kAffordable = 3e6;

/// `effort` is a guess, so a simulation is stopped if it takes much more.
std::optional<Forecast> simulateBy(Method method, std::optional<Method> asked, const Survey& survey,
                                   double effort) {
  if (asked ? asked != method : effort > kAffordable) return std::nullopt;
  auto spec = survey.context().spec;
  if (method == Method::OneLap) {
    spec.repeat = {};
    spec.deadline.reset();
  }
  auto forecast = simulate(survey, spec, asked ? std::numeric_limits<double>::infinity() : 1.5 * kAffordable);
  if (forecast) forecast->method = method;
  return forecast;
}

Forecast forecastWork(const Survey& survey, std::optional<Method> asked) {
  const auto [calculated, effort] = calculate(survey);
  const auto laps = calculated.laps;
  if (auto whole = simulateBy(Method::Simulation, asked, survey, effort * static_cast<double>(laps)))
    return *whole;
  const auto lap = laps > 1 || asked ? simulateBy(Method::OneLap, asked, survey, effort) : std::nullopt;
  auto forecast = lap.value_or(calculated);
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
