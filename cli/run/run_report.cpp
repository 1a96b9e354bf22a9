#include "cli/run/run_report.hpp"

#include <nlohmann/json.hpp>

#include "cli/cluster/secrets.hpp"
#include "cli/local/saved_run.hpp"
#include "cli/report/report.hpp"
#include "cli/report/sign_off.hpp"
#include "core/api/result_json.hpp"
#include "core/api/text.hpp"
#include "kube/document.hpp"

namespace burnin::cli {

RunReport::RunReport(const CampaignFile& file, const LocalCampaign& campaign)
    : file_(file),
      campaign_(campaign),
      started_(wallTime()),
      status_(std::make_shared<nlohmann::json>(nlohmann::json::object())) {}

void RunReport::store(const ResultStatus& status) { status_->merge_patch(statusPatch(status, *status_)); }

nlohmann::json RunReport::saved(const Outcome& outcome) const {
  // A run that was interrupted, or never began, has no verdict of its own.
  auto status = *status_;
  status.merge_patch({{"verdict", nameOf(outcome.verdict)},
                      {"reason", outcome.cause.reason},
                      {"message", outcome.cause.message},
                      {"current", nullptr},
                      {"waiting", nullptr}});
  const auto& drill = campaign_.spec->drill;
  return savedFieldOf({.started = started_,
                       .completed = wallTime(),
                       .work = campaign_.spec->work,
                       .drilledFault = drill ? drill->fault : "",
                       .status = toLine(status),
                       .continuesIfSuspect = campaign_.spec->continueIfSuspect},
                      privateValuesOf(kube::Document{toLine(*file_.spec)}.root()));
}

void RunReport::write(const Outcome& outcome, const std::vector<std::string>& files) const {
  const nlohmann::json metadata{{"name", campaign_.name}, {"resourceVersion", "1"}};
  Sources sources{.named = {campaign_.name}, .notes = outcome.notes, .now = wallTime()};
  auto& campaign = sources.campaigns.emplace_back(
      storedCampaignOf(kube::Document{toLine({{"metadata", metadata}, {"spec", *file_.spec}})}.root()));
  campaign.spec = campaign_.spec;
  campaign.status = {
      .phase = Phase::Inconclusive, .started = started_, .completed = sources.now, .summary = {.total = 1}};
  if (outcome.verdict == Verdict::Passed) campaign.status.phase = Phase::Passed;
  if (outcome.verdict == Verdict::Failed) campaign.status.phase = Phase::Failed;

  const nlohmann::json spec{{"node", outcome.node}, {"expectedDevices", outcome.gpus}};
  const kube::Document stored{toLine({{"metadata", metadata}, {"spec", spec}, {"status", *status_}})};
  auto& result = campaign.results.emplace_back(storedResultOf(stored.root(), Depth::Evidence));
  result.status.verdict = outcome.verdict;
  result.status.cause = outcome.cause;
  hideSecrets(campaign);
  writeReports(sources, files);
}

}  // namespace burnin::cli
