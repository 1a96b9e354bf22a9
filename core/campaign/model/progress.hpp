#pragma once

#include "core/campaign/model/campaign_node.hpp"
#include "core/campaign/model/phase.hpp"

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

void finishTurn(const Context& context, CampaignNode& member);

/// On to the next step, and to the next lap if one is due.
void leaveStep(const Context& context, CampaignNode& member);

/// The size of a step's groups where `width` nodes can run together; zero for a rung that is not needed.
int groupSizeOf(const Step& step, int width);

/// Null if the node has none.
const StepTally* tallyOf(const ResultStatus& status, std::string_view test, int groupSize);
StepTally& editTally(CampaignNode& member, const std::string& test, int groupSize);

/// Whether the test was skipped, or given up at this size or a smaller one: the node would only spoil a
/// larger group.
bool hasLeft(const ResultStatus& status, const Step& step);

/// Whether it may yet run `step` in `lap`.
bool isHeadingFor(const Context& context, const ResultStatus& status, Position position);

Hardware hardwareOf(const Context& context, const CampaignNode& member);

/// Whether a label of the campaign's failure domains says where it is.
bool hasDomain(const Context& context, const CampaignNode& member);

/// False where the test has nothing to do on the member in groups of that size.
bool hasWorkIn(const Context& context, const CampaignNode& member, const Test& test, int groupSize);

}  // namespace burnin
