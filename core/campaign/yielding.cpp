#include "core/campaign/yielding.hpp"

#include <algorithm>

#include "core/campaign/obstacles.hpp"
#include "core/campaign/reasons.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {

std::optional<Cause> whyYields(const Context& context, const Member& member) {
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
  if (!context.spec.yields) return false;
  if (ending && (ending->outcome.verdict != Verdict::Inconclusive || !ending->wrongAnswer.empty()))
    return false;
  return std::ranges::any_of(evidence.pods, [](const Pod* pod) { return pod->meta.deleted.has_value(); }) ||
         (ending && reasons::isAnyOf(ending->outcome.reason, {"Evicted", "PodLost", "Interrupted"}));
}

void concludePreempted(Member& member, const Cause& cause) {
  const auto& status = member.status();
  const bool inDoubt =
      status.inquiry || !status.outages.empty() ||
      std::ranges::any_of(status.runs, [](const FinishedRun& run) { return run.verdict != Verdict::Passed; });
  if (inDoubt) return concludeUnfinished(member, cause);
  conclude(member, Verdict::Untested, cause);
}

}  // namespace burnin
