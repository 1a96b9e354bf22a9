#pragma once

#include "core/campaign/model/actions.hpp"
#include "core/campaign/model/context.hpp"
#include "core/campaign/model/node_state.hpp"

namespace burnin {

/// What keeps a member from running a test now, but may pass.
struct Obstacle {
  enum class Kind {
    OtherCampaign,
    NotReady,
    NoDevices,
    MissingDevices,
    Refused,
    Busy,
    DevicesWithheld,
    NoPartners
  };

  Kind kind;
  Cause cause;
};

/// What a member has to do next.
struct NextTask {
  enum class Kind {
    /// It is running, is through, or waits for others' results.
    None,
    /// It needs only a moment's reservation, for its verdict.
    Verdict,
    Alone,
    Group,
    Trial,
    Replay,
  };

  Kind kind = Kind::None;
  int step = 0;
  Purpose purpose = Purpose::Turn;
};

/// Only verdict/transitions.cpp defines it, so no other file can change a verdict.
struct VerdictKey;

/// One node of a campaign during one decision. Edits to its status become one write.
class CampaignNode {
 public:
  CampaignNode(const Result& stored, const Node* liveNode, Claim nodeClaim)
      : result(&stored), node(liveNode), claim(nodeClaim) {}

  const std::string& name() const { return result->spec.node; }
  bool held() const { return claim == Claim::Ours; }
  bool claimed() const { return claim == Claim::Ours || claim == Claim::Revoked; }
  bool isFailedOnlyForThis() const { return node != nullptr && isFailedOnlyFor(*node, result->meta.uid); }
  /// Empty where the node lacks the label.
  std::string_view domain(std::string_view key) const;
  /// The node's product, or what it was at the start while its labels are gone, as they are when their plugin
  /// restarts. It must have a node.
  std::string product() const;

  const ResultStatus& status() const { return edited_ ? *edited_ : result->status; }
  bool edited() const { return edited_ != nullptr; }
  ResultProgress& edit();
  ResultStatus& editVerdict(const VerdictKey& key);

  /// Records what it waits for, and tells how long that reason has stood.
  Duration waitFor(const Cause& cause, Time now);
  void stopWaiting();

  const Result* result;
  /// Null if it is gone, or another machine has its name.
  const Node* node;
  Claim claim;
  /// Its place among the campaign's nodes, by name.
  int seat = 0;
  /// The same for nodes whose speeds can be compared; negative without a node.
  int model = -1;
  /// The RDMA resources that most of its pool offer; null for none.
  std::shared_ptr<const Offer> usualOffer;
  NextTask next;
  std::optional<Obstacle> obstacle;
  /// Its group's run cannot be judged until others that are running have ended.
  bool heldUp = false;
  /// Whether the campaign needs it reserved, and whether that is for a run that can begin once it is.
  bool wanted = false;
  bool placed = false;
  /// Whether its write goes ahead of bulk work.
  bool urgent = false;
  Boxed<Precondition> precondition;

 private:
  std::unique_ptr<ResultStatus> edited_;
};

using CampaignNodes = std::vector<CampaignNode*>;

CampaignNodes select(const CampaignNodes& members, const auto& isChosen) {
  CampaignNodes chosen;
  for (auto* member : members) {
    if (isChosen(*member)) chosen.push_back(member);
  }
  return chosen;
}

}  // namespace burnin
