// The only file with CLI11, which is slow to compile.
#include <CLI/CLI.hpp>

#include <clocale>
#include <sstream>

#include "cli/cpus/cpus.hpp"
#include "cli/hpl_dat/hpl_dat.hpp"
#include "cli/output/console.hpp"
#include "cli/plan/plan.hpp"
#include "cli/run/run.hpp"
#include "cli/topo/topo.hpp"
#include "cli/verify/verify.hpp"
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

/// An option whose text `parse` turns into `value`, or refuses with std::invalid_argument.
template <typename Value, typename Parse>
CLI::Option* addParsed(CLI::App& command, const std::string& flags, const std::string& typeName, Value& value,
                       Parse parse, const std::string& description) {
  const auto store = [flags, &value, parse](const std::string& text) {
    try {
      value = parse(text);
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError(flags.substr(0, flags.find(',')), error.what());
    }
  };
  return command.add_option_function<std::string>(flags, store, description)->type_name(typeName);
}

auto upTo(int most) {
  return [most](const std::string& text) {
    const int number = numberIn<int>(text).value_or(0);
    if (number >= 1 && number <= most) return number;
    throw std::invalid_argument("'" + text + "' is not a whole number from 1 to " + std::to_string(most));
  };
}

void addCampaignFile(CLI::App& command, std::string& file, std::string& campaign) {
  command.add_option("FILE", file, "A BurnInCampaign in YAML or JSON; - for standard input")
      ->required()
      ->type_name("");
  command.add_option("--campaign", campaign, "Which one, if the file has several")->type_name("NAME");
}

void addPlan(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "plan", "Show what a campaign would run, where, and for about how long", plan, exitCode);
  addCampaignFile(command, options.file, options.campaign);
  auto& shape = options.shape;
  const auto storeDomains = [&shape](const std::vector<std::string>& texts) {
    try {
      for (const auto& text : texts) shape.domainSizes.insert(parseDomainSize(text));
    } catch (const std::invalid_argument& error) {
      throw CLI::ValidationError("--label", error.what());
    }
  };
  const std::array madeUp{
      addParsed(command, "--nodes", "N", shape.nodes, upTo(kMostPlannedNodes), "Plan for N made-up nodes"),
      addParsed(command, "--gpus", "G", shape.gpus, upTo(1024), "GPUs in each of them; 8 by default"),
      command
          .add_option_function<std::vector<std::string>>(
              "--label", storeDomains, "A topology key, and the nodes in each domain: rack=8")
          ->type_name("KEY=N")
          ->allow_extra_args(false)};
  auto* file = command
                   .add_option("--nodes-file", options.nodesFile,
                               "Output of 'kubectl get nodes -o json'; - for standard input")
                   ->type_name("FILE");
  const std::array live{
      command.add_option("--kubeconfig", options.kubeconfig, "Plan for this cluster's nodes")
          ->type_name("FILE"),
      command.add_option("--context", options.context, "The kubeconfig's context")->type_name("NAME")};
  for (auto* option : madeUp) option->excludes(file, live[0], live[1]);
  file->excludes(live[0], live[1]);
  addParsed(command, "--method", "NAME", options.method, parseMethod,
            "simulation, one-lap or arithmetic; by default the first that is quick");
  addFormat(command, options.format);
  command.footer(
      "With no word on the nodes, it takes the current cluster's, or else an example fleet.\n\n"
      "Examples:\n"
      "  burnin plan examples/acceptance.yaml\n"
      "  burnin plan examples/ladder.yaml --nodes 64 --label example.com/rack=8\n"
      "  kubectl get nodes -o json | burnin plan hall-b.yaml --nodes-file -\n\n"
      "Exit codes: 0 it would run, 2 wrong usage or unreadable input, 3 it is refused or has nothing to "
      "run.");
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
  addCampaignFile(command, options.file, options.campaign);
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

