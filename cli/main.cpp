#include <algorithm>
#include <clocale>
#include <sstream>

#include "cli/commands/completion.hpp"
#include "cli/commands/control.hpp"
#include "cli/commands/help.hpp"
#include "cli/commands/inquiries.hpp"
#include "cli/commands/plan.hpp"
#include "cli/commands/preparation.hpp"
#include "cli/commands/reference.hpp"
#include "cli/commands/repair.hpp"
#include "cli/commands/reports.hpp"
#include "cli/commands/run.hpp"
#include "cli/commands/sizing.hpp"
#include "cli/commands/verify.hpp"
#include "cli/embedded.hpp"
#include "cli/output/console.hpp"

namespace burnin::cli {
namespace {

constexpr const char* kOverview = R"(
'burnin COMMAND --help' explains a command. With burnin's folder on PATH, 'kubectl burnin' is the
same program. --kubeconfig and --context may come before or after the command.

A campaign (BurnInCampaign) runs a list of tests on a set of nodes, and gives each node a verdict:
Passed, Failed, Inconclusive or Untested. A failed node is quarantined, which means that it is
tainted until it passes a retest or is released. Like nodes, or peers, are nodes with the same
hardware.

Results go to standard output; progress, notes and errors go to standard error. Colour is used only
on a terminal, and not if NO_COLOR is set.

Exit codes, unless a command says otherwise:
  0  passed
  1  failed
  2  wrong usage, unreadable input, an unreachable cluster or a missing permission
  3  inconclusive or interrupted)";

ExitCode complain(const std::string& message, ExitCode exitCode) {
  std::istringstream lines(message);
  for (std::string line; std::getline(lines, line);) printError(line);
  return exitCode;
}

/// As for kubectl, --kubeconfig and --context may come before the command.
void putCommandFirst(std::vector<std::string>& words) {
  size_t command = 0;
  while (command < words.size()) {
    const auto flag = words[command].substr(0, words[command].find('='));
    if (flag != "--kubeconfig" && flag != "--context") break;
    command += flag == words[command] ? 2 : 1;
  }
  if (command < words.size()) std::ranges::rotate(words, words.begin() + static_cast<ptrdiff_t>(command));
}

ExitCode dispatch(std::string_view program, std::vector<std::string> words) {
  CLI::App app("Burns in GPU nodes, and shows which are bad and why",
               program.ends_with("kubectl-burnin") ? "kubectl burnin" : "burnin");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_help_flag("-h,--help", "Print this help");
  app.set_version_flag("--version", kVersion, "Print the version");
  app.require_subcommand(0, 1);
  app.footer(kOverview);
  auto exitCode = ExitCode::Usage;
  for (const auto add :
       {addDoctor,  addImages, addPlan,    addStatus,   addLogs,   addStop,      addRerun,
        addExplain, addReport, addCompare, addEvidence, addRetest, addRelease,   addReference,
        addRun,     addHplDat, addTopo,    addCpus,     addVerify, addCompletion})
    add(app, exitCode);
  const bool isShellAsking = !words.empty() && words.front() == "__complete";
  if (isShellAsking) words.erase(words.begin());
  try {
    if (isShellAsking || program.ends_with("kubectl_complete-burnin")) {
      complete(app, words);
      return ExitCode::Passed;
    }
    putCommandFirst(words);
    // CLI11 takes them from the back.
    app.parse(std::vector<std::string>{words.rbegin(), words.rend()});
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
  auto exitCode = dispatch(argv[0], {argv + 1, argv + argc});
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
    exitCode = complain("cannot write to standard output",
                        exitCode == ExitCode::Passed ? ExitCode::Inconclusive : exitCode);
  }
  return static_cast<int>(exitCode);
}
