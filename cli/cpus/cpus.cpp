#include "cli/cpus/cpus.hpp"

#include "cli/output/console.hpp"
#include "cli/output/json.hpp"

namespace burnin::cli {
namespace {

CpuSet join(const std::vector<std::string>& arguments) {
  CpuSet all;
  try {
    for (const auto& argument : arguments) all.merge(parseCpus(argument));
  } catch (const std::invalid_argument& error) {
    throw UsageError(printable(error.what()));
  }
  return all;
}

void printAsJson(const CpuSet& all, const std::optional<DriverSplit>& split) {
  nlohmann::json result{
      {"list", formatList(all)}, {"mask", formatMask(all)}, {"bits", formatBits(all)}, {"count", all.size()}};
  if (split) {
    result["driver"] = split->driver;
    result["rest"] = formatList(split->rest);
    result["ompPlaces"] = formatOmpPlaces(*split);
  }
  printJson(result);
}

void printAsText(const CpuSet& all, const std::optional<DriverSplit>& split) {
  const auto print = [console = Console{stdout}](std::string name, const std::string& value) {
    name.resize(12, ' ');
    console.print({{name, Style::Heading}, value});
  };
  print("list", formatList(all));
  print("mask", formatMask(all));
  print("bits", formatBits(all));
  print("count", std::to_string(all.size()));
  if (!split) return;
  print("main CPU", std::to_string(split->driver));
  print("other CPUs", formatList(split->rest));
  print("OMP_PLACES", formatOmpPlaces(*split));
}

}  // namespace

ExitCode cpus(const CpusOptions& options) {
  const auto all = join(options.arguments);
  const auto split = options.near ? splitOffDriver(all, *options.near) : std::nullopt;
  if (options.near && !split) {
    throw UsageError("none of the CPUs " + formatList(all) + " is in --near " + formatList(*options.near));
  }
  (options.format == Format::Json ? printAsJson : printAsText)(all, split);
  return ExitCode::Passed;
}

}  // namespace burnin::cli
