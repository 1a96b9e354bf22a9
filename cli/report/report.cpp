#include "cli/report/report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/output/file.hpp"
#include "cli/report/formats.hpp"
#include "cli/report/merge.hpp"
#include "cli/report/other_limits.hpp"
#include "cli/report/sources.hpp"

namespace burnin::cli {
namespace {

Sources namedSources(const ReportOptions& options) {
  for (const auto& name : options.campaigns) {
    auto saved = sourcesInFolder(name, options.cluster, options.nodes);
    if (saved && options.campaigns.size() > 1)
      throw UsageError(printable(name + " is a folder, which is reported alone"));
    if (saved) return std::move(*saved);
  }
  if (!options.nodes.empty()) throw UsageError("--nodes is for a folder of saved runs");
  Cluster cluster{options.cluster};
  return sourcesIn(cluster, options.campaigns, !options.withoutRetests);
}

Sources sourcesOf(const ReportOptions& options) {
  auto sources = namedSources(options);
  sources.rackLabel = options.rackLabel;
  const auto hasLabel = [&](const auto& entry) { return entry.second.allLabels.contains(options.rackLabel); };
  if (!options.rackLabel.empty() && std::ranges::none_of(sources.nodes, hasLabel))
    throw UsageError(printable(fmt::format("no node has the label '{}'", options.rackLabel)));
  return sources;
}

std::string documentIn(ReportFormat format, const Report& report, const Analysis& analysis) {
  if (format == ReportFormat::Json) return reportAsJson(report, analysis);
  if (format == ReportFormat::Csv) return reportAsCsv(report, analysis);
  return format == ReportFormat::Junit ? reportAsJunit(report, analysis) : reportAsHtml(report, analysis);
}

void writeEach(const std::vector<std::string>& files, const Report& report, const Analysis& analysis) {
  for (const auto& file : files) {
    writeFile(file, documentIn(reportFormatOfFile(file), report, analysis));
    Console{stderr}.print({"Wrote " + file});
  }
}

}  // namespace

ReportFormat parseReportFormat(const std::string& name) {
  const auto* found = std::ranges::find(kReportFormats, name);
  if (found == kReportFormats.end())
    throw std::invalid_argument(fmt::format("'{}' is none of {}", name, joined(kReportFormats, ", ")));
  return static_cast<ReportFormat>(found - kReportFormats.begin());
}

ReportFormat reportFormatOfFile(const std::string& path) {
  auto extension = std::filesystem::path{path}.extension().string();
  for (auto& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (extension == ".html" || extension == ".htm") return ReportFormat::Html;
  if (extension == ".xml") return ReportFormat::Junit;
  if (extension == ".json" || extension == ".csv") return parseReportFormat(extension.substr(1));
  throw std::invalid_argument(fmt::format("'{}' ends in none of .html, .json, .csv and .xml", path));
}

void writeReports(const Sources& sources, const std::vector<std::string>& files) {
  const auto merged = signOff(sources);
  writeEach(files, merged, Analysis{merged});
}

ExitCode report(const ReportOptions& options) {
  std::ranges::for_each(options.files, requireWritable);
  auto sources = sourcesOf(options);
  if (!options.limits.empty()) judgeUnderLimitsOf(options.limits, sources);
  const auto merged = signOff(sources);
  const Analysis analysis{merged};
  writeEach(options.files, merged, analysis);
  if (options.format == ReportFormat::Table || (!options.format && options.files.empty())) {
    printReport(merged, analysis);
  } else if (options.format) {
    writeFile("-", documentIn(*options.format, merged, analysis));
  } else {
    printVerdict(merged);
  }
  return exitCodeOf(merged.verdict);
}

}  // namespace burnin::cli
