#pragma once

#include <array>
#include <vector>

#include "cli/cluster/cluster.hpp"

namespace burnin::cli {

struct Sources;

enum class ReportFormat { Table, Json, Csv, Junit, Html };

inline constexpr std::array<std::string_view, 5> kReportFormats{"table", "json", "csv", "junit", "html"};

/// These throw std::invalid_argument.
ReportFormat parseReportFormat(const std::string& name);
ReportFormat reportFormatOfFile(const std::string& path);

struct ReportOptions {
  /// Or schedules, or one folder of saved runs.
  std::vector<std::string> campaigns;
  /// Those that a folder should have a run of.
  std::vector<std::string> nodes;
  std::optional<ReportFormat> format;
  /// Written besides what is printed, each in the format of its extension.
  std::vector<std::string> files;
  std::string rackLabel;
  /// A manifest whose limits are tried in place of the campaigns' own.
  std::string limits;
  bool withoutRetests = false;
  ClusterOptions cluster;
};

/// `burnin report`: one sign-off from campaigns and their retests.
ExitCode report(const ReportOptions& options);

void writeReports(const Sources& sources, const std::vector<std::string>& files);

}  // namespace burnin::cli
