#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

#include "core/formats/hpl_log.hpp"

namespace burnin {
namespace {

using nlohmann::json;

const std::filesystem::path kSamples = "../shared/samples";

json summaryOf(const std::filesystem::path& file) {
  HplLogReader reader;
  std::ifstream log(file);
  for (std::string line; std::getline(log, line);) reader.read(line);
  const auto report = reader.report();

  const std::map<HplStatus, std::string> names{
      {HplStatus::Passed, "passed"}, {HplStatus::Failed, "failed"}, {HplStatus::Incomplete, "incomplete"}};
  json summary{{"status", names.at(report.status)}, {"runs", json::array()}};
  for (const auto& [variant, problem, seconds, gflops, passed] : report.runs) {
    summary["runs"].push_back({{"variant", variant},
                               {"n", problem.n},
                               {"nb", problem.nb},
                               {"p", problem.p},
                               {"q", problem.q},
                               {"seconds", seconds},
                               {"gflops", gflops},
                               {"passed", passed}});
  }
  return summary;
}

TEST(HplSamples, RealLogsGiveTheirExpectedStatusAndRuns) {
  std::ifstream index(kSamples / "expected.json");
  if (!index) GTEST_SKIP() << kSamples << " is absent, so no real log was read";
  int logs = 0;
  for (const auto& sample : json::parse(index)) {
    const auto file = sample.at("file").get<std::string>();
    // HPL-MxP is another program, with another format.
    if (!file.starts_with("hpl/") || file.starts_with("hpl/mxp")) continue;
    const auto summary = summaryOf(kSamples / file);
    EXPECT_EQ(summary["status"].dump(), sample["expect"]["status"].dump()) << file;
    EXPECT_TRUE(summary["runs"] == sample["expect"]["runs"]) << file << ": " << summary["runs"].dump();
    ++logs;
  }
  EXPECT_GT(logs, 0);
}

}  // namespace
}  // namespace burnin
