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
};

enum class Claim {
  Free,
  Ours,
  /// We reserved it, and a person removed the taint.
  Revoked,
  Theirs,
};

/// One node of a campaign during one decision. Edits to its status become one write.
class Member {
 public:
  Member(const Result& stored, const Node* liveNode, Claim nodeClaim)
      : result(&stored), node(liveNode), claim(nodeClaim) {}

  const std::string& name() const { return result->spec.node; }
  bool held() const { return claim == Claim::Ours; }
  bool claimed() const { return claim == Claim::Ours || claim == Claim::Revoked; }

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
  /// Whether the campaign needs it reserved.
  bool wanted = false;
  /// Whether its write goes ahead of bulk work.
  bool urgent = false;
  std::optional<Witness> witness;

 private:
  std::unique_ptr<ResultStatus> edited_;
};

using Members = std::vector<Member*>;

}  // namespace burnin
