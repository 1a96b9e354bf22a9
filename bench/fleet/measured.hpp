#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

/// Figures from real clusters. They are other people's, so they are read from a folder outside the project.
namespace burnin::fleet {

/// One measurement of one node: by GPU, its runs in order.
using MeasuredNode = std::map<std::string, std::vector<double>>;

/// The like nodes of one cluster in one measurement.
struct MeasuredFleet {
  std::string model;
  std::string measurement;
  std::map<std::string, MeasuredNode> nodes;

  bool higherIsWorse() const { return measurement.ends_with("Ms"); }
  /// The median of the node's worst GPU.
  double lastingFigureOf(const MeasuredNode& node) const;
  double usualFigure() const;
  /// By how much a lasting figure trails `usual`, as a share.
  double gapOf(const MeasuredNode& node, double usual) const;
};

/// Of files with the columns node, gpu, model, run, measurement and value. Throws if one cannot be read.
std::vector<MeasuredFleet> readFleets(const std::vector<std::filesystem::path>& files);

/// In how many of its runs a GPU is over 8% slower than in its best.
size_t dropsOf(const std::vector<double>& runs);

/// For each node with several runs that neither drops nor trails by the usual limit: the speed of its slowest
/// GPU in each run, where 1 is usual.
using Noise = std::vector<std::vector<double>>;
Noise noiseOf(const std::vector<MeasuredFleet>& fleets);

/// By model, then by pair, then by measurement; absent where the test died.
using PairFigures =
    std::map<std::pair<std::string, std::string>, std::map<std::string, std::optional<double>>>;
std::map<std::string, PairFigures> readPairs(const std::filesystem::path& file);

}  // namespace burnin::fleet
