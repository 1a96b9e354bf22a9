#pragma once

#include "core/campaign/member.hpp"

/// A node's way through the steps: laps of steps, and turns within a step.
namespace burnin {

struct Position {
  int lap = 0;
  int step = 0;

  auto operator<=>(const Position&) const = default;
};

bool isThrough(const Context& context, const ResultStatus& status);

/// A node that is through is past every position.
Position positionOf(const Context& context, const ResultStatus& status);

/// How many runs a node has in `step`. AllPairs has a turn for each partner.
int turnsIn(const Context& context, int step);

void finishTurn(const Context& context, Member& member);

/// On to the next step, and to the next lap if one is due.
void leaveStep(const Context& context, Member& member);

/// The size of a step's groups where `width` nodes can run together; zero for a rung that is not needed.
int groupSizeOf(const Step& step, int width);

/// Null if the node has none.
const FinishedRun* recordOf(const ResultStatus& status, std::string_view test, int groupSize);
FinishedRun& editRecord(Member& member, const std::string& test, int groupSize);

/// Whether the test was given up at this size or a smaller one: the node would only spoil a larger group.
bool hasLeft(const ResultStatus& status, const Step& step);

/// It has failed a test in a way that its neighbours may turn out to share.
bool isAccused(const ResultStatus& status);

/// Whether it may yet run `step` in `lap`.
bool isHeadingFor(const Context& context, const ResultStatus& status, Position position);

Hardware hardwareOf(const Context& context, const Member& member);

}  // namespace burnin
