#include "cli/status/status.hpp"

#include <algorithm>
#include <thread>

#include "cli/cluster/records.hpp"
#include "cli/output/json.hpp"
#include "cli/output/words.hpp"
#include "cli/status/snapshot.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin::cli {
namespace {

std::string activityOf(const ResultStatus& status) {
  if (const auto& run = status.current) {
    const auto* verb = run->started ? "running " : "starting ";
    const bool seeksFault =
        run->purpose == Purpose::Trial || run->purpose == Purpose::Partner || run->purpose == Purpose::Replay;
    return verb + run->test + (run->groupSize > 1 ? " on " + counted(run->groupSize, "node") : "") +
           (seeksFault ? ", to find a fault" : "");
  }
  return status.waiting ? "waiting: " + status.waiting->cause.reason : "waiting for its turn";
}

std::vector<std::string> currentOf(const std::vector<StoredCampaign>& campaigns) {
  std::vector<std::string> names;
  for (const auto& campaign : campaigns) {
    if (!campaign.status.completed) names.push_back(campaign.meta.name);
  }
  if (names.empty() && !campaigns.empty()) names.push_back(campaigns.back().meta.name);
  return names;
}

/// Fills in an empty `names`, so that a watch stays with the campaigns that it began with.
Snapshot lookAt(Cluster& cluster, std::vector<std::string>& names,
                const std::vector<CampaignState>& before = {}) {
  const auto campaigns = listCampaigns(cluster);
  if (names.empty()) names = currentOf(campaigns);
  Snapshot snapshot{.now = wallTime(), .nodes = listNodes(cluster)};
  snapshot.leftHolds = holdsLeftBehind(snapshot.nodes, campaigns);
  for (const auto& name : names) {
    // One that has ended may be deleted while others go on.
    if (const auto place = snapshot.campaigns.size();
        place < before.size() && before[place].campaign.status.completed) {
      snapshot.campaigns.push_back(before[place]);
      continue;
    }
    auto& [campaign, estimate, activities] =
        snapshot.campaigns.emplace_back(CampaignState{campaignNamed(campaigns, name)});
    loadResults(cluster, campaign, Depth::Progress);
    estimate = estimateOf(campaign, snapshot.nodes, snapshot.now);
    for (const auto& result : campaign.results) {
      if (result.status.verdict) continue;
      auto& activity = activities[activityOf(result.status)];
      if (activity.nodes.empty() && result.status.waiting)
        activity.message = result.status.waiting->cause.message;
      activity.nodes.push_back(result.spec.node);
    }
  }
  return snapshot;
}

/// Absent while any goes on.
std::optional<ExitCode> outcomeOf(const Snapshot& snapshot) {
  std::set<Phase> phases;
  for (const auto& state : snapshot.campaigns) {
    if (!state.campaign.status.completed) return std::nullopt;
    phases.insert(state.campaign.status.phase);
  }
  if (phases.contains(Phase::Failed)) return ExitCode::Failed;
  return phases == std::set{Phase::Passed} ? ExitCode::Passed : ExitCode::Inconclusive;
}

std::vector<std::string> passedButQuarantined(const Snapshot& snapshot) {
  std::set<std::string, NaturalOrder> names;
  for (const auto& state : snapshot.campaigns) {
    const auto& spec = state.campaign.spec;
    for (const auto& result : state.campaign.results) {
      const auto* node = findByName(snapshot.nodes, result.spec.node);
      if (node == nullptr || (spec && spec->isPartner(result.spec.node))) continue;
      if (result.status.verdict == Verdict::Passed && (isQuarantined(*node) || awaitsTaint(*node)))
        names.insert(result.spec.node);
    }
  }
  return {names.begin(), names.end()};
}

/// Redraws a terminal. Anything else gets a snapshot only when more than the time has changed.
class Display {
 public:
  explicit Display(const StatusOptions& options) : options_(options) {}

  void show(const Snapshot& snapshot) {
    const bool redraws = options_.watch && console_.isTerminal() && options_.format == Format::Table;
    std::string state;
    for (const auto& line : snapshotAsLines(snapshot, false)) {
      for (const auto& span : line) state += span.text();
    }
    if (!redraws && state == shown_) return;
    if (options_.format == Format::Json) {
      printJson(snapshotAsJson(snapshot), options_.watch ? kOnOneLine : 2);
    } else {
      if (redraws) console_.clearScreen();
      if (!redraws && !shown_.empty()) console_.print();
      for (const auto& line : snapshotAsLines(snapshot, true)) console_.print(line);
    }
    shown_ = state;
    std::fflush(stdout);
  }

 private:
  const StatusOptions& options_;
  Console console_{stdout};
  std::string shown_;
};

}  // namespace

ExitCode status(const StatusOptions& options) {
  Cluster cluster{options.cluster};
  Display display{options};
  auto names = options.campaigns;
  auto snapshot = lookAt(cluster, names);
  display.show(snapshot);
  if (!options.watch) return ExitCode::Passed;
  auto pause = options.interval;
  for (bool wasUnreachable = false; !outcomeOf(snapshot);) {
    std::this_thread::sleep_for(pause);
    try {
      const auto began = std::chrono::steady_clock::now();
      snapshot = lookAt(cluster, names, snapshot.campaigns);
      // A large fleet's results are a heavy list, which should not keep the API server busy.
      pause = std::max(options.interval,
                       4 * std::chrono::floor<Duration>(std::chrono::steady_clock::now() - began));
      display.show(snapshot);
      wasUnreachable = false;
    } catch (const Unreachable& outage) {
      if (!wasUnreachable) printNote(std::string{outage.what()} + "; still trying");
      wasUnreachable = true;
    }
  }
  const auto outcome = *outcomeOf(snapshot);
  const auto quarantined = passedButQuarantined(snapshot);
  if (outcome != ExitCode::Passed || quarantined.empty()) return outcome;
  printNote(listed(quarantined, 4) + (quarantined.size() == 1 ? " passed, but is quarantined now"
                                                              : " passed, but are quarantined now"));
  return ExitCode::Inconclusive;
}

}  // namespace burnin::cli
