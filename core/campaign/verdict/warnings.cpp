#include "core/campaign/verdict/warnings.hpp"

#include <algorithm>

#include <utility>
#include "core/api/reasons.hpp"
#include "core/api/text.hpp"

namespace burnin {
namespace {

constexpr size_t kMaxWarnings = 6;
constexpr size_t kWarningBytes = 200;
constexpr const char* kDifferencesMark = ". Unlike its peers: ";

}  // namespace

void warn(CampaignNode& member, const std::string& test, int groupSize, const Finding& finding) {
  auto warning = finding;
  warning.severity = Severity::Warn;
  if (rememberWarning(member.edit(), warning))
    member.edit().newEvidence.push_back({test, groupSize, {warning}});
}

void skipTest(CampaignNode& member, const std::string& test, const std::string& why) {
  const Finding finding{.reason = reasons::kTestSkipped,
                        .message = "test " + test + " was skipped: " + why,
                        .severity = Severity::Warn};
  auto& status = member.edit();
  status.skipped.push_back(test);
  status.newEvidence.push_back({test, 1, {finding}});
  rememberWarning(status, finding);
}

bool isNewWarning(const ResultProgress& status, std::string_view reason) {
  return status.warnings.size() < kMaxWarnings &&
         std::ranges::count(status.warnings, reason, &Cause::reason) == 0;
}

bool rememberWarning(ResultProgress& status, const Finding& finding) {
  auto& warnings = status.warnings;
  if (std::ranges::count(warnings, finding.reason, &Cause::reason) > 0) return false;
  const auto message = finding.device.empty() ? finding.message : finding.device + ": " + finding.message;
  if (warnings.size() < kMaxWarnings) warnings.push_back({finding.reason, head(message, kWarningBytes)});
  return true;
}

std::string withWarnings(std::string message, const ResultStatus& status) {
  for (const auto& warning : status.warnings) {
    if (warning.reason != reasons::kOddInventory) message += "; " + warning.message;
  }
  return message;
}

std::string withDifferences(std::string message, const ResultStatus& status) {
  message.resize(std::min(message.size(), message.find(kDifferencesMark)));
  const char* separator = kDifferencesMark;
  for (const auto& difference : status.differences) {
    if (message.find(difference.message) == std::string::npos)
      message.append(std::exchange(separator, ". ")).append(difference.message);
  }
  return message;
}

}  // namespace burnin
