#include "core/campaign/verdict/warnings.hpp"

#include <algorithm>

#include "core/api/text.hpp"

namespace burnin {
namespace {

constexpr size_t kMaxWarnings = 6;
constexpr size_t kWarningBytes = 200;

}  // namespace

void warn(CampaignNode& member, const std::string& test, int groupSize, const Finding& finding) {
  auto warning = finding;
  warning.severity = Severity::Warn;
  if (rememberWarning(member.edit(), warning))
    member.edit().newEvidence.push_back({test, groupSize, {warning}});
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
  for (const auto& warning : status.warnings) message += "; " + warning.message;
  return message;
}

}  // namespace burnin
