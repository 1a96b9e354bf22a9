#pragma once

#include "core/campaign/decide.hpp"
#include "core/campaign/index.hpp"

namespace burnin {

/// What one campaign's part of a decision works from.
struct Context {
  const Observed& observed;
  const Index& index;
  const Patience& patience;
  Time now;
  const Campaign& campaign;
  const CampaignSpec& spec;

  int stepCount() const { return static_cast<int>(spec.steps.size()); }
  const Step& step(int number) const { return spec.steps.at(static_cast<size_t>(number)); }
  const Test& test(int stepNumber) const { return *step(stepNumber).test; }
  /// The most nodes that it may hold.
  int cap() const {
    return std::min(campaign.status.summary.total, spec.maxNodes.of(campaign.status.summary.total));
  }
  bool pastDeadline() const;
  /// What is stored of one of its nodes; null if that is gone.
  const ResultStatus* storedStatus(std::string_view node) const;
};

enum class Claim {
  Free,
  Ours,
  /// We reserved it, and a person removed the taint.
  Revoked,
  Theirs,
};

/// What keeps a member from running a test now, but may pass.
struct Obstacle {
  enum class Kind { OtherCampaign, NotReady, NoDevices, MissingDevices, Refused, Busy, NoPartners };

  Kind kind;
  Cause cause;
};

/// What a member has to do next.
struct Errand {
  enum class Kind {
    /// It is running, is through, or waits for others' results.
    Rest,
    /// It needs only a moment's reservation, for its verdict.
    Verdict,
    Alone,
    Group,
    Trial,
    Replay,
  };

  Kind kind = Kind::Rest;
  int step = 0;
  Purpose purpose = Purpose::Turn;
};

/// One node of a campaign during one decision. Edits to its status become one write.
class Member {
 public:
  Member(const Result& stored, const Node* liveNode, Claim nodeClaim)
      : result(&stored), node(liveNode), claim(nodeClaim) {}

  const std::string& name() const { return result->spec.node; }
  bool held() const { return claim == Claim::Ours; }
  bool claimed() const { return claim == Claim::Ours || claim == Claim::Revoked; }
  /// Empty where the node lacks the label.
  std::string_view domain(std::string_view key) const;

  const ResultStatus& status() const { return edited_ ? *edited_ : result->status; }
  bool edited() const { return edited_ != nullptr; }
  ResultStatus& edit();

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
  Errand errand;
  std::optional<Obstacle> obstacle;
  /// Its group's run cannot be judged until others that are running have ended.
  bool heldUp = false;
  /// Whether the campaign needs it reserved, and whether that is for a run that can begin once it is.
  bool wanted = false;
  bool placed = false;
  /// Whether its write goes ahead of bulk work.
  bool urgent = false;
  std::optional<Witness> witness;

 private:
  std::unique_ptr<ResultStatus> edited_;
};

using Members = std::vector<Member*>;

Members select(const Members& members, const auto& isChosen) {
  Members chosen;
  for (auto* member : members) {
    if (isChosen(*member)) chosen.push_back(member);
  }
  return chosen;
}

}  // namespace burnin
