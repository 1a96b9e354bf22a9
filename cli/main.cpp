#include <clocale>
#include <sstream>

#include "cli/commands/plan.hpp"
#include "cli/commands/run.hpp"
#include "cli/commands/sizing.hpp"
#include "cli/commands/verify.hpp"
#include "cli/output/console.hpp"

namespace burnin::cli {
namespace {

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
  for (const auto add : {addPlan, addRun, addHplDat, addTopo, addCpus, addLogCommands}) add(app, exitCode);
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
