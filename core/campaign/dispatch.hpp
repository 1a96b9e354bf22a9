#pragma once

#include "core/campaign/room.hpp"
#include "core/campaign/runs.hpp"

namespace burnin {

/// Whether a member could be put in a run now, if it were reserved.
bool isIdle(const Member& member);

/// Hands out a campaign's room in one decision, and begins the runs whose nodes are ready.
class Dispatch {
 public:
  Dispatch(const Context& context, const Members& members, Room room);

  /// Keeps or asks for the member's reservation, if there is room.
  bool hold(Member& member);

  /// Holds the first `candidates` that fit: at most `most`, and a multiple of `unit`.
  Members holdSome(const Members& candidates, size_t most, size_t unit);

  /// Holds all of `party` and begins its run when it can; or holds none.
  bool launch(int step, const Party& party);

  bool hasRoomFor(const Member& member) const { return room_.has(member.node); }
  bool sharesRoom() const { return room_.isShared(); }

 private:
  bool canBegin(const Party& party) const;

  const Context& context_;
  Room room_;
  std::optional<Time> lastStart_;
  size_t begun_ = 0;
};

}  // namespace burnin
