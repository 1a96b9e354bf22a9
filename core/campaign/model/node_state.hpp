#pragma once

#include "core/campaign/model/observed.hpp"

/// What our marks on a node say. apply/marks decides what they should be.
namespace burnin {

enum class Claim {
  Free,
  Ours,
  /// We reserved it, and a person removed the taint.
  Revoked,
  Theirs,
};

/// The UID of the campaign that has reserved the node; empty if none has.
std::string_view claimantOf(const Node& node);

Claim claimOn(const Node& node, std::string_view campaignUid);

/// The standing verdict, by the node's label.
bool isLabelled(const Node& node, Verdict verdict);

/// Whether the node has the taint of a failure.
bool isQuarantined(const Node& node);

/// Whether a failure stands on the node: its taint, or a verdict that nobody has released.
bool standsFailed(const Node& node);

/// What whoever released the node gave as the reason.
std::string whyReleased(const Node& node);

/// Whether a failure stands on the node whose taint waits for room in the budget.
bool awaitsTaint(const Node& node);

/// The UID of the result behind the failure that stands on the node; empty if there is none, or it is not
/// known.
std::string_view failureOn(const Node& node);

/// Whether that result's failure stands on the node, and no earlier one under it.
bool isFailedOnlyFor(const Node& node, std::string_view resultUid);

}  // namespace burnin
