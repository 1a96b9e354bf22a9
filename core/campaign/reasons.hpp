#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>

/// What follows from a run's reason.
namespace burnin::reasons {

inline constexpr const char* kSlow = "Slow";
inline constexpr const char* kOutOfLimits = "OutOfLimits";
inline constexpr const char* kDataCorruption = "DataCorruption";
inline constexpr const char* kDidNotFinish = "DidNotFinish";
inline constexpr const char* kGroupFailed = "GroupFailed";
inline constexpr const char* kPartnerFailed = "PartnerFailed";
inline constexpr const char* kNodeWentDown = "NodeWentDown";
inline constexpr const char* kNodeDown = "NodeDown";
inline constexpr const char* kNodeUnstable = "NodeUnstable";
inline constexpr const char* kAwaitingPeers = "AwaitingPeers";
inline constexpr const char* kPairFault = "PairFault";
inline constexpr const char* kDomainFault = "DomainFault";
inline constexpr const char* kPreempted = "Preempted";
inline constexpr const char* kNodeReserved = "NodeReserved";
inline constexpr const char* kUndecidable = "Undecidable";

inline bool isAnyOf(std::string_view reason, std::initializer_list<std::string_view> known) {
  return std::ranges::find(known, reason) != known.end();
}

/// The test ran, and crashed or hung. That can be the node's fault.
inline bool isUnfinished(std::string_view reason) {
  return isAnyOf(reason, {"ToolFailed", "TimedOut", "DeviceHung", "BackendError"});
}

/// The harness's fault, and likely to pass.
inline bool isTransient(std::string_view reason) {
  return isAnyOf(reason, {"Evicted", "PodFailed", "PodLost", "JobFailed", "Interrupted", "NodeUnreachable",
                          "NoResult", "WorkerError"});
}

/// Some node answers for it in another way, so running again uses up no retry.
inline bool isExcused(std::string_view reason) { return isAnyOf(reason, {kPartnerFailed, kNodeWentDown}); }

/// A node cannot tell its own power and cooling from its rack's.
inline bool mayBeEnvironmental(std::string_view reason) {
  return isAnyOf(reason, {kSlow, kOutOfLimits, "PowerBrake", "HardwareSlowdown", "ThermalSlowdown"});
}

}  // namespace burnin::reasons
