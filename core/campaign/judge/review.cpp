#include "core/campaign/judge/review.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/api/statistics.hpp"
#include "core/campaign/judge/appraisal.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/judge/witness.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/past_speeds.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/common_cause.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

class Reviewer {
 public:
  using Kind = SpeedRuling::Kind;

  Reviewer(const Context& context, CampaignNode& member, size_t index, Peers& peers)
      : context_(context),
        member_(member),
        index_(index),
        peers_(peers),
        appraisal_(appraise(context, member, tally(), peers)) {}

  void review() {
    if (awaitsOthers()) return setReview(Review::Pending);
    if (appraisal_.kind == Kind::Repeat) return setReview(Review::Repeating);
    noteWhatWasSeen();
    setReview(Review::Done);
    if (!appraisal_.lowPowerLimit.empty()) return close({reasons::kPowerLimited, appraisal_.lowPowerLimit});
    if (appraisal_.kind == Kind::Cluster) return joinCluster();
    if (appraisal_.kind == Kind::FleetDrop) return startNewBaseline();
    if (appraisal_.kind == Kind::Unconfirmed) return leaveUnconfirmed("it was not run again");
    if (appraisal_.kind != Kind::Slow) return;
    if (isUnwitnessed()) return leaveUnconfirmed("no like node has shown the usual speed since");
    if (!isDrilled() && awaitsUnmeasured(context_, member_, appraisal_, peers_))
      return leaveUnconfirmed("like nodes that may be as slow have yet to be checked");
    failStep(context_, member_, edit(), appraisal_.finding);
  }

 private:
  const StepTally& tally() const { return member_.status().runs[index_]; }
  StepTally& edit() { return member_.edit().runs[index_]; }

  void setReview(Review review) {
    if (tally().review != review) edit().review = review;
    if (review != Review::Done) reopen(member_);
  }

  bool isUnwitnessed() const {
    return !isDrilled() && lacksWitness(context_, member_, tally(), appraisal_, peers_);
  }

  /// Nodes that have yet to report could put it in a cluster, dissolve its cluster, or be its witness.
  bool awaitsOthers() {
    const auto* comparison = appraisal_.comparison;
    if (appraisal_.kind < Kind::Slow || comparison == nullptr || !appraisal_.lowPowerLimit.empty() ||
        isDrilled())
      return false;
    const auto undecided = peers_.coming() + comparison->undecided;
    if (appraisal_.kind == Kind::Cluster) return undecided > 0;
    if (comparison->judge->mayClusterAt(medianOf(appraisal_.series->values), undecided)) return true;
    return isUnwitnessed() && (undecided > 0 || callWitness(context_, member_, appraisal_, peers_));
  }

  bool isDrilled() const { return context_.spec.drill && context_.spec.drill->node == member_.name(); }

  void noteWhatWasSeen() {
    for (const auto& warning : appraisal_.warnings) {
      if (isNewWarning(member_.status(), warning.reason)) warn(member_, tally().test, 1, warning);
    }
    if (tally().review == Review::Done) return;
    for (const auto& [place, usual] : appraisal_.usuals) edit().series[place].usual = usual;
  }

  /// Its speed says nothing good or bad of the node, which would only spoil the test's groups.
  void close(const Cause& cause) {
    reopen(member_);
    closeStep(context_, member_, tally().step, 1, cause);
  }

  void leaveUnconfirmed(const char* why) {
    close({reasons::kSlowUnconfirmed, fmt::format("{}, but {}", appraisal_.finding.message, why)});
  }

  /// Such as "rack=r7", if most of one of its failure domains is in its cluster.
  std::string domainInCluster() const {
    const auto& judge = *appraisal_.comparison->judge;
    for (const auto& key : context_.failureDomains()) {
      int nodes = 0;
      int alike = 0;
      for (const auto& report : peers_.reports()) {
        const auto* series = seriesOf(*report.tally, appraisal_.series->measurement, appraisal_.series->high);
        if (series == nullptr || report.member->domain(key) != member_.domain(key)) continue;
        ++nodes;
        alike += judge.clusterSizeAt(medianOf(series->values)) > 0 ? 1 : 0;
      }
      if (!member_.domain(key).empty() && areMostAlike(alike, nodes))
        return fmt::format("{}={}", key, member_.domain(key));
    }
    return "";
  }

