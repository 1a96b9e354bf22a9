#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "cli/cluster/records.hpp"
#include "cli/output/figures.hpp"
#include "cli/output/json_text.hpp"
#include "cli/output/words.hpp"
#include "cli/repair/repair.hpp"
#include "core/api/names.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

constexpr std::string_view kStarted = "Started: ";
constexpr std::string_view kRefused = "Refused: ";

struct RetestRequest {
  std::string node;
  /// With neither, the operator has not answered.
  std::string campaign;
  std::string refusal;
  std::vector<std::string> partners;
  std::optional<Verdict> verdict;
  Cause cause;
  bool quarantined = false;
};

void ask(Cluster& cluster, const std::string& node, const std::string& campaign) {
  // An answer to an earlier request goes in the same write.
  const auto annotations =
      JsonText::object({{names::kRetestAnnotation, campaign.empty() ? "failed" : "campaign/" + campaign},
                        {names::kRetestAnswerAnnotation, JsonText{}}});
  patchNode(cluster, node,
            JsonText::object({{"metadata", JsonText::object({{"annotations", annotations}})}}).line());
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
      Console{stdout}.print({"  partners, for the group tests only: " + joined(request.partners, ", ")});
    std::fflush(stdout);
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

JsonText requestAsJson(const RetestRequest& request) {
  JsonText::Fields fields{{"node", request.node},
                          {"campaign", request.campaign},
                          {"refusal", request.refusal},
                          {"partners", JsonText::list(request.partners)}};
  if (!request.verdict) return JsonText::object(fields);
  fields.insert(fields.end(), {{"verdict", nameOf(*request.verdict)},
                               {"reason", request.cause.reason},
                               {"message", request.cause.message},
                               {"quarantined", request.quarantined}});
  return JsonText::object(fields);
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

}  // namespace

ExitCode retest(const RetestOptions& options) {
  Cluster cluster{options.cluster};
  const auto campaigns = listCampaigns(cluster);
  if (!options.campaign.empty()) campaignNamed(campaigns, options.campaign);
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
  for (auto& request : requests) {
    if (!options.wait || request.campaign.empty()) continue;
    awaitOutcome(cluster, request);
    if (options.format == Format::Table) showOutcome(request);
  }
  if (options.format == Format::Json)
    JsonText::object({{"retests", JsonText::list(requests, requestAsJson)}}).print();
  return worstOf(requests);
}

}  // namespace burnin::cli
