#include "core/campaign/model/progress.hpp"

#include <algorithm>
#include <climits>

#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin {
namespace {

/// Otherwise the time under load would never be reached.
bool canStillLoad(const Context& context, const ResultStatus& status) {
  return std::ranges::any_of(status.runs, [&](const StepTally& tally) {
    return !tally.closed && tally.lap == status.lap && context.test(tally.step).kind->loadsTheNode();
  });
}

bool isLapDue(const Context& context, const ResultStatus& status) {
  const auto& [count, duration] = context.spec.repeat;
  return duration ? status.timeUnderLoad < *duration && canStillLoad(context, status)
                  : status.lap + 1 < count;
}

auto findTally(auto& tallies, std::string_view test, int groupSize) {
  return std::ranges::find_if(
      tallies, [&](const StepTally& tally) { return tally.groupSize == groupSize && tally.test == test; });
}

}  // namespace

bool isThrough(const Context& context, const ResultStatus& status) {
  return status.nextStep >= context.stepCount();
}

Position positionOf(const Context& context, const ResultStatus& status) {
  return isThrough(context, status) ? Position{INT_MAX} : Position{status.lap, status.nextStep};
}

int turnsIn(const Context& context, int step) {
  const int partners =
      context.step(step).shape == Shape::AllPairs ? context.campaign.status.summary.total : 1;
  return static_cast<int>(
      std::min<int64_t>(int64_t{context.test(step).iterations} * partners, INT32_MAX / 2));
}

void finishTurn(const Context& context, CampaignNode& member) {
  auto& status = member.edit();
  if (++status.turn >= turnsIn(context, status.nextStep)) leaveStep(context, member);
}

void leaveStep(const Context& context, CampaignNode& member) {
  auto& status = member.edit();
  status.turn = 0;
  if (++status.nextStep < context.stepCount() || !isLapDue(context, member.status())) return;
  ++status.lap;
  status.nextStep = 0;
}

int groupSizeOf(const Step& step, int width) {
  const int top = std::min(width, step.test->maxSize.value_or(width));
  const int half = (top + 1) / 2;
  if (step.shape == Shape::Rung) return step.groupSize < half ? step.groupSize : 0;
  if (step.shape == Shape::Halves) return half > 1 ? half : 0;
  if (step.shape == Shape::Whole) return top > 1 ? top : 0;
  return step.groupSize;
}

const StepTally* tallyOf(const ResultStatus& status, std::string_view test, int groupSize) {
  const auto found = findTally(status.runs, test, groupSize);
  return found == status.runs.end() ? nullptr : &*found;
}

StepTally& editTally(CampaignNode& member, const std::string& test, int groupSize) {
  auto& tallies = member.edit().runs;
  const auto found = findTally(tallies, test, groupSize);
  return found == tallies.end() ? tallies.emplace_back(StepTally{test, groupSize}) : *found;
}

bool hasLeft(const ResultStatus& status, const Step& step) {
  if (std::ranges::count(status.skipped, step.test->name) > 0) return true;
  const bool isSized = step.shape == Shape::Fixed;
  return std::ranges::any_of(status.runs, [&](const StepTally& tally) {
    return tally.closed && tally.test == step.test->name && (!isSized || tally.groupSize <= step.groupSize);
  });
}

bool isHeadingFor(const Context& context, const ResultStatus& status, Position position) {
  return !hasStopped(status) && positionOf(context, status) <= position &&
         !hasLeft(status, context.step(position.step));
}

Hardware hardwareOf(const Context& context, const CampaignNode& member) {
  if (member.node == nullptr) return {.devices = member.result->spec.expectedDevices};
  return {gpuModelOf(*member.node), devicesToTest(context, member)};
}

bool hasDomain(const Context& context, const CampaignNode& member) {
  return std::ranges::any_of(context.failureDomains(),
                             [&](const auto& key) { return !member.domain(key).empty(); });
}

bool hasWorkIn(const Context& context, const CampaignNode& member, const Test& test, int groupSize) {
  if (groupSize == 1 && context.spec.isPartner(member.name())) return false;
  if (test.medium == Medium::NVLink && (groupSize == 1 || member.domain(kCliqueLabel).empty())) return false;
  return !(test.testsAdapters && test.asks.wantsTcp()) &&
         test.kind->appliesTo(hardwareOf(context, member), groupSize);
}

}  // namespace burnin
