#include "core/campaign/isolate/culprit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "core/api/reasons.hpp"
#include "core/campaign/isolate/proofs.hpp"
#include "core/campaign/isolate/sides.hpp"
#include "core/campaign/isolate/standing.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/chance.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

constexpr size_t kFailuresAmongPasses = 4;
constexpr size_t kFailuresAfterPasses = 3;

using Names = std::vector<std::string>;
using Trials = std::vector<Trial>;

Names partnersIn(const Trials& trials) {
  Names names;
  for (const auto& trial : trials) names.push_back(trial.partner);
  return names;
}

std::set<std::string> distinct(const Names& names) { return {names.begin(), names.end()}; }

/// Two bad links of one node seldom fail in the same way.
bool showOneFault(const Trials& failures) {
  const auto isRepeated = [&](const Trial& one) {
    return std::ranges::any_of(failures, [&](const Trial& other) {
      return other.partner != one.partner && other.symptom == one.symptom;
    });
  };
  return std::ranges::any_of(failures, isRepeated) || distinct(partnersIn(failures)).size() >= 3;
}

class CulpritCheck {
 public:
  CulpritCheck(const Context& context, const CampaignNode& suspect)
      : context_(context), suspect_(suspect), inquiry_(*suspect.status().inquiry) {}

  /// The partner in each trial that shows it; none if they do not.
  Names witnesses() const {
    auto names = fewestWitnesses();
    // Two bad links to its neighbours look like a fault of its own.
    return names.size() < kFailuresAfterPasses && (mayBeFlukes() || mayBeCutOff(context_, suspect_)) ? Names{}
                                                                                                     : names;
  }

 private:
  /// Healthy nodes crash or dip now and then, and one that has run in groups before has had many chances to
  /// do so three times in a row.
  bool mayBeFlukes() const {
    if (inquiry_.failure.symptom == Symptom::Wrong ||
        std::ranges::count(inquiry_.trials, Symptom::Wrong, &Trial::symptom) > 0)
      return false;
    const auto& test = context_.test(inquiry_.step);
    // Runs that ended before there were peers prove nothing, since only the slowest of them is judged.
    const auto* tally = tallyOf(suspect_.status(), test.name, inquiry_.groupSize);
    const auto trials = inquiry_.groupSize == 2 ? std::ssize(inquiry_.trials) : 0;
    return hasProof(suspect_.status(), test) || (tally != nullptr && tally->passes > trials + 1);
  }

  Names fewestWitnesses() const {
    const auto standing = standingOf(context_, inquiry_);
    if (standing.accusers.empty()) return {};
    if (standing.passes > 0)
      return comesAndGoes(standing) && !Sides{context_, suspect_}.mayBeSplit() ? standing.accusers : Names{};
    if (!untriedNeighbours(context_, suspect_).empty()) return {};

    Trials failures;
    std::ranges::copy_if(inquiry_.trials, std::back_inserter(failures), [&](const Trial& trial) {
      return trial.partnerProven && isUnexplained(context_, trial);
    });
    if (restsOnLargeGroups(failures)) return {};
    if (showOneFault(failures)) return partnersIn(failures);
    if (const auto backed = backedByItsGroup(failures); !backed.empty()) return partnersIn(backed);
    return inquiry_.trials.size() >= kTrialsBeforeHindsight ? inHindsight() : Names{};
  }

  bool isAloneInFailing() const {
    return std::ranges::all_of(
        context_.index.resultsByCampaign[context_.campaign.meta.uid], [&](const Result* other) {
          const auto& status = other->status;
          if (other == suspect_.result || !status.inquiry || status.inquiry->origin != inquiry_.origin)
            return true;
          const auto standing = standingOf(context_, *status.inquiry);
          return !status.verdict && standing.accusers.empty() && standing.blind == 0;
        });
  }

  /// Once the group's own fault has followed it to an outsider, less will do from a second partner: another
  /// symptom, or a run that is only a little slow if no other member has failed a trial.
  Trials backedByItsGroup(const Trials& failures) const {
    const auto symptom = inquiry_.failure.symptom;
    const auto first = std::ranges::find_if(failures, [&](const Trial& trial) {
      return trial.symptom == symptom && !wasInGroup(context_, inquiry_, trial.partner);
    });
    if (first == failures.end()) return {};
    for (const auto& trial : inquiry_.trials) {
      if (trial.partner == first->partner || !trial.partnerProven) continue;
      const bool isSlowish = trial.symptom == Symptom::Doubtful && symptom == Symptom::Slow;
      if (isUnexplained(context_, trial) || (isSlowish && isAloneInFailing())) return {*first, trial};
    }
    return {};
  }

  bool isProvenByNow(const Trial& trial) const {
    const auto* theirs = context_.storedStatus(trial.partner);
    return theirs != nullptr && theirs->verdict != Verdict::Failed && !awaitsDomain(*theirs) &&
           !(trial.symptom == Symptom::Slow && trailsAlone(*theirs)) &&
           lastPassOf(*theirs, context_.test(inquiry_.step)).against(trial.symptom) >= inquiry_.opened &&
           (!theirs->inquiry || standingOf(context_, *theirs->inquiry).isClean());
  }

  /// Partners chosen against another symptom may have passed only in large groups that were all slow alike.
  bool restsOnLargeGroups(const Trials& failures) const {
    const auto isSlow = [](const Trial& trial) { return trial.symptom == Symptom::Slow; };
    if (inquiry_.failure.symptom == Symptom::Slow || suspect_.node == nullptr ||
        !std::ranges::all_of(failures, isSlow))
      return false;
    Network network{context_, context_.test(inquiry_.step)};
    return std::ranges::none_of(failures, [&](const Trial& trial) {
      const auto* node = findByName(context_.observed.nodes, trial.partner);
      return node != nullptr && isProvenByNow(trial) &&
             Network::isWayProven(network.placeOf(*suspect_.node), network.placeOf(*node), Symptom::Slow,
                                  inquiry_.opened);
    });
  }

