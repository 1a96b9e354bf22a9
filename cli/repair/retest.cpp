#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cli/cluster/records.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/json.hpp"
#include "cli/repair/requests.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

/// False while the retest goes on.
bool takeOutcome(Cluster& cluster, RetestRequest& request) {
  const auto campaigns = listCampaigns(cluster);
  auto campaign = campaignNamed(campaigns, request.campaign);
  if (!campaign.status.completed) return false;
  loadResults(cluster, campaign, Depth::Progress);
  const auto* result = campaign.resultOf(request.node);
  request.verdict =
      result != nullptr ? result->status.verdict.value_or(Verdict::Untested) : Verdict::Untested;
  request.cause =
      result != nullptr ? result->status.cause : Cause{reasons::kResultsDeleted, "its result is gone"};
  request.quarantined = nodeNamed(cluster, request.node).taint(names::kFailedTaint) != nullptr;
  return true;
}

void awaitOutcome(Cluster& cluster, RetestRequest& request) {
  for (bool wasUnreachable = false;; std::this_thread::sleep_for(std::chrono::seconds{1})) {
    try {
      if (takeOutcome(cluster, request)) return;
      wasUnreachable = false;
    } catch (const Unreachable& outage) {
      if (!wasUnreachable) printNote(std::string{outage.what()} + "; still trying");
      wasUnreachable = true;
    }
  }
}

void showOutcome(const RetestRequest& request) {
  Console{stdout}.print({{request.node, Style::Heading},
                         " ",
                         spanOf(*request.verdict),
                         request.verdict == Verdict::Passed
                             ? ""
                             : fmt::format(" ({}): {}", request.cause.reason, request.cause.message),
                         request.quarantined ? "; it is quarantined" : "; it is not quarantined"});
  std::fflush(stdout);
}

}  // namespace

ExitCode retest(const RetestOptions& options) {
  Cluster cluster{options.cluster};
  const auto campaigns = listCampaigns(cluster);
  if (!options.campaign.empty()) campaignNamed(campaigns, options.campaign);
  auto requests = requestRetests(cluster, options);
  for (auto& request : requests) {
    if (!options.wait || request.campaign.empty()) continue;
    awaitOutcome(cluster, request);
    if (options.format == Format::Table) showOutcome(request);
  }
  if (options.format == Format::Json) printJson({{"retests", arrayOf(requests, requestAsJson)}});
  return worstOf(requests);
}

}  // namespace burnin::cli
