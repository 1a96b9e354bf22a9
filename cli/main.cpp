// The only file with CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include <clocale>
#include <sstream>

#include "cli/output/console.hpp"
#include "cli/run/run.hpp"
#include "core/formats/lines.hpp"

namespace burnin::cli {
namespace {

constexpr const char* kExitCodes =
    "Exit codes: 0 passed, 1 failed, 2 wrong usage or unreadable input, 3 inconclusive.";

/// A command with options of its own, which leaves its result in `exitCode`.
template <typename Options>
std::pair<CLI::App&, Options&> addCommand(CLI::App& app, const std::string& name,
                                          const std::string& description,
                                          ExitCode (*function)(const Options&), ExitCode& exitCode) {
  const auto options = std::make_shared<Options>();
  auto& command = *app.add_subcommand(name, description);
  command.callback([options, function, &exitCode] { exitCode = function(*options); });
  return {command, *options};
}

void addFormat(CLI::App& command, Format& format) {
  const auto store = [&format](const std::string& name) {
    format = name == "json" ? Format::Json : Format::Table;
  };
  command.add_option_function<std::string>("-o,--output", store, "Tables for people, or JSON for programs")
      ->check(CLI::IsMember({"table", "json"}).description(""))
      ->type_name("table|json");
}

void addExamples(CLI::App& command, const std::string& examples) {
  command.footer("Examples:\n" + examples + "\n" + kExitCodes);
}

void addRun(CLI::App& app, ExitCode& exitCode) {
  const auto added = addCommand(
      app, "run", "Run a campaign's single-node tests on this machine, with no cluster", run, exitCode);
  auto& command = added.first;
  auto& options = added.second;
  // CLI11's own conversion wraps negative and oversized numbers around.
  const auto storeSeed = [&options](const std::string& text) {
    options.seed = numberIn<uint64_t>(text);
    if (!options.seed)
      throw CLI::ValidationError("--seed", "'" + text + "' is not a whole number below 2^64");
  };
  command.add_option("FILE", options.file, "A BurnInCampaign in YAML or JSON; - for standard input")
      ->required()
      ->type_name("");
  command.add_option("--campaign", options.campaign, "Which one, if the file has several")->type_name("NAME");
  command.add_option_function<std::string>("--seed", storeSeed, "Repeat an earlier run; random by default")
      ->type_name("N");
  command.add_option("--worker", options.worker, "burnin-worker; by default beside this program or on PATH")
      ->type_name("PATH");
  command.add_flag("-v,--verbose", options.verbose, "Show the worker's output as it comes");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin run examples/demo.yaml\n"
              "  burnin run acceptance.yaml -o json > result.json\n"
              "  kubectl get burnincampaign hall-b -o yaml | burnin run -\n");
}

ExitCode complain(const std::string& message, ExitCode exitCode) {
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) Console{stderr}.print({{"error: ", Style::Bad}, line});
  return exitCode;
}

ExitCode dispatch(int argc, char** argv) {
  CLI::App app("Finds bad GPU nodes.", "burnin");
  app.set_version_flag("--version", BURNIN_VERSION);
  app.require_subcommand(0, 1);
  app.footer(std::string{"'burnin COMMAND --help' shows a command's options and examples.\n"} + kExitCodes);
  auto exitCode = ExitCode::Usage;
  for (const auto add : {addRun}) add(app, exitCode);
  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) std::cerr << app.help();
    return exitCode;
  } catch (const CLI::Success& request) {
    app.exit(request);
    return ExitCode::Passed;
  } catch (const CLI::ParseError& error) {
    return complain(printable(error.what()) + "; see --help", ExitCode::Usage);
  } catch (const UsageError& error) {
    return complain(error.what(), ExitCode::Usage);
  } catch (const std::exception& error) {
    return complain(error.what(), ExitCode::Inconclusive);
  }
}

}  // namespace
}  // namespace burnin::cli

int main(int argc, char** argv) {
  using namespace burnin::cli;
  std::setlocale(LC_CTYPE, "C.UTF-8");
  auto exitCode = dispatch(argc, argv);
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    exitCode = complain("cannot write to standard output",
                        exitCode == ExitCode::Passed ? ExitCode::Inconclusive : exitCode);
  }
  return static_cast<int>(exitCode);
}
