#pragma once

#include <set>
#include <string>
#include <string_view>

/// What the readers of tools' logs share.
namespace burnin {

enum class LogStatus {
  /// The tool reached its end, and every check passed.
  Passed,
  /// The tool printed a failure, whatever happened afterwards.
  Failed,
  /// Anything else: it died, was cut off, or skipped its work.
  Incomplete,
};

constexpr std::string_view nameOf(LogStatus status) {
  if (status == LogStatus::Passed) return "passed";
  return status == LogStatus::Failed ? "failed" : "incomplete";
}

/// The most of a log's line that a report quotes.
inline constexpr size_t kQuotedBytes = 300;

inline constexpr size_t kMaxHosts = 4096;
using HostNames = std::set<std::string, std::less<>>;

/// Passes over what is no host name.
inline void addHost(HostNames& hosts, std::string_view name) {
  constexpr std::string_view kLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  if (name.empty() || name.size() > 253 || name.find_first_not_of(kLetters) != std::string_view::npos) return;
  if (hosts.size() < kMaxHosts && !hosts.contains(name)) hosts.emplace(name);
}

}  // namespace burnin
