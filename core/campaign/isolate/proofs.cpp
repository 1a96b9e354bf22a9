#include "core/campaign/isolate/proofs.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"

namespace burnin {

void LastPass::add(const ResultStatus& status, const Test& test, std::string_view key) {
  for (const auto& crossing : status.crossings) {
    if (crossing.test != test.name || crossing.key != key) continue;
    inGroup = std::max(inGroup, std::optional{crossing.time});
    inPair = std::max(inPair, crossing.inPair);
  }
}

LastPass lastPassOf(const ResultStatus& status, const Test& test) {
  LastPass passed;
  passed.add(status, test);
  return passed;
}

bool hasProof(const ResultStatus& status, const Test& test) {
  return std::ranges::any_of(
      status.runs, [&](const StepTally& tally) { return tally.proofs > 0 && tally.test == test.name; });
}

Network::Network(const Context& context, const Test& test) : keys_(context.failureDomains()) {
  // Nodes of other models share a switch too.
  for (const auto* result : context.index.resultsByCampaign[context.campaign.meta.uid]) {
    const auto& status = result->status;
    const auto* node = findByName(context.observed.nodes, result->spec.node);
    if (node == nullptr || status.verdict == Verdict::Failed || status.verdict == Verdict::Untested) continue;
    for (const auto& key : keys_) {
      auto& domain = domains_[{key, node->labels.find(key).value_or("")}];
      ++domain.nodes;
      domain.hasFault =
          domain.hasFault || std::ranges::any_of(status.sharedFaults, [&](const SharedFault& fault) {
            return fault.cause.reason == reasons::kDomainFault && fault.test == test.name &&
                   fault.domain.starts_with(key + "=");
          });
      domain.crossed.add(status, test, key);
    }
  }
}

Network::Place Network::placeOf(const Node& node) {
  Place place;
  for (const auto& key : keys_) place.push_back(&domains_[{key, node.labels.find(key).value_or("")}]);
  return place;
}

bool Network::isWayProven(const Place& suspect, const Place& partner, Symptom symptom, Time opened) {
  for (size_t i = 0; i < suspect.size(); ++i) {
    const auto& home = *suspect[i];
    const auto& away = *partner[i];
    const bool homeWorks = home.nodes == 1 || home.crossed.against(symptom) >= opened;
    if (&home != &away && (!homeWorks || !away.crossed.against(symptom) || home.hasFault || away.hasFault))
      return false;
  }
  return true;
}

}  // namespace burnin
