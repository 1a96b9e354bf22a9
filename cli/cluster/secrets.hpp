#pragma once

#include <algorithm>

#include "cli/cluster/stored.hpp"

namespace burnin::cli {

/// A shorter value, such as 1 or INFO, is a setting, and hiding it would garble the evidence.
inline constexpr size_t kShortestSecret = 6;

inline void hide(std::string& text, std::string_view secret) {
  constexpr std::string_view kMark = "[hidden]";
  for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + kMark.size())) {
    text.replace(at, secret.size(), kMark);
  }
  // A log is cut at its start and a message at its end, perhaps within the secret.
  for (auto size = std::min(secret.size(), text.size()); size >= kShortestSecret; --size) {
    if (text.starts_with(secret.substr(secret.size() - size))) text.replace(0, size, kMark);
    if (text.ends_with(secret.substr(0, size))) text.replace(text.size() - size, size, kMark);
  }
}

inline void hide(StoredResult& result, std::string_view secret) {
  auto& status = result.status;
  hide(status.cause.message, secret);
  hide(result.log, secret);
  if (status.waiting) hide(status.waiting->cause.message, secret);
  for (auto& warning : status.warnings) hide(warning.message, secret);
  for (auto& run : status.runs) {
    hide(run.cause.message, secret);
    for (auto& [name, value] : run.parameters) hide(value, secret);
  }
  for (auto& stored : result.findings) {
    hide(stored.finding.message, secret);
    for (auto& [name, value] : stored.finding.details) hide(value, secret);
  }
}

/// Takes the campaign's secrets out of all the text that its tools may have echoed them in.
inline void hideSecrets(StoredCampaign& campaign) {
  std::erase_if(campaign.secrets, [](const std::string& secret) { return secret.size() < kShortestSecret; });
  // One may be a part of another.
  std::ranges::sort(campaign.secrets, std::greater{}, &std::string::size);
  for (const auto& secret : campaign.secrets) {
    for (auto& finding : campaign.status.findings) hide(finding.cause.message, secret);
    for (auto& warning : campaign.status.warnings) hide(warning.cause.message, secret);
    for (auto& condition : campaign.status.conditions) hide(condition.cause.message, secret);
    for (auto& result : campaign.results) hide(result, secret);
  }
}

}  // namespace burnin::cli
