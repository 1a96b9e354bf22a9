#include "cli/plan/survey.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/vendors.hpp"
#include "core/campaign/schedule/pool.hpp"
#include "core/campaign/schedule/selection.hpp"

namespace burnin::cli {

Survey::Survey(const CampaignSpec& spec, const Fleet& fleet)
    : observed_{.nodes = fleet.nodes, .computeDomainsServed = fleet.servesComputeDomains},
      campaign_{.spec = std::make_shared<CampaignSpec>(spec)},
      context_{observed_, index_, timeouts_, {}, campaign_, spec} {
  for (auto& selected : missingResults(context_)) results_.push_back({.spec = std::move(selected)});
  std::ranges::sort(results_, {}, [](const Result& result) -> const auto& { return result.spec.node; });
  campaign_.status.summary.total = static_cast<int>(results_.size());
  for (const auto& result : results_) {
    owned_.emplace_back(result, findByName(observed_.nodes, result.spec.node), Claim::Free);
  }
  for (auto& member : owned_) members_.push_back(&member);
  pools_ = poolsOf(context_, members_);
  for (size_t pool = 0; pool < pools_.size(); ++pool) {
    for (const auto* member : pools_[pool]) places_[member->name()] = {pool, member};
  }
}

ModelCount Survey::modelOf(const CampaignNode& member) const {
  if (context_.spec.nodes.resource.empty()) return {.model = "CPUs"};
  std::string model{gpuModelOf(*member.node)};
  if (model.empty()) model = "unlabelled";
  const auto machine = instanceTypeOf(*member.node);
  if (!machine.empty()) model += fmt::format(" ({})", machine);
  return {model, hardwareOf(context_, member).devices};
}

std::vector<ModelCount> Survey::models() const {
  std::vector<ModelCount> models;
  for (const auto& pool : pools_) {
    auto& model = models.emplace_back(modelOf(*pool.front()));
    for (const auto* member : pool) model.nodes.push_back(member->name());
  }
  return models;
}

Round& Survey::roundOf(Forecast& forecast, const std::string& node, int step, int size) const {
  const auto [pool, member] = places_.at(node);
  auto& round = forecast.rounds[{step, pool, size}];
  if (round.test) return round;
  const auto& test = context_.step(step).test;
  round = {.test = test,
           .model = modelOf(*member).model,
           .groupSize = size,
           .limits = limitsFor(context_, *member, step, size),
           .jobTime = runTimeOf(*test, size)};
  return round;
}

bool hasUsualTime(const Test& test, int groupSize) {
  return test.kind->usualDuration(groupSize) != test.kind->defaultTimeout();
}

Duration runTimeOf(const Test& test, int groupSize) {
  const auto timeout = test.timeoutFor(groupSize);
  return hasUsualTime(test, groupSize) ? std::min(test.kind->usualDuration(groupSize), timeout) : timeout;
}

}  // namespace burnin::cli
