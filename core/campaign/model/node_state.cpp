#include "core/campaign/model/node_state.hpp"

#include <fmt/core.h>

#include "core/api/names.hpp"

namespace burnin {

std::string_view claimantOf(const Node& node) {
  const auto* taint = node.taint(names::kTestingTaint);
  if (taint != nullptr) return taint->value;
  return node.reservedBy.empty() ? node.note(names::kClaimedByAnnotation).value_or("")
                                 : std::string_view{node.reservedBy};
}

Claim claimOn(const Node& node, std::string_view campaignUid) {
  const bool tainted = node.taint(names::kTestingTaint) != nullptr;
  const auto claimant = claimantOf(node);
  if (claimant == campaignUid) return tainted || node.reservedBy.empty() ? Claim::Ours : Claim::Revoked;
  return tainted || !claimant.empty() ? Claim::Theirs : Claim::Free;
}

bool isLabelled(const Node& node, Verdict verdict) {
  return node.labels.find(names::kVerdictLabel) == nameOf(verdict);
}

bool isQuarantined(const Node& node) { return node.taint(names::kFailedTaint) != nullptr; }

bool standsFailed(const Node& node) {
  if (isQuarantined(node)) return true;
  return isLabelled(node, Verdict::Failed) && node.quarantinedBy.empty() &&
         !node.note(names::kReleaseAnnotation);
}

std::string whyReleased(const Node& node) {
  const auto reason = node.note(names::kReleaseAnnotation).value_or("");
  return reason.empty() ? fmt::format("somebody removed the taint {}", names::kFailedTaint)
                        : std::string{reason};
}

bool awaitsTaint(const Node& node) {
  return node.note(names::kWithheldAnnotation) && !isQuarantined(node) && standsFailed(node);
}

std::string_view failureOn(const Node& node) {
  if (isQuarantined(node)) return node.quarantinedBy;
  return standsFailed(node) ? node.note(names::kFailedInAnnotation).value_or("") : "";
}

bool isFailedOnlyFor(const Node& node, std::string_view resultUid) {
  return failureOn(node) == resultUid && node.note(names::kReplacedAnnotation) != nameOf(Verdict::Failed);
}

}  // namespace burnin
