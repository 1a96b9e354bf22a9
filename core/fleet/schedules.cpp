#include "core/fleet/schedules.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/cron.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/fleet/batch_spec.hpp"
#include "core/fleet/standing.hpp"

namespace burnin {
namespace {

using Nodes = std::vector<const Node*>;
/// Nodes that a schedule has put into a new campaign in this decision.
using Drafted = std::unordered_set<const Node*>;

constexpr size_t kMostListed = 8;
// As many as spec.nodes.names takes.
constexpr size_t kLargestBatch = 5000;

int largestFixedGroup(const CampaignSpec& spec) {
  int largest = 1;
  for (const auto& step : spec.steps) {
    if (step.shape == Shape::Fixed || step.shape == Shape::AllPairs)
      largest = std::max(largest, step.groupSize);
  }
  return largest;
}

void setReady(ScheduleStatus& status, bool ready, const Cause& cause, Time now) {
  Condition condition{"Ready", ready ? "True" : "False", cause, now};
  if (!status.conditions.empty() && status.conditions.front().status == condition.status) {
    condition.changed = status.conditions.front().changed;
  }
  status.conditions = {condition};
}

/// One schedule during one decision.
class Turn {
 public:
  Turn(const FleetView& view, const Schedule& schedule, Drafted& drafted, Actions& actions)
      : view_(view),
        schedule_(schedule),
        spec_(*schedule.spec),
        calendar_(view, schedule),
        drafted_(drafted),
        actions_(actions) {
    for (const auto& [name, campaign] : view.observed.campaigns) {
      if (campaign.schedule == schedule.meta.name) campaigns_.push_back(&campaign);
    }
    std::ranges::stable_sort(campaigns_, {}, [](const Campaign* campaign) { return campaign->meta.created; });
  }

  ScheduleStatus take() {
    survey();
    if (!spec_.suspend && !schedule_.meta.deleted) {
      admitNewcomers();
      startChecks();
    }
    pruneHistory();
    if (spec_.suspend) trouble_ = {"Suspended", "spec.suspend is set; its campaigns that have begun go on"};
    status_.conditions = schedule_.status.conditions;
    setReady(status_, !trouble_,
             trouble_.value_or(Cause{"Scheduling", "it starts campaigns when nodes are due"}), view_.now);
    return status_;
  }

 private:
  void survey() {
    for (const auto& [name, node] : view_.observed.nodes) {
      if (isAtGate(spec_, node)) atGate_.push_back(&node);
      if (!isInService(spec_, node, recordOf(view_.observed, node))) continue;
      inService_.push_back(&node);
      if (calendar_.isDue(node)) ++status_.dueNodes;
      if (calendar_.isOverdue(node)) ++status_.overdueNodes;
    }
    status_.nodes = static_cast<int>(inService_.size());
    status_.gatedNodes = static_cast<int>(atGate_.size());
    status_.lastTime = calendar_.lastTime();
    if (spec_.cron) status_.nextTime = spec_.cron->firstAfter(view_.now);
    for (const auto* campaign : campaigns_) {
      if (campaign->status.completed) continue;
      if (status_.active.size() < kMostListed) status_.active.push_back(campaign->meta.name);
      if (campaign->status.phase != Phase::Suspended) continue;
      trouble_ = {"CampaignSuspended",
                  fmt::format("campaign {} is suspended and keeps its nodes' turn; resume or delete it",
                              campaign->meta.name)};
    }
  }

  bool isTaken(const Node& node) const {
    return drafted_.contains(&node) || view_.hasUnrecorded(node) ||
           std::ranges::any_of(view_.partsOf(node), [&](const auto& part) {
             return !part.result->status.verdict || part.campaign->schedule == schedule_.meta.name;
           });
  }

  /// One whose GPUs stay away gets a single campaign, for its verdict.
  bool isReadyAtGate(const Node& node) const {
    if (isTaken(node) || !claimantOf(node).empty()) return false;
    const auto& check = calendar_.checkOf(node);
    if (isTestable(spec_, node)) return reasons::isUnready(check.setback) || !calendar_.isResting(node);
    return !reasons::isUnready(check.setback) && !calendar_.isResting(node) &&
           view_.now >= node.meta.created + spec_.gate->deviceTimeout;
  }

  void admitNewcomers() {
    Nodes batch;
    std::ranges::copy_if(atGate_, std::back_inserter(batch),
                         [&](const Node* node) { return isReadyAtGate(*node); });
    if (batch.empty()) return;
    status_.batchOpened = schedule_.status.batchOpened.value_or(view_.now);
    if (view_.now >= *status_.batchOpened + spec_.gate->batchWindow)
      start(names::kGateTrigger, std::move(batch));
  }

  Nodes idleStalestFirst() const {
    Nodes idle;
    std::ranges::copy_if(inService_, std::back_inserter(idle), [&](const Node* node) {
      return isTestable(spec_, *node) && view_.isIdle(*node, spec_.campaign.nodes.resource) &&
             !drafted_.contains(node) && !view_.hasUnrecorded(*node) && !calendar_.isResting(*node);
    });
    // By the attempt, or nodes that never get a verdict would starve the others.
    std::ranges::stable_sort(idle, {}, [&](const Node* node) { return calendar_.checkOf(*node).attempted; });
    return idle;
  }