  /// With the failures whose partners, and the way to them, have been proven since. One must be at home.
  Names inHindsight() const {
    if (suspect_.node == nullptr) return {};
    Network network{context_, context_.test(inquiry_.step)};
    const auto home = network.placeOf(*suspect_.node);
    bool failedAtHome = std::ranges::count(home, 1, &Network::Domain::nodes) > 0;
    Trials failures;
    for (const auto& trial : inquiry_.trials) {
      const auto* node = findByName(context_.observed.nodes, trial.partner);
      if (node == nullptr || !isUnexplained(context_, trial)) continue;
      const auto away = network.placeOf(*node);
      if (!trial.partnerProven &&
          !(isProvenByNow(trial) && Network::isWayProven(home, away, trial.symptom, inquiry_.opened)))
        continue;
      failures.push_back(trial);
      failedAtHome = failedAtHome || away == home;
    }
    return failedAtHome && showOneFault(failures) ? partnersIn(failures) : Names{};
  }

  /// Failures with outsiders may be an uplink's, for a node that has passed only within its domain.
  Names withoutUplinks(Names accusers) const {
    for (const auto& key : context_.failureDomains()) {
      const auto isOutside = [&](const std::string& name) {
        const auto* node = findByName(context_.observed.nodes, name);
        return node == nullptr || node->labels.find(key).value_or("") != suspect_.domain(key);
      };
      const auto passedOutside = [&](const Trial& trial) {
        return trial.symptom == Symptom::None && isOutside(trial.partner);
      };
      if (std::ranges::none_of(inquiry_.trials, passedOutside)) std::erase_if(accusers, isOutside);
    }
    return accusers;
  }

  /// Bad links fail with the same few partners every time. A fault of its own that comes and goes does not.
  bool comesAndGoes(const Standing& standing) const {
    const auto accusers = withoutUplinks(standing.accusers);
    // Healthy pairs crash or dip now and then, too.
    if (!isWrongItself(context_, inquiry_) &&
        !isBeyondChance({standing.passes, static_cast<int>(accusers.size())}, {}))
      return false;
    const auto partners = distinct(accusers);
    const auto alsoPassedWith = std::ranges::count_if(partners, [&](const std::string& partner) {
      return std::ranges::any_of(inquiry_.trials, [&](const Trial& trial) {
        return trial.partner == partner && trial.symptom == Symptom::None;
      });
    });
    // A slow node passes now and then by chance, and a small fleet has few partners.
    if (partners.size() >= 3 && std::ssize(accusers) >= std::max(8, 4 * standing.passes)) return true;
    return accusers.size() >= kFailuresAmongPasses &&
           (partners.size() >= kFailuresAmongPasses || alsoPassedWith >= 2);
  }

  const Context& context_;
  const CampaignNode& suspect_;
  const Inquiry& inquiry_;
};

/// A wrong answer that followed it from its group outweighs what the last trial showed.
std::string reasonOf(const Context& context, const Inquiry& inquiry, const Failure& last) {
  const bool wasWrongAgain = std::ranges::any_of(inquiry.trials, [&](const Trial& trial) {
    return trial.symptom == Symptom::Wrong && trial.partnerProven && isUnexplained(context, trial);
  });
  const auto& [symptom, cause] = inquiry.failure;
  if (last.symptom != Symptom::Wrong && symptom == Symptom::Wrong && wasWrongAgain) return cause.reason;
  return last.symptom == Symptom::Unfinished ? reasons::kDidNotFinish : last.cause.reason;
}

/// `where` names the run that showed `failure`.
bool failIfShown(const Context& context, CampaignNode& suspect, const Failure& failure,
                 std::string_view where) {
  const auto witnesses = CulpritCheck{context, suspect}.witnesses();
  if (witnesses.empty()) return false;
  const auto& inquiry = *suspect.edit().inquiry;
  const auto partners = distinct(witnesses);
  auto& tally = editTally(suspect, context.test(inquiry.step).name, 2);
  tally.step = inquiry.step;
  tally.lap = suspect.status().lap;
  tally.partners.assign(partners.begin(), partners.end());
  const auto passes = std::ranges::count(inquiry.trials, Symptom::None, &Trial::symptom);
  const auto message = fmt::format(
      "the fault of its group of {} followed it in {} of {} runs with {}, which pass with others; in {}, {}",
      inquiry.groupSize, witnesses.size(), std::ssize(witnesses) + passes,
      fmt::join(partners, partners.size() == 2 ? " and " : ", "), where, failure.cause.message);
  failStep(
      context, suspect, tally,
      {.reason = reasonOf(context, inquiry, failure),
       .message = message,
       .details = {{"origin", inquiry.origin}, {"partners", fmt::format("{}", fmt::join(partners, ","))}}});
  return true;
}

}  // namespace

bool failIfCulprit(const Context& context, CampaignNode& suspect, const Failure& last) {
  // One wrong answer may be the partner's, and would rule out the shared cause of its other failures.
  if (last.symptom == Symptom::Wrong && mayBeCutOff(context, suspect)) return false;
  return failIfShown(context, suspect, last, "the last");
}

bool failInHindsight(const Context& context, CampaignNode& suspect) {
  // Only the group's failure is stored in words, and that of a suspected partner has no reason of its own.
  const auto& inquiry = *suspect.status().inquiry;
  const auto failure = inquiry.failure;
  return inquiry.trials.back().symptom == failure.symptom && failure.cause.reason != reasons::kGroupFailed &&
         failIfShown(context, suspect, failure, "the group");
}

}  // namespace burnin