void addHplDat(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "hpl-dat", "Print an HPL.dat that is sized for the GPUs", hplDat, exitCode);
  auto& choices = options.choices;
  addParsed(command, "--nodes", "N", options.nodes, upTo(100'000), "Nodes in the job; 1 by default");
  addParsed(command, "--gpus", "G", options.gpusPerNode, upTo(1024), "GPUs in each node")->required();
  auto* memory = addParsed(command, "--gpu-memory", "SIZE", options.bytesPerGpu, parseMemory,
                           "Memory of one GPU, such as 81559Mi or 80Gi");
  addParsed(command, "--gpu-model", "NAME", options.bytesPerGpu, memoryOfModel, "One of " + knownModels())
      ->excludes(memory);
  auto* fraction = addParsed(command, "--memory-fraction", "F", choices.memoryFraction, parseFraction,
                             "The matrix's part of the memory, such as 0.7 or 70%");
  addParsed(command, "--n,--problem-size", "N", choices.n, upTo(INT32_MAX), "The order of the matrix")
      ->excludes(fraction);
  addParsed(command, "--nb,--block-size", "NB", choices.nb, upTo(INT32_MAX),
            "The block size; 1024 by default");
  addParsed(command, "--grid", "PxQ", choices.grid, parseGrid, "By default the squarest, with P >= Q");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin hpl-dat --nodes 2 --gpus 8 --gpu-memory 81559Mi > HPL.dat\n"
              "  burnin hpl-dat --gpus 8 --gpu-model b200 --memory-fraction 0.5 -o json\n");
}

void addTopo(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "topo", "Show a node's links, pick GPUs, and plan each rank's CPUs and NIC", topo, exitCode);
  const auto asGiven = [](const std::string& text) { return text; };
  const auto isTwo = [](const std::string& text) { return upTo(2)(text) == 2; };
  addParsed(command, "FILE", "", options.file, asGiven,
            "Output of 'nvidia-smi topo -m'; - for standard input. By default that is run.");
  auto* pick = addParsed(command, "--pick", "K", options.pick, upTo(INT32_MAX), "Use only K GPUs");
  addParsed(command, "--policy", "pack|spread", options.policy, parsePolicy,
            "Pick the best-connected (the default) or the worst")
      ->needs(pick);
  addParsed(command, "--available", "LIST", options.available, parseCpus,
            "GPUs to use or pick from, such as 0,2-5");
  addParsed(command, "--cpuset", "LIST", options.plan.cpuset, parseCpus, "CPUs that the ranks may use");
  addParsed(command, "--threads-per-core", "1|2", options.plan.twoThreadsPerCore, isTwo,
            "By default 2 where a GPU's CPUs are like 0-15,32-47");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin topo\n"
              "  burnin topo topo.txt --pick 4 --policy spread -o json\n"
              "  ssh node-7 nvidia-smi topo -m | burnin topo - --cpuset 0-31,64-95\n");
}

void addCpus(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "cpus", "Join CPU lists and masks, and print them both ways", cpus, exitCode);
  command.add_option("ARG", options.arguments, "A list such as 0-11,48-59, or a mask such as 0xfff")
      ->required()
      ->type_name("");
  addParsed(command, "--near", "LIST", options.near, parseCpus,
            "A GPU's near CPUs; the first in ARG drives it");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin cpus 0-11 48-59\n"
              "  burnin cpus 0xfff000000000fff --near 6-11,54-59 -o json\n");
}

void addVerify(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "verify", "Judge saved HPL, NCCL, DCGM and kernel (Xid) logs", verify, exitCode);
  command.add_option("PATH", options.paths, "Log files, or folders of them; - for standard input")
      ->required()
      ->type_name("");
  addParsed(command, "--slow-factor", "F", options.slowFactor, parseSlowFactor,
            "An HPL run is slow over F times the best time; 1.05 by default");
  addFormat(command, options.format);
  addExamples(command,
              "  burnin verify results/\n"
              "  burnin verify hpl-*.out --slow-factor 1.03 -o json\n"
              "  dmesg | burnin verify -\n");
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
  for (const auto add : {addPlan, addRun, addHplDat, addTopo, addCpus, addVerify}) add(app, exitCode);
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
