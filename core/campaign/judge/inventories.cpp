#include "core/campaign/judge/inventories.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/judge/peers.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/common_cause.hpp"
#include "core/campaign/rules/norm.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

constexpr size_t kMostDifferences = 8;

/// The inventories of one model's nodes. Most are the same object, which is compared once.
class LikeMachines {
 public:
  struct Comparison {
    std::vector<Difference> differences;
    /// Whether the peers have its board, so that they are meant to have the same parts.
    bool isOfOneType = true;
  };

  void add(const Inventory& inventory) {
    const auto [entry, isNew] = places_.try_emplace(&inventory, counts_.size());
    if (isNew) counts_.emplace_back(&inventory, 0);
    ++counts_[entry->second].second;
    ++reported;
  }

  const Comparison& compare(const Inventory& inventory) {
    const auto [entry, isNew] = comparisons_.try_emplace(&inventory);
    if (!isNew) return entry->second;
    const auto& ofType = normOf(nodeValueIn(inventory, "board"));
    const bool isAlone = ofType.size() == 1;
    return entry->second = {(isAlone ? normOf(std::nullopt) : ofType).differencesOf(inventory), !isAlone};
  }

  CampaignNodes members;
  size_t reported = 0;
  size_t coming = 0;
  /// Those that have reported, and will again.
  size_t returning = 0;

 private:
  const Norm& normOf(std::optional<std::string_view> board) {
    const auto [entry, isNew] = norms_.try_emplace(board);
    for (size_t i = 0; isNew && i < counts_.size(); ++i) {
      const auto [inventory, count] = counts_[i];
      if (!board || nodeValueIn(*inventory, "board") == board) entry->second.add(*inventory, count);
    }
    return entry->second;
  }

  /// In the order of the nodes, so that no address decides a word.
  std::vector<std::pair<const Inventory*, size_t>> counts_;
  std::map<const Inventory*, size_t> places_;
  std::map<std::optional<std::string_view>, Norm> norms_;
  std::map<const Inventory*, Comparison> comparisons_;
};

struct InventoryRuling {
  std::vector<Oddity> differences;
  std::optional<Cause> shortfall;
  bool fails = false;
};

class InventoryJudge {
 public:
  InventoryJudge(const Context& context, CampaignNode& member, LikeMachines& like)
      : context_(context), member_(member), like_(like), inventory_(*member.status().inventory) {}

  InventoryRuling rule() && {
    const auto& status = member_.status();
    checkExpectations(isThrough(context_, status) && !awaitsLog(status));
    if (status.inventory.empty()) return std::move(ruling_);
    const auto* past = pastOf();
    const auto losses =
        past != nullptr && past != &inventory_ ? lossesSince(*past, inventory_) : std::vector<Difference>{};
    const auto& [differences, isOfOneType] = like_.compare(inventory_);
    // Where no label names the GPUs, other CPUs may well mean another type of machine.
    const bool mayFail =
        isOfOneType && (!member_.result->spec.product.empty() ||
                        std::ranges::count(differences, "node.cores", &Difference::attribute) == 0);
    for (const auto& difference : differences) {
      // What a node has passed with before was no defect of its own, as when its peers have been upgraded.
      const bool isNew =
          past == nullptr || std::ranges::count(losses, difference.attribute, &Difference::attribute) > 0;
      if (!stated_.contains(difference.attribute)) takeFromPeers(difference, mayFail && isNew);
    }
    for (const auto& loss : losses) {
      if (stated_.contains(loss.attribute) ||
          std::ranges::count(ruling_.differences, loss.attribute, &Oddity::attribute) > 0)
        continue;
      fallShort(reasons::kLessHardware, note(loss, "at its last pass it had"));
    }
    if (past == nullptr && like_.reported == 1 && stated_.empty() && isRetestedForHardware())
      fallShort(reasons::kLessHardware,
                "it had less hardware than its peers, and none is left to compare it with");
    ruling_.differences.resize(std::min(ruling_.differences.size(), kMostDifferences));
    return std::move(ruling_);
  }

  static bool awaitsLog(const ResultStatus& status) {
    return std::ranges::any_of(status.runs, [](const StepTally& tally) { return !tally.pendingLog.empty(); });
  }

 private:
  void checkExpectations(bool isWhole) {
    for (const auto& expected : context_.spec.nodes.expect) {
      if (const auto breach = breachOf(expected, inventory_, isWhole)) {
        fallShort(reasons::kNotAsExpected, note(*breach, "spec.nodes.expect has"));
      } else {
        if (expected.count) stated_.insert(expected.kind + ".count");
        for (const auto& [name, value] : expected.values) stated_.insert(expected.kind + "." + name);
      }
    }
  }

