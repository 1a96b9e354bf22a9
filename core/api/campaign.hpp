#pragma once

#include <array>
#include <memory>
#include <set>
#include <vector>

#include "core/api/defaults.hpp"
#include "core/api/inventory.hpp"
#include "core/api/labels.hpp"
#include "core/api/meta.hpp"
#include "core/api/pod_asks.hpp"
#include "core/api/test_kind.hpp"
#include "core/api/verdict.hpp"

namespace burnin {

class Secrets;

struct NodeChoice {
  std::optional<LabelSelector> selector;
  std::set<std::string> names;
  std::set<std::string> exclude;
  std::optional<int> max;
  /// Empty where the CPUs are tested.
  std::string resource = defaults::kNodesResource;
  std::optional<int> expectedDevices;
  bool includeCordoned = false;
  bool includeQuarantined = false;
  Duration waitTimeout = defaults::kNodesWaitTimeout;
  bool holdUntilPassed = defaults::kNodesHoldUntilPassed;
  /// Reboots and drops to NotReady under load that fail no node.
  int allowedOutages = defaults::kNodesAllowedOutages;
  /// The key of a taint that a pass lifts. It is never added.
  std::string gateTaint;
  std::vector<Expectation> expect;
  /// The lists that its tests' pods are given. Each has to tolerate a node's taints.
  std::vector<std::vector<Toleration>> tolerations{1};
};

struct NodeCap {
  int amount = 100;
  bool isPercentage = true;

  /// A percentage rounds down, but not to zero.
  int of(int total) const { return isPercentage ? std::max(1, total * amount / 100) : amount; }
};

/// The most nodes that may be reserved among those that share a label's value.
struct DomainCap {
  std::string key;
  int maxNodes = 1;
};

enum class Placement { Anywhere, Within, Across };

/// What a group's nodes talk over, where they may share an NVLink domain.
enum class Medium { Best, NVLink, Network };

struct Test {
  std::string name;
  std::shared_ptr<const TestKind> kind;
  Duration timeout{};
  bool hasOwnTimeout = false;
  /// The campaign's `pod` and then the test's, as JSON. Only the manifests look inside.
  std::vector<std::string> podSettings;
  PodAsks asks;
  /// Whether it needs the RDMA adapters on a single node too.
  bool testsAdapters = false;
  Medium medium = Medium::Best;
  int iterations = 1;
  Placement placement = Placement::Anywhere;
  std::string topologyKey;
  /// Where a ladder ends, if not at the whole fleet.
  std::optional<int> maxSize;
  /// Whether it ends at the largest group that the caps admit.
  bool stopsAtCaps = false;
  /// As the campaign gives them. They join the kind's own, unless there are none.
  std::optional<std::vector<Limit>> limits;
  /// A digest of all that could make it fail healthy nodes. Campaigns that run the same test share it.
  std::string identity;
  /// A digest of all that decides its speed. Runs under the same settings can be compared across campaigns.
  std::string settings;

  std::vector<Limit> limitsOn(const Hardware& hardware, int groupSize) const;

  /// A larger group solves a larger problem.
  Duration timeoutFor(int groupSize) const {
    const auto longer = kind->usualDuration(groupSize) - kind->usualDuration(1);
    return hasOwnTimeout ? timeout : std::max(timeout, 3 * longer);
  }
};

/// A ladder has every rung that a fleet could need, and a node skips those that its fleet does not.
enum class Shape { Fixed, Rung, Halves, Whole, AllPairs };

/// One test at one group size. Every node goes through a campaign's steps in order.
struct Step {
  std::shared_ptr<const Test> test;
  /// Of Halves and Whole, the least that it can be.
  int groupSize = 1;
  Shape shape = Shape::Fixed;
};

/// How often a node goes through all the steps.
struct Repeat {
  int count = 1;
  /// If set, until it has been under load for this long.
  std::optional<Duration> duration;
};

struct Drill {
  std::string node;
  std::string fault;
};

/// The quarantine that a pass lifts.
struct Retest {
  std::string node;
  std::string resultUid;
};

enum class LauncherChoice { Auto, MPIJob, Job };

struct CampaignSpec {
  NodeChoice nodes;
  NodeCap maxNodes;
  std::vector<DomainCap> domainCaps;
  Duration startInterval{};
  Repeat repeat;
  std::optional<Duration> deadline;
  /// Of a run that proved nothing.
  int retries = defaults::kRetries;
  /// The labels of racks, switches and the like: those given as such, and all that caps and groups name.
  std::set<std::string> failureDomains;
  bool taintFailures = true;
  bool continueIfSuspect = false;
  LauncherChoice launcher = LauncherChoice::Auto;
  bool suspend = false;
  /// Whether it is to end now, with what it has.
  bool stop = false;
  std::optional<Drill> drill;
  std::vector<Step> steps;
  /// Whether it takes only idle nodes, and gives them up to any other work.
  bool yields = false;
  std::optional<Retest> retest;
  std::optional<Duration> timeToLive;
  /// The JSON of all that decides what runs on a node, with the profile written out.
  std::string work;
  /// The JSON that a profile stands for; empty without one.
  std::string expandedProfile;
  /// The tests' own limits in words; empty if every test has its kind's.
  std::string limits;
  /// The `health` test that looks at a node whose device plugin withholds devices.
  Step inspection;
  /// A digest of what can fail a node outside any test, as Test::identity is for a test.
  std::string identity;
  /// Values in the spec that look secret. Null for none.
  std::shared_ptr<const Secrets> secrets;