  void joinCluster() {
    const auto nodes = appraisal_.comparison->judge->clusterSizeAt(medianOf(appraisal_.series->values));
    const auto domain = domainInCluster();
    const auto who = domain.empty() ? fmt::format("{} like nodes", nodes) : "most nodes of " + domain;
    const Cause cause{
        domain.empty() ? reasons::kSharedSlowdown : reasons::kDomainFault,
        fmt::format("{} trail by about as much, which points at their power, cooling or firmware; {}: {}",
                    who, member_.name(), appraisal_.finding.message)};
    close(cause);
    share(cause, domain);
  }

  /// It goes on with its runs, which are held against what it reaches now.
  void startNewBaseline() {
    if (!context_.mayRun()) return;
    const bool hasPeers = appraisal_.comparison != nullptr;
    reopen(member_);
    share({reasons::kFleetSlowdown, fmt::format("{}, which points at the driver, power or cooling; {}: {}",
                                                hasPeers ? "like nodes have all become slower"
                                                         : "it has become slower, and has no peers yet",
                                                member_.name(), appraisal_.finding.message)},
          "");
    for (auto& series : edit().series) {
      auto& values = series.values;
      values.erase(values.begin(),
                   values.end() - static_cast<ptrdiff_t>(std::min(values.size(), kFewestRuns)));
      if (!values.empty()) series.past = significant(medianOf(values));
    }
  }

  void share(const Cause& cause, const std::string& domain) {
    const auto id = fmt::format("{}/{}/{}", tally().test,
                                domain.empty() ? cause.reason : appraisal_.finding.reason, domain);
    if (std::ranges::count(member_.status().sharedFaults, id, &SharedFault::id) == 0)
      member_.edit().sharedFaults.push_back(
          {.id = id, .cause = cause, .test = tally().test, .domain = domain, .groupSize = 1});
  }

  const Context& context_;
  CampaignNode& member_;
  size_t index_;
  Peers& peers_;
  Appraisal appraisal_;
};

bool isDue(const Context& context, const ResultStatus& status, const StepTally& tally) {
  if (tally.groupSize > 1 || tally.closed || tally.verdict != Verdict::Passed) return false;
  if (tally.review == Review::Done)
    return isThrough(context, status) && !tally.series.empty() && tally.owed == 0;
  const bool hasTurnsLeft = context.mayRun() && status.nextStep == tally.step && status.turn > 0;
  const auto isFull = [](const Series& series) { return series.values.size() >= kWindow; };
  return tally.review == Review::Pending && (!hasTurnsLeft || std::ranges::any_of(tally.series, isFull));
}

}  // namespace

bool isPastReview(const Context& context, const CampaignNode& member) {
  const auto& status = member.status();
  return whyWithdrawn(context, member) || awaitsDomain(status) ||
         (status.verdict && (status.verdict == Verdict::Failed || !isThrough(context, status)));
}

void reviewSingleNodes(const Context& context, const CampaignNodes& members) {
  std::map<std::tuple<int, int, int, std::string>, Peers> known;
  for (auto* member : members) {
    for (size_t i = 0; i < member->status().runs.size(); ++i) {
      const auto& tally = member->status().runs[i];
      if (!isDue(context, member->status(), tally) || isPastReview(context, *member)) continue;
      auto& peers =
          known
              .try_emplace({member->model, tally.step, tally.lap, buildOf(*member, context.test(tally.step))},
                           context, members, *member, tally)
              .first->second;
      if (peers.areEnough() || (tally.traits.empty() && !comparesWithPeers(peers.limits())))
        Reviewer{context, *member, i, peers}.review();
    }
  }
}

}  // namespace burnin
