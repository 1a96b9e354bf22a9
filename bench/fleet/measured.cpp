#include "bench/fleet/measured.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "core/api/limit.hpp"
#include "core/api/statistics.hpp"

namespace burnin::fleet {
namespace {

struct Row {
  std::string node;
  /// A GPU, or the other node of a pair.
  std::string part;
  std::string model;
  std::string run;
  std::string measurement;
  std::string value;
};

std::vector<Row> rowsOf(const std::filesystem::path& path) {
  std::ifstream file{path};
  std::string line;
  if (!std::getline(file, line)) throw std::runtime_error("cannot read " + path.string());
  std::vector<Row> rows;
  while (std::getline(file, line)) {
    std::istringstream cells{line};
    auto& row = rows.emplace_back();
    for (auto* cell : {&row.node, &row.part, &row.model, &row.run, &row.measurement, &row.value})
      std::getline(cells, *cell, ',');
  }
  return rows;
}

}  // namespace

double MeasuredFleet::lastingFigureOf(const MeasuredNode& node) const {
  std::vector<double> medians;
  medians.reserve(node.size());
  for (const auto& [gpu, runs] : node) medians.push_back(medianOf(runs));
  return higherIsWorse() ? std::ranges::max(medians) : std::ranges::min(medians);
}

double MeasuredFleet::usualFigure() const {
  std::vector<double> figures;
  figures.reserve(nodes.size());
  for (const auto& [name, node] : nodes) figures.push_back(lastingFigureOf(node));
  return medianOf(figures);
}

double MeasuredFleet::gapOf(const MeasuredNode& node, double usual) const {
  return (lastingFigureOf(node) / usual - 1) * (higherIsWorse() ? 1 : -1);
}

std::vector<MeasuredFleet> readFleets(const std::vector<std::filesystem::path>& files) {
  std::map<std::pair<std::string, std::string>, MeasuredFleet> byKind;
  for (const auto& file : files) {
    for (const auto& row : rowsOf(file)) {
      auto& fleet =
          byKind.try_emplace({row.model, row.measurement}, MeasuredFleet{row.model, row.measurement})
              .first->second;
      fleet.nodes[row.node][row.part].push_back(std::stod(row.value));
    }
  }
  std::vector<MeasuredFleet> fleets;
  for (auto& [kind, fleet] : byKind) {
    // One name stands for 72 GPUs whose node is not known.
    std::erase_if(fleet.nodes, [](const auto& entry) { return entry.second.size() > 8; });
    fleets.push_back(std::move(fleet));
  }
  return fleets;
}

size_t dropsOf(const std::vector<double>& runs) {
  const double best = std::ranges::max(runs);
  return static_cast<size_t>(
      std::ranges::count_if(runs, [&](double run) { return run < (1 - kUsualLimit) * best; }));
}

Noise noiseOf(const std::vector<MeasuredFleet>& fleets) {
  Noise noise;
  for (const auto& fleet : fleets) {
    const double usual = fleet.usualFigure();
    for (const auto& [name, node] : fleet.nodes) {
      auto slowest = node.begin()->second;
      bool isSteady = fleet.gapOf(node, usual) < kUsualLimit;
      for (const auto& [gpu, runs] : node) {
        isSteady = isSteady && dropsOf(runs) == 0;
        for (size_t i = 0; i < slowest.size(); ++i) slowest[i] = std::min(slowest[i], runs[i % runs.size()]);
      }
      for (auto& speed : slowest) speed /= usual;
      if (isSteady && slowest.size() > 1) noise.push_back(std::move(slowest));
    }
  }
  return noise;
}

std::map<std::string, PairFigures> readPairs(const std::filesystem::path& file) {
  std::map<std::string, PairFigures> models;
  for (const auto& row : rowsOf(file)) {
    if (row.part.empty()) continue;
    const bool died = row.value.find_first_of("0123456789") == std::string::npos;
    models[row.model][std::minmax(row.node, row.part)][row.measurement] =
        died ? std::nullopt : std::optional{std::stod(row.value)};
  }
  return models;
}

}  // namespace burnin::fleet
