#pragma once

#include <array>
#include <memory>
#include <set>
#include <vector>

#include "core/api/labels.hpp"
#include "core/api/meta.hpp"
#include "core/api/verdict.hpp"
#include "core/kinds/test_kind.hpp"

namespace burnin {

struct NodeChoice {
  std::optional<LabelSelector> selector;
  std::set<std::string> names;
  std::set<std::string> exclude;
  std::optional<int> max;
  /// Empty where the CPUs are tested.
  std::string resource = "nvidia.com/gpu";
  std::optional<int> expectedDevices;
  bool includeCordoned = false;
  bool includeQuarantined = false;
  Duration waitTimeout = std::chrono::minutes{30};
};

struct NodeCap {
  int amount = 100;
  bool isPercentage = true;

  /// A percentage rounds down, but not to zero.
  int of(int total) const { return isPercentage ? std::max(1, total * amount / 100) : amount; }
};

struct Test {
  std::string name;
  std::shared_ptr<const TestKind> kind;
  Duration timeout{};
  /// The campaign's `pod` and then the test's, as JSON. Only the manifests look inside.
  std::vector<std::string> podSettings;
};

/// One test at one group size. Every node goes through a campaign's steps in order.
struct Step {
  std::shared_ptr<const Test> test;
  int groupSize = 1;
};

struct Drill {
  std::string node;
  std::string fault;
};

enum class LauncherChoice { Auto, MPIJob, Job };

struct CampaignSpec {
  NodeChoice nodes;
  NodeCap maxNodes;
  bool taintFailures = true;
  LauncherChoice launcher = LauncherChoice::Auto;
  bool suspend = false;
  std::optional<Drill> drill;
  std::vector<Step> steps;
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

struct CampaignStatus {
  Phase phase = Phase::Pending;
  int64_t observedGeneration = 0;
  /// Set once every selected node has its result.
  std::optional<Time> started;
  std::optional<Time> completed;
  Summary summary;
  std::vector<NodeVerdict> notPassed;
  std::vector<Condition> conditions;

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
};

}  // namespace burnin