  /// Null if it has none, or only that of this campaign's own pass.
  const Inventory* pastOf() const {
    const auto* record = recordOf(context_.observed, *member_.node);
    if (record == nullptr || !record->inventory || record->inventory->resultUid == member_.result->meta.uid)
      return nullptr;
    return &*record->inventory->parts;
  }

  bool isRetestedForHardware() const {
    const auto* record = recordOf(context_.observed, *member_.node);
    return isRetestOfFailure(context_.spec, *member_.node, record) &&
           record->quarantine->cause.reason == reasons::kMissingHardware;
  }

  std::string note(const Difference& difference, const std::string& whoHas) {
    auto sentence = fmt::format("{} has {}; {} {}", member_.name(), difference.own, whoHas, difference.usual);
    ruling_.differences.push_back({difference.attribute, sentence});
    return sentence;
  }

  void fallShort(const char* reason, const std::string& sentence) {
    if (ruling_.shortfall) return;
    const bool isLess = reason == std::string_view{reasons::kLessHardware};
    ruling_.shortfall = {reason,
                         sentence + (isLess ? ". If that is meant, state it in spec.nodes.expect" : "")};
  }

  void takeFromPeers(const Difference& difference, bool mayFail) {
    const auto sentence = note(
        difference, difference.others == 1 ? "1 peer has" : fmt::format("{} peers have", difference.others));
    if (difference.kind == Difference::Kind::Other) return;
    // Those that have yet to report may all be like it.
    const bool lostItUnderTest = std::ranges::any_of(member_.status().runs, [](const StepTally& tally) {
      return tally.cause.reason == reasons::kLessHardware;
    });
    const auto open = lostItUnderTest ? std::min(like_.returning, difference.others) : 0;
    const auto alike = static_cast<int>(difference.known - difference.others + like_.coming + open);
    const auto others = static_cast<int>(difference.others - open);
    const bool isRare = areMostAlike(others, alike + others) && alike < fewestWithoutLabel(alike + others);
    if (ruling_.fails || !mayFail || !isRare || difference.kind != Difference::Kind::Less)
      return fallShort(reasons::kLessHardware, sentence);
    ruling_.shortfall = {reasons::kMissingHardware, sentence};
    ruling_.fails = true;
  }

  const Context& context_;
  CampaignNode& member_;
  LikeMachines& like_;
  const Inventory& inventory_;
  /// The attributes for which the campaign's word counts.
  std::set<std::string> stated_;
  InventoryRuling ruling_;
};

/// The last tally of a test that reports an inventory.
const StepTally* inventoryTallyOf(const Context& context, const ResultStatus& status) {
  const auto tally = std::find_if(status.runs.rbegin(), status.runs.rend(), [&](const StepTally& each) {
    return kindOfTest(context.spec, each.test) == "health";
  });
  return tally == status.runs.rend() ? nullptr : &*tally;
}

/// The counts in its sentences would rewrite a result at each report, so they are final only once all are in.
bool isStored(const ResultStatus& status, const InventoryRuling& ruling, bool isFinal) {
  if (status.shortfall.value_or({}).reason != ruling.shortfall.value_or(Cause{}).reason) return false;
  return isFinal ? status.differences == ruling.differences
                 : std::ranges::equal(status.differences, ruling.differences, {}, &Oddity::attribute,
                                      &Oddity::attribute);
}

void takeRuling(const Context& context, CampaignNode& member, InventoryRuling ruling, bool isFinal) {
  const auto& status = member.status();
  // What has failed a node stays as it was said.
  if (status.shortfall && status.shortfall->reason == reasons::kMissingHardware)
    ruling.shortfall = *status.shortfall;
  if (isStored(status, ruling, isFinal)) return;
  const bool wasShort = status.shortfall.has_value();
  const bool changesVerdict = status.verdict == Verdict::Passed
                                  ? ruling.shortfall.has_value()
                                  : wasShort && status.cause.reason == status.shortfall->reason &&
                                        ruling.shortfall.value_or(Cause{}).reason != status.cause.reason;
  auto& edited = member.edit();
  edited.differences = std::move(ruling.differences);
  edited.shortfall = ruling.shortfall;
  std::erase_if(edited.warnings, [](const Cause& each) { return each.reason == reasons::kOddInventory; });
  if (!edited.differences.empty() && !ruling.shortfall)
    rememberWarning(edited,
                    {.reason = reasons::kOddInventory, .message = edited.differences.front().message});
  const auto* tally = inventoryTallyOf(context, member.status());
  if (ruling.fails && tally != nullptr && member.status().verdict != Verdict::Failed) {
    return failStep(context, member, editTally(member, tally->test, 1),
                    {.reason = ruling.shortfall->reason, .message = ruling.shortfall->message});
  }
  if (changesVerdict) reopen(member);
  if (member.status().verdict == Verdict::Inconclusive && ruling.shortfall &&
      member.status().cause.reason == ruling.shortfall->reason)
    return concludeFromRuns(member);
  restateVerdict(member);
}

