#include "cli/repair/requests.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cli/cluster/records.hpp"
#include "cli/output/console.hpp"
#include "cli/output/json.hpp"
#include "cli/output/words.hpp"
#include "core/api/names.hpp"
#include "core/api/text.hpp"

namespace burnin::cli {
namespace {

constexpr std::string_view kStarted = "Started: ";
constexpr std::string_view kRefused = "Refused: ";

void ask(Cluster& cluster, const std::string& node, const std::string& campaign) {
  // An answer to an earlier request goes in the same write.
  json patch;
  patch["metadata"]["annotations"] = {
      {names::kRetestAnnotation, campaign.empty() ? "failed" : "campaign/" + campaign},
      {names::kRetestAnswerAnnotation, nullptr}};
  patchNode(cluster, node, toLine(patch));
}

void awaitAnswer(Cluster& cluster, RetestRequest& request, std::chrono::steady_clock::time_point deadline) {
  do {
    const auto answer = nodeNamed(cluster, request.node).retestAnswer;
    if (answer.starts_with(kStarted)) request.campaign = answer.substr(kStarted.size());
    if (answer.starts_with(kRefused)) request.refusal = answer.substr(kRefused.size());
    if (!answer.empty()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds{200});
  } while (std::chrono::steady_clock::now() < deadline);
}

void findPartners(Cluster& cluster, RetestRequest& request) {
  for (const auto& campaign : listCampaigns(cluster)) {
    if (campaign.meta.name != request.campaign || !campaign.spec) continue;
    std::ranges::copy_if(campaign.spec->nodes.names, std::back_inserter(request.partners),
                         [&](const std::string& name) { return campaign.spec->isPartner(name); });
  }
}

void showAnswer(const RetestRequest& request, const RetestOptions& options) {
  if (!request.refusal.empty()) {
    printError(fmt::format("node {} is not retested: {}", request.node, request.refusal));
  } else if (request.campaign.empty()) {
    printError(
        fmt::format("the operator has not answered in {}; the request stays on node {}, and "
                    "'burnin doctor' tells whether it runs",
                    formatDuration(options.timeout), request.node));
  } else if (options.format == Format::Table) {
    Console{stdout}.print(
        {{request.node, Style::Heading}, " is being retested in campaign " + request.campaign});
    if (!request.partners.empty())
      Console{stdout}.print(
          {"  other nodes that join it for the multi-node tests: " + joined(request.partners, ", ")});
    std::fflush(stdout);
  }
}

}  // namespace

std::vector<RetestRequest> requestRetests(Cluster& cluster, const RetestOptions& options) {
  std::vector<RetestRequest> requests;
  for (const auto& node : nodesNamed(cluster, options.nodes)) {
    ask(cluster, node.meta.name, options.campaign);
    requests.push_back({node.meta.name});
  }
  const auto deadline = std::chrono::steady_clock::now() + options.timeout;
  for (auto& request : requests) {
    awaitAnswer(cluster, request, deadline);
    findPartners(cluster, request);
    showAnswer(request, options);
  }
  return requests;
}

json requestAsJson(const RetestRequest& request) {
  json fields{{"node", request.node},
              {"campaign", request.campaign},
              {"refusal", request.refusal},
              {"partners", request.partners}};
  if (!request.verdict) return fields;
  fields.update({{"verdict", nameOf(*request.verdict)},
                 {"reason", request.cause.reason},
                 {"message", request.cause.message},
                 {"quarantined", request.quarantined}});
  return fields;
}

ExitCode worstOf(const std::vector<RetestRequest>& requests) {
  auto code = ExitCode::Passed;
  if (std::ranges::any_of(requests, [](const auto& each) { return !each.refusal.empty(); }))
    return ExitCode::Usage;
  for (const auto& request : requests) {
    if (request.verdict == Verdict::Failed) return ExitCode::Failed;
    if (request.campaign.empty() || request.verdict.value_or(Verdict::Passed) != Verdict::Passed)
      code = ExitCode::Inconclusive;
  }
  return code;
}

}  // namespace burnin::cli
