#pragma once

#include "cli/cluster/stored.hpp"
#include "core/formats/hpl_summary.hpp"

/// Stored results in the form of `burnin verify`'s table.
namespace burnin::cli {

struct HplRow {
  std::string test;
  std::string model;
  int groupSize = 1;
  /// How far behind the median a job is slow.
  double limit = kUsualLimit;
  HplConfiguration configuration;
  /// Those with a job that was slow, wrong or unfinished.
  std::vector<std::string> suspects;
};

/// The node's jobs in one HPL step, as far as its result keeps them.
HplReport jobsOf(const StoredResult& result, const StepTally& record);

/// A row like `step` for each problem in the jobs of its nodes. Nothing is slow in a step that all passed.
std::vector<HplRow> rowsOf(const HplRow& step, const std::vector<HplReport>& jobsOfNodes,
                           const std::set<std::string>& notPassed);

}  // namespace burnin::cli