using MachinesByKey = std::map<std::string, LikeMachines>;

/// A retest may come while its peers are still in their first campaign, and have nothing on record.
void addOtherCampaigns(const Context& context, MachinesByKey& byKey) {
  std::set<std::string_view> seen{context.spec.retest->node};
  for (const auto& [name, result] : context.observed.results) {
    const auto* node = findByName(context.observed.nodes, result.spec.node);
    if (node == nullptr || result.status.inventory.empty() || result.status.shortfall) continue;
    const auto* record = recordOf(context.observed, *node);
    if ((record != nullptr && record->inventory) || !seen.insert(result.spec.node).second) continue;
    if (const auto like = byKey.find(inventoryKeyOf({result, node, Claim::Free})); like != byKey.end())
      like->second.add(*result.status.inventory);
  }
}

void addRecords(const Context& context, const CampaignNodes& members, MachinesByKey& byKey) {
  // Both are in the order of their names. A member speaks for itself.
  auto member = members.begin();
  for (const auto& [name, record] : context.observed.records) {
    if (!record.inventory || record.goneSince) continue;
    if (!context.spec.retest && !isRecent(context, record.lastTest.value_or(Time{}))) continue;
    while (member != members.end() && (*member)->name() < name) ++member;
    if (member != members.end() && (*member)->name() == name && !context.spec.isPartner(name)) continue;
    if (const auto like = byKey.find(record.inventory->model); like != byKey.end())
      like->second.add(*record.inventory->parts);
  }
}

/// The first and the last step of a `health` test; negative without one.
std::pair<int, int> healthStepsOf(const Context& context) {
  std::pair steps{-1, -1};
  for (int step = 0; step < context.stepCount(); ++step) {
    if (context.test(step).kind->name() == "health") steps = {steps.first < 0 ? step : steps.first, step};
  }
  return steps;
}

/// Returns those whose ruling must wait for more reports.
CampaignNodes ruleOn(const Context& context, MachinesByKey& byKey) {
  const bool hasNote = !context.spec.nodes.expect.empty();
  CampaignNodes waiting;
  for (auto& [key, like] : byKey) {
    for (auto* member : like.members) {
      if (whyWithdrawn(context, *member)) continue;
      if (!areEnoughReports(like.reported, like.coming) ||
          (hasNote && InventoryJudge::awaitsLog(member->status()))) {
        waiting.push_back(member);
        continue;
      }
      takeRuling(context, *member, InventoryJudge{context, *member, like}.rule(), like.coming == 0);
    }
  }
  return waiting;
}

}  // namespace

CampaignNodes compareInventories(const Context& context, const CampaignNodes& members) {
  const auto& spec = context.spec;
  const bool hasNote = !spec.nodes.expect.empty();
  const auto hasInventory = [](const CampaignNode* member) { return !member->status().inventory.empty(); };
  if (!hasNote && std::ranges::none_of(members, hasInventory)) return {};
  const auto [first, last] = healthStepsOf(context);

  MachinesByKey byKey;
  std::map<int, LikeMachines*> byModel;
  // Judging a member replaces its status, and the norms point into the inventories.
  std::vector<Interned<Inventory>> kept;
  for (auto* member : members) {
    if (member->node == nullptr || spec.isPartner(member->name())) continue;
    const auto& status = member->status();
    auto& known = byModel[member->model];
    if (known == nullptr) known = &byKey[inventoryKeyOf(*member)];
    auto& like = *known;
    if (hasInventory(member)) like.add(*kept.emplace_back(status.inventory));
    if (hasInventory(member) || (hasNote && isThrough(context, status))) like.members.push_back(member);
    if (hasStopped(status)) continue;
    if (!hasInventory(member) && positionOf(context, status) <= Position{0, first}) ++like.coming;
    if (hasInventory(member) && status.nextStep <= last) ++like.returning;
  }
  addRecords(context, members, byKey);
  if (spec.retest) addOtherCampaigns(context, byKey);

  return ruleOn(context, byKey);
}

}  // namespace burnin
