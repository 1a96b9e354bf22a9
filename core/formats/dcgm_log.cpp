#include "core/formats/dcgm_log.hpp"

#include <algorithm>

namespace burnin {
namespace {

void noteLoss(std::string_view why, DcgmReport& report) { report.noteGap("DCGM's JSON " + std::string{why}); }

}  // namespace

void DcgmLogReader::read(std::string_view line) {
  json_.read(line, {[this](const nlohmann::json& document) { addDcgmDocument(document, report_); },
                    [this](std::string_view why) { noteLoss(why, report_); }});
  table_.read(line, report_);
}

DcgmReport DcgmLogReader::report() const {
  auto report = report_;
  DcgmTableReader{table_}.finish(report);
  if (report.status == LogStatus::Failed) {
    report.problem = std::ranges::min(report.failures, {}, &DcgmFailure::blame).describe();
    return report;
  }
  if (json_.isInDocument()) noteLoss(JsonInLog::kCutOff, report);
  if (std::ranges::all_of(report.tests, [](const DcgmTest& test) { return test.result == DcgmResult::Skip; }))
    report.noteGap("DCGM ran no test");
  if (!report.problem.empty()) return report;
  report.status = LogStatus::Passed;
  if (const auto& error = report.errorInAPass)
    report.problem = error->test + " passed, but says: " + error->message;
  return report;
}

}  // namespace burnin
