#include "core/campaign/run/logs.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/campaign/model/hiding.hpp"
#include "core/campaign/run/recording.hpp"

namespace burnin {
namespace {

bool hasReported(const Pod* pod) { return pod->leads && pod->exit; }

bool bearsOut(const ResultDocument& whole, const Pod& pod) {
  try {
    const auto summary = parseDocument(pod.exit->message);
    return whole.verdict == summary.verdict && whole.reason == summary.reason &&
           whole.measurements == summary.measurements && whole.fingerprints == summary.fingerprints;
  } catch (const std::invalid_argument&) {
    return false;
  }
}

void takeLog(const Context& context, CampaignNode& member, const std::string& workload) {
  const auto& pods = context.index.podsByRun[workload];
  const auto pod = std::ranges::find_if(pods, hasReported);
  const auto* answer = pod == pods.end() ? nullptr : findByName(context.observed.logs, (*pod)->meta.uid);
  if (pod != pods.end() && answer == nullptr && !context.campaign.meta.deleted) return;

  auto& status = member.edit();
  const auto run = std::ranges::find(status.runs, workload, &StepTally::pendingLog);
  if (run == status.runs.end()) return;
  run->pendingLog.clear();
  if (answer != nullptr && *answer && bearsOut(**answer, **pod))
    keepEvidence(status, *run, withoutSecrets(context.spec, **answer));
}

}  // namespace

std::vector<Meta> logsWanted(const Observed& observed) {
  std::unordered_map<std::string_view, Verdict> verdicts;
  for (const auto& [name, result] : observed.results) {
    for (const auto& run : result.status.runs) {
      if (!run.pendingLog.empty()) verdicts.emplace(run.pendingLog, run.verdict);
    }
  }
  if (verdicts.empty()) return {};
  std::vector<Meta> failed;
  std::vector<Meta> others;
  for (const auto& [key, pod] : observed.pods) {
    const auto found = verdicts.find(pod.run);
    if (found == verdicts.end() || !hasReported(&pod)) continue;
    (found->second == Verdict::Failed ? failed : others).push_back(pod.meta);
  }
  std::ranges::move(others, std::back_inserter(failed));
  return failed;
}

ResultDocument documentInLog(std::string_view log) {
  // A library may still write to stderr after it.
  const auto lineBreak = log.rfind("\n{");
  if (lineBreak != std::string_view::npos) log.remove_prefix(lineBreak + 1);
  return parseDocument(log.substr(0, log.find('\n')));
}

void takeLogs(const Context& context, CampaignNode& member) {
  for (const auto& run : member.result->status.runs) {
    if (!run.pendingLog.empty()) takeLog(context, member, run.pendingLog);
  }
}

}  // namespace burnin
