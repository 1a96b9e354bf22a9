#include "core/fleet/retests.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>

#include "core/api/names.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/node_history.hpp"
#include "core/campaign/model/node_state.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/schedule/selection.hpp"
#include "core/fleet/retest_spec.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin {
namespace {

// A fault is the node's only if it follows it to two of them.
constexpr size_t kPartners = 2;
constexpr std::string_view kCampaignPrefix = "campaign/";

struct Refusal : std::runtime_error {
  using runtime_error::runtime_error;
};

Action answer(const Node& node, bool started, const std::string& text) {
  EditNode edit{.node = node.meta, .taints = node.taints};
  edit.annotations[names::kRetestAnnotation] = std::nullopt;
  edit.annotations[names::kRetestAnswerAnnotation] = (started ? "Started: " : "Refused: ") + text;
  const Event event{.subject = Event::Subject::Node,
                    .regarding = node.meta,
                    .warning = !started,
                    .cause = {started ? "RetestStarted" : "RetestRefused", text}};
  return {.change = std::move(edit), .events = {event}};
}

/// Null for a request to run only what failed.
const CampaignSpec* specRequested(const Observed& observed, std::string_view request) {
  if (request.empty() || request == "failed" || request == "true") return nullptr;
  if (!request.starts_with(kCampaignPrefix))
    throw Refusal{fmt::format("the request must be 'failed' or 'campaign/NAME', not '{}'", request)};
  const auto name = request.substr(kCampaignPrefix.size());
  const auto* campaign = findByName(observed.campaigns, name);
  if (campaign == nullptr) throw Refusal{fmt::format("there is no campaign {}", name)};
  if (!campaign->spec) throw Refusal{fmt::format("the spec of campaign {} cannot be read", name)};
  return campaign->spec.get();
}

std::vector<std::string> partnersFor(const FleetView& view, const Node& node, const CampaignSpec& work) {
  const auto needsPartner = [&](const Step& step) {
    return step.groupSize > 1 && (step.test->medium != Medium::NVLink || !cliqueOf(node).empty());
  };
  if (std::ranges::none_of(work.steps, needsPartner)) return {};
  const auto product = productOf(node);
  const NodeChoice strict{.resource = work.nodes.resource, .tolerations = work.nodes.tolerations};
  std::vector<const Node*> idle;
  for (const auto& [name, other] : view.observed.nodes) {
    if (&other != &node && view.isIdle(other, strict.resource) && !standsFailed(other) &&
        !whyOffLimits(strict, other) && other.taint(names::kPendingTaint) == nullptr &&
        productOf(other) == product &&
        other.count(strict.resource).allocatable >=
            work.nodes.expectedDevices.value_or(strict.resource.empty() ? 0 : 1)) {
      idle.push_back(&other);
    }
  }
  if (idle.empty()) throw Refusal{"its tests need a partner, and no node of its kind is idle"};
  std::ranges::stable_partition(idle, [](const Node* other) { return isLabelled(*other, Verdict::Passed); });
  // Only these can join it over NVLink.
  std::ranges::stable_partition(idle, [&](const Node* other) { return cliqueOf(*other) == cliqueOf(node); });
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(kPartners, idle.size()); ++i) names.push_back(idle[i]->meta.name);
  return names;
}

std::string specFor(const FleetView& view, const Node& node, std::string_view request) {
  const auto* requested = specRequested(view.observed, request);
  const auto* record = recordOf(view.observed, node);
  const auto* quarantine = record != nullptr && standsFailed(node) ? record->quarantine.get() : nullptr;
  if (quarantine == nullptr && standsFailed(node))
    throw Refusal{"there is no record of what it failed, so only a release lifts its quarantine"};
  if (quarantine == nullptr && requested == nullptr)
    throw Refusal{"it has not failed; name a campaign whose tests it should run"};

  const auto named = requested != nullptr ? requested->work : "";
  const auto work =
      joinWork(named, underLimitsOf(named, quarantine != nullptr ? quarantine->retestSpec : ""));
  std::string gateTaint;
  if (requested != nullptr)
    gateTaint = requested->nodes.holdUntilPassed ? names::kPendingTaint : requested->nodes.gateTaint;
  return retestSpec(work, {node.meta.name, quarantine != nullptr ? quarantine->resultUid : ""},
                    partnersFor(view, node, readCampaignSpec(nlohmann::json::parse(work))), gateTaint);
}

std::optional<Action> respond(const FleetView& view, const Node& node, std::string_view request,
                              bool mayStart) {
  const auto* record = recordOf(view.observed, node);
  auto identity = fmt::format("{}/{}", node.meta.uid, record != nullptr ? record->recordings : 0);
  for (const auto& [name, campaign] : view.observed.campaigns) {
    if (!campaign.spec || !campaign.spec->retest || campaign.spec->retest->node != node.meta.name) continue;
    identity += campaign.meta.uid;
    if (campaign.status.completed || campaign.meta.deleted) continue;
    return campaign.status.started ? answer(node, false, fmt::format("retest {} has not ended", name))
                                   : answer(node, true, name);
  }
  if (view.hasUnrecorded(node) && !view.observed.refusals.contains(recordTarget(node.meta.name)))
    return std::nullopt;
  const auto name = campaignName(names::kRetestTrigger, node.meta.name, identity);
  if (const auto* refusal = findByName(view.observed.refusals, campaignTarget(name)))
    return answer(node, false, *refusal);
  if (!mayStart) return std::nullopt;
  try {
    return Action{
        CreateCampaign{.name = name, .spec = specFor(view, node, request), .trigger = names::kRetestTrigger}};
  } catch (const Refusal& refusal) {
    return answer(node, false, refusal.what());
  } catch (const std::exception& error) {
    return answer(node, false, fmt::format("the record of what it failed cannot be read: {}", error.what()));
  }
}

}  // namespace

void answerRetests(const FleetView& view, Actions& actions) {
  // One starts at a time, so that no two take the same partners.
  bool mayStart = !view.isAnyStarting();
  for (const auto& [name, node] : view.observed.nodes) {
    const auto request = node.note(names::kRetestAnnotation);
    auto action = request ? respond(view, node, *request, mayStart) : std::nullopt;
    if (!action) continue;
    mayStart = mayStart && !std::holds_alternative<FleetChange>(action->change);
    actions.push_back(std::move(*action));
  }
}

}  // namespace burnin
