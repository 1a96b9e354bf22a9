#pragma once

#include "cli/cluster/stored.hpp"
#include "cli/output/words.hpp"

/// One sign-off from several campaigns. It points into its Sources, and is the same for every format.
namespace burnin::cli {

struct Sources {
  /// The oldest first, with their results.
  std::vector<StoredCampaign> campaigns;
  /// Those that were asked for. The others are retests, and bring no node and no test of their own.
  std::set<std::string> named;
  ByName<StoredNode> nodes;
  ByName<StandingRecord> records;
  /// Empty to choose one.
  std::string rackLabel;
  std::vector<std::string> notes;
  Time now;
  /// Of a schedule; empty where the campaigns' names say it.
  std::string title;
  /// A note then says what may be missing.
  bool isIncomplete = false;
};

/// One node in one campaign.
struct Attempt {
  const StoredCampaign* campaign = nullptr;
  const StoredResult* result = nullptr;
  /// What has its name today; null if nothing has.
  const StoredNode* live = nullptr;
  /// False if another machine had the node's name then.
  bool ofThisMachine = true;
  /// Of a failure: the later campaign that disproved it.
  std::string clearedBy;

  const std::string& name() const { return campaign->meta.name; }
  bool ended(Verdict verdict) const { return result->status.verdict == verdict; }
  /// For one that is still running, what it would be if it were stopped now.
  Verdict verdict() const;
  Cause cause() const;
};

/// One GPU, wherever it has been.
struct Gpu {
  DeviceReport identity;
  /// Where it was last seen, and whether it is still there.
  std::string node;
  bool present = false;
  Duration underLoad{};
  /// The reason for which a finding blamed it, and the node that it was in.
  std::string failure;
  std::string failedIn;

  bool isNowIn(const std::string& name) const { return present && node == name; }
  const std::string& label() const { return identity.serial.empty() ? identity.uuid : identity.serial; }
};

struct NodeSignOff {
  std::string name;
  std::string rack;
  std::string model;
  Verdict verdict = Verdict::Untested;
  Cause cause;
  bool drill = false;
  Duration underLoad{};
  /// The oldest first.
  std::vector<Attempt> attempts;
  /// All that it has had, by name.
  std::vector<const Gpu*> gpus;
  std::vector<Release> releases;
  std::vector<std::string> notes;
  /// What it has failed since, in campaigns that are no part of the sign-off.
  std::vector<StandingRecord::Entry> laterFailures;
  /// The reason for which it is quarantined today; empty if it is not.
  std::string quarantinedFor;

  bool wasRepaired() const;
};

struct CampaignFinding {
  const StoredCampaign* campaign = nullptr;
  const SharedFinding* finding = nullptr;
  std::string clearedBy;
};

/// Move it, and do not copy it: its nodes point to its GPUs.
struct Report {
  const Sources* sources = nullptr;
  Verdict verdict = Verdict::Inconclusive;
  std::string message;
  Summary summary;
  std::string rackLabel;
  /// By rack, and then by name.
  std::vector<NodeSignOff> nodes;
  std::map<std::string, Gpu> gpus;
  std::vector<CampaignFinding> findings;
  std::vector<std::string> notes;

  /// The names of the campaigns that were asked for.
  std::string title() const;
};

}  // namespace burnin::cli
