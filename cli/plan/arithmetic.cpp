#include <algorithm>
#include <cmath>

#include "cli/plan/methods.hpp"
#include "cli/plan/timetable.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin::cli {
namespace {

struct NodeLap {
  Seconds running{};
  Seconds underLoad{};
  std::optional<Cause> doubt;
};

class Calculator {
 public:
  explicit Calculator(const Survey& survey)
      : survey_(survey), context_(survey.context()), spec_(context_.spec) {}

  Calculation calculate() {
    std::unordered_set<const CampaignNode*> fit;
    for (const auto* member : survey_.members()) {
      if (isFit(*member)) fit.insert(member);
    }
    std::vector<CampaignNodes> pools;
    for (const auto& pool : survey_.pools())
      pools.push_back(select(pool, [&](const CampaignNode& member) { return fit.contains(&member); }));
    const Timetable timetable{context_, pools};
    for (const auto& entry : timetable.entries()) add(entry);
    for (const auto& pool : pools) {
      for (const auto* member : pool) conclude(*member);
    }
    std::ranges::sort(lap_.notPassed, {}, &NodeVerdict::node);
    lap_.time = timetable.timeFor([](const CampaignNode& /*member*/, int /*step*/) { return 1.0; });
    lap_.mostNodesAtOnce = timetable.mostNodesAtOnce();
    const double events = spec_.startInterval == Duration{} ? waves_ : static_cast<double>(lap_.jobs());
    return {lap_, effortOf(events, static_cast<double>(context_.observed.nodes.size()), nodeRuns_)};
  }

 private:
  /// If not, it gets the verdict that its wait would end in.
  bool isFit(const CampaignNode& member) {
    auto verdict = Verdict::Untested;
    auto cause = whyWithdrawn(context_, member);
    if (!cause) cause = whyOffLimits(spec_.nodes, *member.node);
    if (const auto obstacle = cause ? std::nullopt : obstacleOf(context_, member)) {
      cause = obstacle->cause;
      if (obstacle->kind == Obstacle::Kind::NoDevices) verdict = Verdict::Inconclusive;
      if (obstacle->kind == Obstacle::Kind::MissingDevices) verdict = Verdict::Failed;
    }
    if (cause) lap_.notPassed.push_back({member.name(), verdict, *cause});
    return !cause;
  }

  void add(const Timetable::Entry& entry) {
    const auto& [members, size, width] = entry.cohort;
    const auto& test = context_.test(entry.step);
    if (size > width) {
      auto cause = whyTooFew(entry.cohort);
      cause.message = burnin::describe({.test = test.name, .groupSize = size, .cause = cause});
      for (const auto* member : members) {
        if (!nodeLaps_[member].doubt) nodeLaps_[member].doubt = cause;
      }
    }
    if (entry.jobs == 0) return;
    for (const auto* member : members) {
      nodeLaps_[member].running += entry.running;
      if (test.kind->loadsTheNode()) nodeLaps_[member].underLoad += entry.running;
    }
    auto& round = survey_.roundOf(lap_, members.front()->name(), entry.step, size);
    round.jobs += static_cast<int64_t>(entry.jobs);
    round.time = std::max(round.time, entry.time);
    waves_ +=
        entry.waves * static_cast<double>(members.size()) / static_cast<double>(survey_.members().size());
    nodeRuns_ += entry.jobs * size;
  }

  void conclude(const CampaignNode& member) {
    const auto& own = nodeLaps_[&member];
    if (own.doubt) {
      lap_.notPassed.push_back({member.name(), Verdict::Inconclusive, *own.doubt});
    } else if (own.running == Seconds{}) {
      lap_.notPassed.push_back({member.name(), Verdict::Untested, reasons::causeOf(reasons::kNothingToTest)});
    }
    if (!spec_.repeat.duration) {
      lap_.laps = spec_.repeat.count;
    } else if (own.underLoad > Seconds{}) {
      lap_.laps =
          std::max(lap_.laps, static_cast<int64_t>(std::ceil(*spec_.repeat.duration / own.underLoad)));
    }
  }

  const Survey& survey_;
  const Context& context_;
  const CampaignSpec& spec_;
  Forecast lap_;
  std::map<const CampaignNode*, NodeLap> nodeLaps_;
  double waves_ = 0;
  double nodeRuns_ = 0;
};

}  // namespace

Calculation calculate(const Survey& survey) { return Calculator{survey}.calculate(); }

}  // namespace burnin::cli
