#pragma once

#include "cli/commands/options.hpp"
#include "cli/cpus/cpus.hpp"
#include "cli/hpl_dat/hpl_dat.hpp"
#include "cli/topo/topo.hpp"

namespace burnin::cli {

inline void addHplDat(CLI::App& app, ExitCode& exitCode) {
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

inline void addTopo(CLI::App& app, ExitCode& exitCode) {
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

inline void addCpus(CLI::App& app, ExitCode& exitCode) {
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

}  // namespace burnin::cli
