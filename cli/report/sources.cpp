#include "cli/report/sources.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "cli/cluster/records.hpp"
#include "cli/local/joint_verdicts.hpp"
#include "cli/local/run_folder.hpp"
#include "cli/output/console.hpp"
#include "cli/report/retests.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/fleet/standing.hpp"

namespace burnin::cli {
namespace {

constexpr std::string_view kSchedulePrefix = "schedule/";

/// Adds a campaign, or a schedule's batches. Returns the schedule, if it still exists.
std::optional<Schedule> addNamed(Cluster& cluster, const std::vector<StoredCampaign>& campaigns,
                                 const std::string& given, Sources& sources) {
  if (std::ranges::any_of(campaigns, [&](const Campaign& each) { return each.meta.name == given; })) {
    sources.named.insert(given);
    return std::nullopt;
  }
  const auto name = given.starts_with(kSchedulePrefix) ? given.substr(kSchedulePrefix.size()) : given;
  bool hasBatch = false;
  for (const auto& campaign : campaigns) {
    // A look at a node's GPUs after a reboot is not the schedule's test.
    if (name.empty() || campaign.schedule != name || campaign.trigger == names::kInventoryTrigger) continue;
    sources.named.insert(campaign.meta.name);
    hasBatch = true;
  }
  auto schedule = findSchedule(cluster, name);
  if (!hasBatch && schedule) throw UsageError(fmt::format("schedule {} has kept no campaign yet", name));
  if (!hasBatch) campaignNamed(campaigns, given);
  return schedule;
}

/// A schedule keeps only its last few batches, and a gate never tests a node that joined before it.
void noteUncovered(const Schedule& schedule, Sources& sources) {
  if (!schedule.spec) return;
  std::set<std::string_view> covered;
  for (const auto& campaign : sources.campaigns) {
    if (!sources.named.contains(campaign.meta.name)) continue;
    for (const auto& result : campaign.results) covered.insert(result.spec.node);
  }
  std::vector<std::string> missing;
  for (const auto& [name, node] : sources.nodes) {
    if (!covered.contains(name) && isChosen(*schedule.spec, node)) missing.push_back(name);
  }
  if (missing.empty()) return;
  sources.isIncomplete = true;
  sources.notes.push_back(fmt::format("schedule {} has kept no campaign of {} that it selects: {}",
                                      schedule.meta.name, counted(missing.size(), "node"),
                                      listed(missing, 8)));
}

void addUntested(StoredCampaign& campaign, const std::map<std::string, std::string>& whyByNode) {
  for (const auto& [node, why] : whyByNode) {
    if (campaign.resultOf(node) != nullptr) continue;
    auto& result = campaign.results.emplace_back();
    result.spec.node = node;
    result.status.verdict = Verdict::Untested;
    result.status.cause = {reasons::kNoResult, why};
  }
}

void countVerdicts(StoredCampaign& campaign) {
  auto& status = campaign.status;
  status.summary = {.total = static_cast<int>(campaign.results.size())};
  for (const auto& result : campaign.results)
    ++status.summary[isSavedSuspectFailure(result) ? Verdict::Inconclusive
                                                   : result.status.verdict.value_or(Verdict::Inconclusive)];
  status.phase =
      status.summary[Verdict::Passed] == status.summary.total ? Phase::Passed : Phase::Inconclusive;
  if (status.summary[Verdict::Failed] > 0 || !status.findings.empty()) status.phase = Phase::Failed;
}

void noteWhatWasNotCompared(const std::vector<SavedRun>& runs, std::vector<std::string>& notes) {
  for (const auto& step : campaignOf(runs.front()).leftOut)
    notes.push_back(fmt::format("test {} is left out: it needs a cluster", step.describe()));
  std::set<std::string_view> seeds;
  for (const auto& run : runs) seeds.insert(run.seed);
  if (seeds.size() > 1)
    notes.push_back(fmt::format(
        "the runs have {} seeds, and only results with the same seed are compared; give all the same --seed",
        seeds.size()));
}

}  // namespace

Sources sourcesIn(Cluster& cluster, const std::vector<std::string>& names, bool withRetests) {
  Sources sources{.now = wallTime()};
  auto campaigns = listCampaigns(cluster);
  std::vector<Schedule> schedules;
  for (const auto& name : names) {
    if (auto schedule = addNamed(cluster, campaigns, name, sources))
      schedules.push_back(std::move(*schedule));
  }
  if (sources.named != std::set<std::string>{names.begin(), names.end()}) sources.title = listed(names, 4);
  sources.nodes = listNodes(cluster);
  for (auto& campaign : campaigns) {
    const bool isNamed = sources.named.contains(campaign.meta.name);
    if (!isNamed && !(withRetests && retestsOneOf(campaign, sources))) continue;
    loadResults(cluster, campaign, Depth::Evidence);
    if (isNamed || bearsOn(campaign, sources)) sources.campaigns.push_back(std::move(campaign));
  }
  for (const auto& schedule : schedules) noteUncovered(schedule, sources);
  sources.records = listStandingRecords(cluster);
  return sources;
}

std::optional<Sources> sourcesInFolder(const std::string& path, const ClusterOptions& cluster,
                                       const std::vector<std::string>& nodes) {
  if (std::error_code absent; !std::filesystem::is_directory(path, absent)) {
    if (path.find('/') == std::string::npos || path.starts_with(kSchedulePrefix)) return std::nullopt;
    throw UsageError(printable(fmt::format("there is no folder {}", path)));
  }
  auto folder = readRunFolder(path, nodes);
  if (folder.runs.empty()) {
    // People keep a campaign's manifest and reports in a folder of its name.
    if (isObjectName(path) && nodes.empty() && (hasKubeconfig() || !cluster.kubeconfig.empty()))
      return std::nullopt;
    std::ranges::for_each(folder.notes, printNote);
    throw UsageError(
        printable(fmt::format("{} has no output of 'burnin run -o json' that can be used", path)));
  }
  Sources sources{.named = {folder.runs.front().campaign},
                  .notes = std::move(folder.notes),
                  .now = wallTime(),
                  .isIncomplete = folder.isIncomplete};
  noteWhatWasNotCompared(folder.runs, sources.notes);
  auto& campaign = sources.campaigns.emplace_back(judgeTogether(folder.runs));
  for (const auto& node : nodes)
    folder.strangers.try_emplace(node, "the folder has no run of it that can be used");
  addUntested(campaign, folder.strangers);
  countVerdicts(campaign);
  hideSecrets(campaign);
  return sources;
}

Sources sourcesNamed(const std::string& name, const ClusterOptions& options) {
  if (auto sources = sourcesInFolder(name, options)) return std::move(*sources);
  Cluster cluster{options};
  return sourcesIn(cluster, {name});
}

}  // namespace burnin::cli
