#include <thread>

#include "cli/cluster/records.hpp"
#include "cli/control/control.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/json.hpp"
#include "kube/paths.hpp"

namespace burnin::cli {
namespace {

StoredCampaign campaignNow(Cluster& cluster, const std::string& name) {
  return campaignNamed(listCampaigns(cluster), name);
}

StoredCampaign stopAndWait(Cluster& cluster, const StopOptions& options) {
  const auto& name = options.campaign;
  cluster.patch(fmt::format("{}/{}", kube::paths::kCampaigns, name), "campaign " + name,
                R"({"spec":{"stop":true}})");
  const auto deadline = std::chrono::steady_clock::now() + options.timeout;
  for (;; std::this_thread::sleep_for(std::chrono::milliseconds{250})) {
    auto campaign = campaignNow(cluster, name);
    if (campaign.spec && !campaign.spec->stop)
      throw UsageError(
          "the cluster has dropped spec.stop, so its CRDs are older than this program; upgrade them");
    if (campaign.status.completed) return campaign;
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error(
          fmt::format("campaign {} has not ended in {}; the request stays, and 'burnin doctor' tells whether "
                      "the operator runs",
                      name, formatDuration(options.timeout)));
  }
}

}  // namespace

ExitCode stop(const StopOptions& options) {
  Cluster cluster{options.cluster};
  auto campaign = campaignNow(cluster, options.campaign);
  const bool wasRunning = !campaign.status.completed;
  if (wasRunning) campaign = stopAndWait(cluster, options);
  const auto& name = campaign.meta.name;
  const auto& status = campaign.status;
  if (options.format == Format::Json) {
    printJson({{"campaign", name},
               {"stopped", wasRunning},
               {"phase", nameOf(status.phase)},
               {"summary", summaryAsJson(status.summary)}});
    return ExitCode::Passed;
  }
  const Console console{stdout};
  console.print(
      {{name, Style::Heading},
       wasRunning ? " is stopped: " : " had already ended: ",
       spanOf(status.phase),
       fmt::format(", with {} of {} nodes passed", status.summary[Verdict::Passed], status.summary.total)});
  if (status.summary[Verdict::Passed] < status.summary.total)
    console.print({fmt::format("To test the others: burnin rerun {} --not-passed", name)});
  if (!campaign.schedule.empty() && wasRunning)
    console.print(
        {{"note: ", Style::Doubtful},
         fmt::format("schedule {} goes on starting campaigns until it is suspended", campaign.schedule)});
  return ExitCode::Passed;
}

}  // namespace burnin::cli
