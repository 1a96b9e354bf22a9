#pragma once

#include "core/campaign/model/actions.hpp"

/// All that we write on nodes: reservations, the standing verdict with its quarantine, and holds.
namespace burnin {

struct Marks {
  /// The whole list, other people's included.
  std::vector<Taint> taints;
  /// The label's value; empty for none.
  std::string verdict;
  bool barsRemediation = false;
  std::optional<Condition> condition;
  /// Those that we read.
  std::map<std::string_view, std::string> annotations;

  bool operator==(const Marks&) const = default;
};

/// What a node's marks follow from, besides those that it has. They count too, since a verdict outlives its
/// result, and only the node shows that a person has released it.
struct Grounds {
  enum class Reservation { Keep, Take, End };
  /// What a guard does to the failure that stands, whichever result that came from.
  enum class Guard { None, LandTaint, Displace, Retract };

  Reservation reservation = Reservation::Keep;
  /// The campaign that takes or holds the node, or whose result it is.
  const Campaign* campaign = nullptr;
  const CampaignSpec* spec = nullptr;
  /// The stored result that reaches the node now. It names the guard that withholds its taint; a failure
  /// that none does must have its slot in the budget.
  const Result* result = nullptr;
  const NodeRecord* record = nullptr;
  /// Whether the campaign is starting, and keeps its nodes out of service until they pass.
  bool holds = false;
  /// Whether the record has taken in all of the node's results. Absent where nobody has looked.
  std::optional<bool> isRecorded;
  Guard guard = Guard::None;
};

Marks marksOn(const Node& node);

/// The marks that the node should have.
Marks wantedMarks(const Node& node, const Grounds& grounds, Time now);

/// The write that makes up the difference, with its Event; none if there is no difference.
std::optional<Action> markNode(const Node& node, const Grounds& grounds, Time now);

/// Whether a stored result's failure is to become a taint on the node.
bool isToBeTainted(const Node& node, const CampaignSpec& spec, const ResultStatus& status);

}  // namespace burnin