  /// A partner joins only the groups of a retest.
  bool isPartner(std::string_view node) const { return retest && retest->node != node; }

  /// The inspection has the number after the last step's.
  const Step& step(int number) const {
    return number == std::ssize(steps) && inspection.test ? inspection
                                                          : steps.at(static_cast<size_t>(number));
  }
};

enum class Phase { Pending, Running, Suspended, Passed, Failed, Inconclusive };

inline constexpr std::array<std::string_view, 6> kPhaseNames{"Pending", "Running", "Suspended",
                                                             "Passed",  "Failed",  "Inconclusive"};

constexpr std::string_view nameOf(Phase phase) { return kPhaseNames.at(static_cast<size_t>(phase)); }

struct Summary {
  int total = 0;
  std::array<int, kVerdicts.size()> byVerdict{};

  int& operator[](Verdict verdict) { return byVerdict.at(static_cast<size_t>(verdict)); }
  int operator[](Verdict verdict) const { return byVerdict.at(static_cast<size_t>(verdict)); }
  bool operator==(const Summary&) const = default;
};

struct NodeVerdict {
  std::string node;
  Verdict verdict = Verdict::Untested;
  Cause cause;

  bool operator==(const NodeVerdict&) const = default;
};

/// A fault that belongs to no one node.
struct SharedFinding {
  Cause cause;
  std::string test;
  /// Such as rack=r7, if it is a domain's.
  std::string domain;
  /// The first few of them.
  std::vector<std::string> nodes;
  int nodeCount = 0;

  bool operator==(const SharedFinding&) const = default;
};

/// The nodes' warnings of one reason, with the first one's message.
struct WarningCount {
  Cause cause;
  int nodeCount = 0;

  bool operator==(const WarningCount&) const = default;
};

/// An edit of the tests' limits after the start.
struct LimitChange {
  Time time;
  int64_t generation = 0;
  std::string before;
  std::string after;
  /// When the campaign had ended, if it had. Then nothing more runs.
  std::optional<Time> finished;
  /// Whether its results have yet to be judged again.
  bool pending = true;

  bool operator==(const LimitChange&) const = default;
};

struct CampaignStatus {
  Phase phase = Phase::Pending;
  int64_t observedGeneration = 0;
  /// Set once every selected node has its result.
  std::optional<Time> started;
  std::optional<Time> completed;
  Summary summary;
  std::vector<NodeVerdict> notPassed;
  std::vector<SharedFinding> findings;
  std::vector<WarningCount> warnings;
  std::vector<Condition> conditions;
  /// Stored at the start, so that an upgrade does not change a running campaign.
  std::string expandedProfile;
  /// The well-known labels that stand in where the spec names no failure domain.
  std::set<std::string> failureDomains;
  /// Those that the results are judged by, as CampaignSpec::limits, and the last few changes to them.
  std::optional<std::string> limits;
  std::vector<LimitChange> limitChanges;

  /// The change for which a finished campaign was last opened again; null if it never was.
  const LimitChange* revision() const {
    return !limitChanges.empty() && limitChanges.back().finished ? &limitChanges.back() : nullptr;
  }

  bool operator==(const CampaignStatus&) const = default;
};

struct Campaign {
  Meta meta;
  int64_t generation = 0;
  std::vector<std::string> finalizers;
  /// Null if the spec cannot be read; `specError` then says why.
  std::shared_ptr<const CampaignSpec> spec;
  std::string specError;
  CampaignStatus status;
  /// From its labels.
  std::string schedule;
  std::string trigger;
};

}  // namespace burnin