  /// The products of the nodes in doubt for which no like node has been checked since.
  std::set<std::string> productsWithoutWitness() const {
    std::map<std::string, Time> doubted;
    for (const auto* node : inService_) {
      if (const auto time = calendar_.doubtedAt(*node))
        doubted[productOf(*node)] = std::max(doubted[productOf(*node)], *time);
    }
    for (size_t i = 0; i < inService_.size() && !doubted.empty(); ++i) {
      const auto found = doubted.find(productOf(*inService_[i]));
      if (found != doubted.end() && calendar_.checkOf(*inService_[i]).tested >= found->second)
        doubted.erase(found);
    }
    std::set<std::string> products;
    for (const auto& [product, time] : doubted) products.insert(product);
    return products;
  }

  void startChecks() {
    const auto isChecking = [](const Campaign* campaign) {
      return !campaign->status.completed && campaign->trigger != names::kGateTrigger;
    };
    if (std::ranges::any_of(campaigns_, isChecking)) return;
    auto unwitnessed = productsWithoutWitness();
    if (status_.dueNodes == 0 && !spec_.onDeviceChange && unwitnessed.empty()) return;
    const auto cap = static_cast<size_t>(spec_.maxNodes.of(status_.nodes));
    const auto fewest = static_cast<size_t>(largestFixedGroup(spec_.campaign));
    if (status_.dueNodes > 0 && fewest > cap) {
      trouble_ = {
          reasons::kGroupTooLarge,
          fmt::format("the template needs {} nodes at once, but spec.maxNodes allows {}", fewest, cap)};
      return;
    }
    auto idle = idleStalestFirst();
    const auto takeFirst = [&](const auto& isWanted) {
      return std::min(cap, idle.size() - std::ranges::stable_partition(idle, isWanted).size());
    };
    std::unordered_set<const Node*> witnesses;
    for (size_t i = 0; i < idle.size() && !unwitnessed.empty(); ++i) {
      if (calendar_.checkOf(*idle[i]).setback.empty() && !standsFailed(*idle[i]) &&
          unwitnessed.erase(productOf(*idle[i])) > 0)
        witnesses.insert(idle[i]);
    }
    if (const auto due =
            takeFirst([&](const Node* node) { return calendar_.isDue(*node) || witnesses.contains(node); });
        due > 0 && idle.size() >= fewest) {
      // Nodes that are not due make up a group.
      idle.resize(std::max(due, fewest));
      start(names::kCheckTrigger, std::move(idle));
    } else if (const auto unknown =
                   takeFirst([&](const Node* node) { return calendar_.needsInventory(*node); });
               unknown > 0) {
      idle.resize(unknown);
      start(names::kInventoryTrigger, std::move(idle));
    }
  }

  void start(const char* trigger, Nodes nodes) {
    if (view_.isAnyStarting()) return;
    nodes.resize(std::min(nodes.size(), kLargestBatch));
    std::set<std::string> names;
    auto identity = schedule_.meta.uid;
    for (const auto* campaign : campaigns_) identity += campaign->meta.uid;
    for (const auto* node : nodes) {
      drafted_.insert(node);
      identity += *names.insert(node->meta.name).first;
    }
    const auto name = campaignName(schedule_.meta.name, trigger, identity + trigger);
    if (const auto* refusal = findByName(view_.observed.refusals, campaignTarget(name)))
      trouble_ = {"CampaignRefused", *refusal};
    actions_.push_back({CreateCampaign{name, batchSpec(spec_, trigger, names), schedule_.meta, trigger}});
  }

  void pruneHistory() {
    int kept = 0;
    for (auto newest = campaigns_.rbegin(); newest != campaigns_.rend(); ++newest) {
      const auto& campaign = **newest;
      if (!campaign.status.completed || campaign.meta.deleted || ++kept <= spec_.historyLimit) continue;
      actions_.push_back({DeleteObject{DeleteObject::Kind::Campaign, campaign.meta}});
    }
  }

  const FleetView& view_;
  const Schedule& schedule_;
  const ScheduleSpec& spec_;
  Calendar calendar_;
  Drafted& drafted_;
  Actions& actions_;
  /// Oldest first.
  std::vector<const Campaign*> campaigns_;
  Nodes atGate_;
  Nodes inService_;
  ScheduleStatus status_;
  std::optional<Cause> trouble_;
};

}  // namespace

void runSchedules(const FleetView& view, Actions& actions) {
  Drafted drafted;
  for (const auto& [name, schedule] : view.observed.schedules) {
    ScheduleStatus status{.conditions = schedule.status.conditions};
    if (schedule.spec) {
      status = Turn{view, schedule, drafted, actions}.take();
    } else {
      setReady(status, false, schedule.specError, view.now);
    }
    status.observedGeneration = schedule.generation;
    if (status != schedule.status) actions.push_back({SetScheduleStatus{schedule.meta, std::move(status)}});
  }
}

}  // namespace burnin
