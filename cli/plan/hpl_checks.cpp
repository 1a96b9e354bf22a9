#include "cli/plan/hpl_checks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/hpl_dat/hpl_dat.hpp"
#include "cli/output/console.hpp"
#include "cli/output/words.hpp"

namespace burnin::cli {
namespace {

/// It reads the worker's own command line, so that the two cannot differ.
void checkAsTheWorkerWould(const Round& round, int gpus) {
  const auto arguments = round.test->kind->invocation({.devices = gpus}).arguments;
  const auto valueOf = [&](std::string_view flag) -> std::optional<std::string> {
    const auto found = std::ranges::find(arguments, flag);
    return found == arguments.end() ? std::nullopt : std::optional{*std::next(found)};
  };
  // The CPUs that a pod gets are not known beforehand.
  std::optional<int> ranks;
  if (gpus > 0) ranks = round.groupSize * std::stoi(valueOf("--pick").value_or(std::to_string(gpus)));
  if (const auto grid = valueOf("--grid"); grid && ranks) requireRanks(parseGrid(*grid), *ranks);
  try {
    if (const auto dat = valueOf("--dat-text")) readHplDat(*dat, ranks);
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string{"hpl.dat: "} + error.what());
  }
}

}  // namespace

void checkHplInputs(const Forecast& forecast, const Fleet& fleet) {
  for (const auto& [key, round] : forecast.rounds) {
    if (round.test->kind->name() != "hpl") continue;
    const auto& model = forecast.models.at(std::get<1>(key));
    try {
      checkAsTheWorkerWould(round, model.gpus);
    } catch (const std::invalid_argument& error) {
      throw UsageError(printable(fmt::format("test {} on {} of {}: {}{}", round.test->name,
                                             counted(round.groupSize, "node"), model.model, error.what(),
                                             fleet.source == Fleet::Source::Example
                                                 ? "; the nodes are made up, and --gpus sets their GPUs"
                                                 : "")));
    }
  }
}

}  // namespace burnin::cli
