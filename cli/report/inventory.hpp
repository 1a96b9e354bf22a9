#pragma once

#include <nlohmann/json_fwd.hpp>

#include "cli/output/table.hpp"
#include "cli/report/sign_off.hpp"
#include "core/campaign/rules/norm.hpp"

/// Whether a sign-off's nodes are all alike.
namespace burnin::cli {

/// Nodes with the same product and board, which are meant to have the same parts.
struct MachineType {
  std::string name;
  std::vector<const NodeSignOff*> nodes;
  Norm norm;
};

/// Of each node as it was last seen. It points into the report.
struct FleetInventory {
  explicit FleetInventory(const Report& report);

  /// Such as "gpu-17 has VBIOS 96.00.30 on gpu3; 63 peers have 96.00.74".
  std::vector<std::string> sentencesOn(const NodeSignOff& node) const;

  /// The most common first.
  std::vector<MachineType> types;
  /// Only the nodes that have any.
  std::map<const NodeSignOff*, std::vector<Oddity>> exceptions;
  /// Nodes that were compared with none, though others were.
  std::vector<std::string> unknown;
};

/// Such as "gpu VBIOS", with "96.00.74".
std::vector<std::pair<std::string, std::string>> normInWords(const MachineType& type);

Table normTable(const FleetInventory& inventory);
Table exceptionTable(const FleetInventory& inventory);
/// Such as "63 of 64 nodes have the usual parts."; empty if no node has told of its parts.
std::string inventoryCaption(const FleetInventory& inventory);
nlohmann::json inventoryAsJson(const FleetInventory& inventory);

}  // namespace burnin::cli
