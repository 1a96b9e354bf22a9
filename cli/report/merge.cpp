#include "cli/report/merge.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/local/joint_verdicts.hpp"
#include "cli/report/gpu_register.hpp"
#include "cli/report/node_verdict.hpp"
#include "cli/report/shared_faults.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/formats/credentials.hpp"

namespace burnin::cli {
namespace {

/// A GPU that gave wrong answers in one node is not cleared by a clean run in another.
void doubtMovedGpus(NodeSignOff& node) {
  for (const auto* gpu : node.gpus) {
    if (!gpu->isNowIn(node.name) || gpu->failure.empty() || gpu->failedIn == node.name) continue;
    const auto text = fmt::format("{} ({}) failed in {} with {}", gpu->identity.name, gpu->label(),
                                  gpu->failedIn, gpu->failure);
    if (node.verdict == Verdict::Passed && reasons::isCorruption(gpu->failure) && node.releases.empty()) {
      node.verdict = Verdict::Inconclusive;
      node.cause = {reasons::kHoldsFailedGpu, text};
    } else {
      node.notes.push_back(text);
    }
  }
}

void doubtSuspectTest(Report& report, NodeSignOff& node) {
  const auto& result = *node.attempts.back().result;
  if (node.verdict != Verdict::Failed || !isSavedSuspectFailure(result)) return;
  const auto test = failedTestOf(result.status);
  const auto note = fmt::format(
      "most like nodes failed {}with {}, which points at the test or its settings, so they are Inconclusive. "
      "Correct it, or run with spec.onSuspectTest set to Continue",
      test.empty() ? "" : fmt::format("test {} ", test), node.cause.reason);
  if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(note);
  node.verdict = Verdict::Inconclusive;
  node.cause = {reasons::kTestSuspect, "most like nodes failed in the same way: " + node.cause.message};
}

/// A label that speaks of racks, or else the campaigns' failure domain that divides the nodes most finely.
std::string likeliestRackLabel(const Sources& sources, const ByName<NodeSignOff>& nodes) {
  std::set<std::string> domains;
  for (const auto& campaign : sources.campaigns) {
    if (campaign.spec)
      domains.insert(campaign.spec->failureDomains.begin(), campaign.spec->failureDomains.end());
    domains.insert(campaign.status.failureDomains.begin(), campaign.status.failureDomains.end());
  }
  std::map<std::string, std::set<std::string_view>> values;
  const auto namesRacks = [](const std::string& key) {
    return key.substr(key.find('/') + 1).starts_with("rack") || key.ends_with("rack");
  };
  for (const auto& [name, node] : sources.nodes) {
    if (!nodes.contains(name)) continue;
    for (const auto& [key, value] : node.allLabels) {
      if (domains.contains(key) || namesRacks(key)) values[key].insert(value);
    }
  }
  const auto best = std::ranges::max_element(values, {}, [&](const auto& entry) {
    return std::tuple{namesRacks(entry.first), domains.contains(entry.first), entry.second.size()};
  });
  return best == values.end() ? "" : best->first;
}

/// What the cluster says of it today.
void addStanding(const Report& report, NodeSignOff& node) {
  const auto live = report.sources->nodes.find(node.name);
  if (live == report.sources->nodes.end()) return;
  node.rack = live->second.labels.find(report.rackLabel).value_or("");
  if (!isQuarantined(live->second) && !awaitsTaint(live->second)) return;
  const auto* taint = live->second.taint(names::kFailedTaint);
  node.quarantinedFor =
      taint != nullptr && !taint->value.empty() ? taint->value : standingCauseOf(live->second).reason;
  if (node.verdict != Verdict::Failed)
    node.notes.push_back("it is quarantined now, for " + node.quarantinedFor);
}

std::vector<StandingRecord::Entry> laterFailuresOf(const Sources& sources, const NodeSignOff& node) {
  const auto* record = findByName(sources.records, node.name);
  if (record == nullptr) return {};
  const auto& first = *node.attempts.front().campaign;
  std::vector<StandingRecord::Entry> failures;
  // Times are in whole seconds, so within the first one the order tells.
  bool hasBegun = false;
  for (auto entry : record->history) {
    hasBegun = hasBegun || entry.time > first.meta.created ||
               (entry.campaign == first.meta.name && entry.time == first.meta.created);
    if (!hasBegun || entry.event != nameOf(Verdict::Failed) ||
        std::ranges::count(node.attempts, entry.campaign, &Attempt::name) > 0)
      continue;
    hideCredentials(entry.message, first.secrets);
    failures.push_back(std::move(entry));
  }
  return failures;
}

/// A partner only makes up the number. If its retest was asked for by name, what went wrong with it is told.
bool speaksFor(const Sources& sources, const StoredCampaign& campaign, const StoredResult& result) {
  if (!campaign.spec || !campaign.spec->isPartner(result.spec.node)) return true;
  const auto& verdict = result.status.verdict;
  return sources.named.contains(campaign.meta.name) &&
         (verdict == Verdict::Failed || verdict == Verdict::Inconclusive);
}

std::vector<Release> releasesOf(const Sources& sources, const NodeSignOff& node) {
  const auto record = sources.records.find(node.name);
  if (record == sources.records.end()) return {};
  auto releases = record->second.releases;
  const auto since = node.attempts.front().campaign->meta.created;
  std::erase_if(releases, [&](const Release& release) { return release.time < since; });
  return releases;
}

/// Whether every campaign that was asked for has ended, and accounts for all its nodes.
bool addCampaigns(Report& report) {
  bool isWhole = !report.sources->isIncomplete;
  for (const auto& campaign : report.sources->campaigns) {
    const auto& status = campaign.status;
    addSharedFaults(report, campaign);
    const auto gone = status.summary.total - std::ssize(campaign.results);
    const auto& name = campaign.meta.name;
    for (const auto& change : status.limitChanges) {
      const auto inWords = [](const std::string& limits) {
        return limits.empty() ? "the defaults" : "\"" + limits + "\"";
      };
      report.notes.push_back(fmt::format("on {}, the limits of campaign {} were changed from {} to {}",
                                         formatMinute(change.time), name, inWords(change.before),
                                         inWords(change.after)));
    }
    if (!status.completed) report.notes.push_back(fmt::format("campaign {} has not ended", name));
    if (!report.sources->named.contains(name)) continue;
    if (gone > 0)
      report.notes.push_back(fmt::format("campaign {} has lost {}", name, counted(gone, "result")));
    if (status.completed && status.summary.total == 0)
      report.notes.push_back(fmt::format("campaign {} selected no node", name));
    isWhole = isWhole && status.completed && gone <= 0 && status.summary.total > 0;
  }
  return isWhole;
}

void conclude(Report& report, bool isWhole) {
  auto& summary = report.summary;
  for (const auto& node : report.nodes) ++summary[node.verdict];
  summary.total = static_cast<int>(report.nodes.size());
  const auto standing = std::ranges::count(report.findings, "", &CampaignFinding::clearedBy);
  std::vector<std::string> quarantined;
  for (const auto& node : report.nodes) {
    if (node.verdict == Verdict::Passed && !node.quarantinedFor.empty()) quarantined.push_back(node.name);
  }
  report.verdict = isWhole && quarantined.empty() && summary[Verdict::Passed] == summary.total
                       ? Verdict::Passed
                       : Verdict::Inconclusive;
  if (summary[Verdict::Failed] > 0 || standing > 0) report.verdict = Verdict::Failed;

  report.message = fmt::format("{} of {} node{} passed", withCommas(summary[Verdict::Passed]),
                               withCommas(summary.total), summary.total == 1 ? "" : "s");
  for (const auto& [verdict, word] : {std::pair{Verdict::Failed, "failed"},
                                      {Verdict::Inconclusive, "inconclusive"},
                                      {Verdict::Untested, "untested"}}) {
    if (summary[verdict] > 0) report.message += fmt::format(", {} {}", withCommas(summary[verdict]), word);
  }
  if (standing > 0) report.message += fmt::format("; {} between nodes", counted(standing, "fault"));
  if (!quarantined.empty())
    report.message += fmt::format("; {} passed, but {} quarantined now", listed(quarantined, 4),
                                  quarantined.size() == 1 ? "is" : "are");
  if (report.sources->isIncomplete) report.message += "; others may be missing";
}

}  // namespace

Report signOff(const Sources& sources) {
  Report report{.sources = &sources, .notes = sources.notes};
  GpuRegister gpus{report.gpus};
  ByName<NodeSignOff> nodes;
  for (const auto& campaign : sources.campaigns) {
    for (const auto& result : campaign.results) {
      const auto& name = result.spec.node;
      if (!sources.named.contains(campaign.meta.name) && !nodes.contains(name)) continue;
      if (!speaksFor(sources, campaign, result)) continue;
      auto& node = nodes.try_emplace(name, NodeSignOff{name}).first->second;
      node.attempts.push_back({&campaign, &result, findByName(sources.nodes, name)});
      gpus.add(node, result);
    }
  }
  report.rackLabel = sources.rackLabel.empty() ? likeliestRackLabel(sources, nodes) : sources.rackLabel;
  for (auto& [name, node] : nodes) {
    node.releases = releasesOf(sources, node);
    node.laterFailures = laterFailuresOf(sources, node);
    for (const auto& device : judgeNode(sources, node)) {
      if (auto& gpu = gpus.of(device); gpu.node == name) gpu.present = true;
    }
    std::ranges::stable_sort(node.gpus, inNaturalOrder,
                             [](const Gpu* gpu) { return std::string_view{gpu->identity.name}; });
    doubtMovedGpus(node);
    doubtSuspectTest(report, node);
    addStanding(report, node);
    report.nodes.push_back(std::move(node));
  }
  std::ranges::sort(report.nodes, [](const NodeSignOff& a, const NodeSignOff& b) {
    return a.rack != b.rack ? inNaturalOrder(a.rack, b.rack) : inNaturalOrder(a.name, b.name);
  });
  conclude(report, addCampaigns(report));
  return report;
}

}  // namespace burnin::cli
