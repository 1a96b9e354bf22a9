#pragma once

#include <string>

#include "cli/command.hpp"
#include "core/formats/hpl_sizing.hpp"

namespace burnin::cli {

struct HplDatOptions {
  int nodes = 1;
  int gpusPerNode = 0;
  std::optional<uint64_t> bytesPerGpu;
  HplChoices choices;
  Format format = Format::Table;
};

/// `burnin hpl-dat`: prints an HPL.dat.
ExitCode hplDat(const HplDatOptions& options);

/// The options' values. Each throws std::invalid_argument.
uint64_t parseMemory(const std::string& text);
uint64_t memoryOfModel(const std::string& name);
double parseFraction(const std::string& text);
HplGrid parseGrid(const std::string& text);

/// The names that memoryOfModel knows, for people.
std::string knownModels();

}  // namespace burnin::cli
