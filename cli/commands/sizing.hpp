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
  addParsed(command, "--nodes", "N", options.nodes, upTo(100'000),
            "Nodes in the job, at most 100000; 1 by default");
  addParsed(command, "--gpus", "G", options.gpusPerNode, upTo(1024), "GPUs in each node, at most 1024")
      ->required();
  auto* memory = addParsed(command, "--gpu-memory", "SIZE", options.bytesPerGpu, parseMemory,
                           "The memory of one GPU, such as 81559Mi or 80Gi; 80G is decimal");
  addParsed(command, "--gpu-model", "NAME", options.bytesPerGpu, memoryOfModel,
            "Take the memory from the model: " + knownModels())
      ->excludes(memory);
  auto* fraction = addParsed(
      command, "--memory-fraction", "F", choices.memoryFraction, parseFraction,
      "The share of the memory for the matrix, such as 0.7 or 70%; by default as in a campaign's hpl test");
  addParsed(command, "--n,--problem-size", "N", choices.n, upTo(INT32_MAX),
            "The order of the matrix; by default it follows from the memory")
      ->excludes(fraction);
  addParsed(command, "--nb,--block-size", "NB", choices.nb, upTo(INT32_MAX),
            "The block size; 1024 by default");
  addParsed(
      command, "--grid", "PxQ", choices.grid, parseGrid,
      "The process grid, whose product must be the number of GPUs; by default the squarest with P >= Q");
  addFormat(command, options.format);
  command.footer(R"(
Sizes the problem for one rank on each GPU, as a campaign's hpl test does. Give one of --gpu-memory,
--gpu-model and --n. A derived N is a multiple of the block size. An N that you choose is kept, with
a note if it may not fit. With -o json it prints n, nb, p and q.

Examples:
  burnin hpl-dat --nodes 2 --gpus 8 --gpu-memory 81559Mi > HPL.dat
  burnin hpl-dat --gpus 8 --gpu-model b200 --memory-fraction 0.5 -o json

Exit codes: 0 printed, 2 wrong usage.)");
}

inline void addTopo(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] = addCommand(
      app, "topo", "Show a node's links, pick GPUs, and plan each rank's CPUs and NIC", topo, exitCode);
  const auto asGiven = [](const std::string& text) { return text; };
  const auto isTwo = [](const std::string& text) { return upTo(2)(text) == 2; };
  addParsed(command, "FILE", "", options.file, asGiven,
            "Saved output of 'nvidia-smi topo -m'; - for standard input. By default that command is run");
  auto* pick =
      addParsed(command, "--pick", "K", options.pick, upTo(INT32_MAX), "Use only K GPUs; by default all");
  addParsed(command, "--policy", "pack|spread", options.policy, parsePolicy,
            "Pick the best-connected GPUs (pack, the default) or the worst-connected (spread)")
      ->needs(pick);
  addParsed(command, "--available", "LIST", options.available, parseCpus,
            "The GPUs to use or pick from, such as 0,2-5; by default all");
  addParsed(command, "--cpuset", "LIST", options.plan.cpuset, parseCpus,
            "The CPUs that ranks may use; by default those that burnin may use, or with FILE all that are "
            "near a GPU");
  addParsed(command, "--threads-per-core", "1|2", options.plan.twoThreadsPerCore, isTwo,
            "Hardware threads in each core; by default 2 if a GPU's CPU list has the form 0-15,32-47, and "
            "otherwise 1");
  addFormat(command, options.format);
  command.footer(R"(
Prints the matrix of links, and then how a test would place one MPI rank on each GPU. A rank gets an
even share of the cores near its GPU, that GPU's NUMA node, and the nearest NIC, whether or not its
port is up. Its MAIN CPU runs the thread that drives the GPU.

--pick adds up a cost for each pair of GPUs, and takes the set with the lowest or highest sum. NVn
costs 100 - n, PIX 200, PXB 300, PHB 400, NODE 500 and SYS 600. The search is exact for up to 24
GPUs, and for more if many have the same links.

The matrix may be anywhere in a file of up to 16 MiB, and have up to 256 GPUs and NICs. A LIST takes
the forms of 'burnin cpus'.

Examples:
  burnin topo
  burnin topo topo.txt --pick 4 --policy spread -o json
  ssh node-7 nvidia-smi topo -m | burnin topo - --cpuset 0-31,64-95

Exit codes:
  0  printed
  2  wrong usage, a missing or damaged matrix, or nvidia-smi failed
  3  nvidia-smi did not end within two minutes)");
}

inline void addCpus(CLI::App& app, ExitCode& exitCode) {
  const auto [command, options] =
      addCommand(app, "cpus", "Convert between CPU lists and masks", cpus, exitCode);
  command.add_option("ARG", options.arguments, "One or more lists or masks, which are joined")
      ->required()
      ->type_name("");
  addParsed(command, "--near", "LIST", options.near, parseCpus,
            "The CPUs near a GPU. The first CPU that is in both ARG and LIST is shown as the main CPU, and "
            "comes first in OMP_PLACES");
  addFormat(command, options.format);
  command.footer(R"(
CPU numbers go from 0 to 8191. An ARG or LIST has any of these forms:
  0-11,48-59           Numbers and ranges, with commas or spaces
  0-10:2               A range with a stride
  0xfff000000000fff    A mask; without 0x, digits are CPU numbers
  0x0fff0000,00000fff  A mask in the kernel's groups of eight digits

Examples:
  burnin cpus 0-11 48-59
  burnin cpus 0xfff000000000fff --near 6-11,54-59 -o json

Exit codes: 0 printed, 2 wrong usage or no CPU in --near.)");
}

}  // namespace burnin::cli
