#include "core/campaign/run/yielding.hpp"

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/eligibility.hpp"

namespace burnin {

std::optional<Cause> whyYields(const Context& context, const CampaignNode& member) {
  if (!context.spec.yields || member.node == nullptr) return std::nullopt;
  if (member.claim == Claim::Theirs || context.index.awaitedNodes.contains(member.name())) {
    return {{reasons::kPreempted, "another campaign needs the node"}};
  }
  if (const auto* pod = occupantOf(context.index, *member.node, context.spec.nodes.resource)) {
    return {{reasons::kPreempted, "pod " + pod->meta.name + " needs the node's devices"}};
  }
  return std::nullopt;
}

bool wasPreempted(const Context& context, const RunEvidence& evidence, const std::optional<Ending>& ending) {
  constexpr std::array kFromOutside{reasons::kEvicted, reasons::kPodLost, reasons::kInterrupted};
  if (!context.spec.yields) return false;
  if (ending && (ending->outcome.verdict != Verdict::Inconclusive || !ending->wrongAnswer.empty()))
    return false;
  return std::ranges::any_of(evidence.pods, [](const Pod* pod) { return pod->meta.deleted.has_value(); }) ||
         (ending && std::ranges::count(kFromOutside, ending->outcome.reason) > 0);
}

}  // namespace burnin
