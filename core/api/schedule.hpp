#pragma once

#include "core/api/campaign.hpp"

namespace burnin {

class Cron;

struct Gate {
  std::string taintKey = defaults::kScheduleGateTaintKey;
  Duration batchWindow = defaults::kScheduleGateBatchWindow;
  /// From when the node joined.
  Duration deviceTimeout = defaults::kScheduleGateDeviceTimeout;
};

struct ScheduleSpec {
  /// The template, as JSON and as read.
  std::string campaignJson;
  CampaignSpec campaign;
  std::optional<Gate> gate;
  std::shared_ptr<const Cron> cron;
  /// For how long after each of the cron's times checks may start.
  std::optional<Duration> startWindow;
  std::optional<Duration> every;
  bool onDriverChange = false;
  bool onReboot = false;
  bool onDeviceChange = false;
  NodeCap maxNodes{.amount = defaults::kScheduleMaxNodesPercent};
  Duration retryAfter = defaults::kScheduleRetryAfter;
  int historyLimit = defaults::kScheduleHistoryLimit;
  bool suspend = false;

  bool hasTriggers() const { return onDriverChange || onReboot || onDeviceChange; }
};

struct ScheduleStatus {
  int64_t observedGeneration = 0;
  std::optional<Time> lastTime;
  std::optional<Time> nextTime;
  /// When the first of the nodes at the gate became ready.
  std::optional<Time> batchOpened;
  int nodes = 0;
  int gatedNodes = 0;
  int dueNodes = 0;
  int overdueNodes = 0;
  /// The first few of its unfinished campaigns.
  std::vector<std::string> active;
  std::vector<Condition> conditions;

  bool operator==(const ScheduleStatus&) const = default;
};

struct Schedule {
  Meta meta;
  int64_t generation = 0;
  /// Null if the spec cannot be read; `specError` then says why.
  std::shared_ptr<const ScheduleSpec> spec;
  Cause specError;
  ScheduleStatus status;
};

}  // namespace burnin
