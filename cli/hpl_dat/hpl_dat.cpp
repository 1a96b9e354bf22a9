#include "cli/hpl_dat/hpl_dat.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

constexpr double kMiB = 0x1p20;

/// MiB, as nvidia-smi shows them.
constexpr std::array<std::pair<std::string_view, uint64_t>, 5> kModels{
    {{"a100-40", 40960}, {"a100-80", 81920}, {"h100", 81559}, {"h200", 143771}, {"b200", 183359}}};

constexpr std::array<std::pair<std::string_view, double>, 9> kUnits{{{"", 1},
                                                                     {"k", 1e3},
                                                                     {"m", 1e6},
                                                                     {"g", 1e9},
                                                                     {"t", 1e12},
                                                                     {"ki", 0x1p10},
                                                                     {"mi", 0x1p20},
                                                                     {"gi", 0x1p30},
                                                                     {"ti", 0x1p40}}};

std::string lowerCaseWithoutSpaces(std::string_view text) {
  std::string plain;
  for (const auto word : wordsOf(text)) plain += word;
  for (auto& c : plain) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return plain;
}

HplProblem problemFor(const HplDatOptions& options) {
  if (!options.bytesPerGpu && !options.choices.n) {
    throw UsageError("give --gpu-memory or --gpu-model to size N by, or --n; see --help");
  }
  try {
    return sizeHplForGpus(options.nodes * options.gpusPerNode, options.bytesPerGpu.value_or(0),
                          options.choices);
  } catch (const std::invalid_argument& error) {
    throw UsageError(error.what());
  }
}

void warnUnlessItFits(const HplProblem& problem, uint64_t bytesPerGpu) {
  const auto neededMiB = hplMiBPerGpu(problem);
  const auto memoryMiB = static_cast<double>(bytesPerGpu) / kMiB;
  if (neededMiB <= memoryMiB) return;
  printNote(fmt::format("N {} may not fit: it needs about {:.0f} MiB on a GPU that has {:.0f}", problem.n,
                        neededMiB, memoryMiB));
}

}  // namespace

ExitCode hplDat(const HplDatOptions& options) {
  const auto problem = problemFor(options);
  if (options.bytesPerGpu) warnUnlessItFits(problem, *options.bytesPerGpu);
  if (options.format == Format::Json) {
    printJson({{"n", problem.n}, {"nb", problem.nb}, {"p", problem.p}, {"q", problem.q}});
  } else {
    std::fputs(formatHplDat(problem).c_str(), stdout);
  }
  return ExitCode::Passed;
}

uint64_t parseMemory(const std::string& text) {
  auto plain = lowerCaseWithoutSpaces(text);
  if (plain.ends_with('b')) plain.pop_back();
  const auto split = std::min(plain.find_first_not_of("0123456789."), plain.size());
  const auto number = numberIn<double>(plain.substr(0, split));
  const auto unit =
      std::ranges::find(kUnits, plain.substr(split), [](const auto& known) { return known.first; });
  if (!number || unit == kUnits.end()) {
    throw std::invalid_argument(fmt::format("'{}' is not a size such as 81559Mi or 80Gi", text));
  }
  const double bytes = *number * unit->second;
  if (bytes < 64 * kMiB || bytes > 0x1p44) {
    throw std::invalid_argument(fmt::format("'{}' is not between 64Mi and 16Ti{}", text,
                                            unit->first.empty() ? "; add a unit, such as Mi or Gi" : ""));
  }
  return static_cast<uint64_t>(bytes);
}

uint64_t memoryOfModel(const std::string& name) {
  for (const auto& [model, mebibytes] : kModels) {
    if (model == lowerCaseWithoutSpaces(name)) return mebibytes << 20U;
  }
  throw std::invalid_argument(
      fmt::format("'{}' is none of {}; give --gpu-memory instead", name, knownModels()));
}

double parseFraction(const std::string& text) {
  const bool percent = text.ends_with('%');
  const double fraction =
      numberIn<double>(text.substr(0, text.size() - size_t{percent})).value_or(0) / (percent ? 100 : 1);
  if (fraction > 0 && fraction <= 1) return fraction;
  throw std::invalid_argument(fmt::format("'{}' is not above 0 and at most 1, as 0.7 and 70% are", text));
}

HplGrid parseGrid(const std::string& text) {
  const auto plain = lowerCaseWithoutSpaces(text);
  for (const std::string_view times : {"x", "×"}) {
    const auto at = plain.find(times);
    if (at == std::string::npos) continue;
    const HplGrid grid{numberIn<int>(plain.substr(0, at)).value_or(0),
                       numberIn<int>(plain.substr(at + times.size())).value_or(0)};
    if (grid.p > 0 && grid.q > 0) return grid;
  }
  throw std::invalid_argument(fmt::format("'{}' is not a grid such as 4x2", text));
}

std::string knownModels() {
  std::string names;
  for (const auto& model : kModels) names.append(names.empty() ? "" : ", ").append(model.first);
  return names;
}

}  // namespace burnin::cli
