#include "core/campaign/course.hpp"

#include <algorithm>
#include <climits>

#include "core/campaign/obstacles.hpp"

namespace burnin {
namespace {

/// Otherwise the time under load would never be reached.
bool canStillLoad(const Context& context, const ResultStatus& status) {
  return std::ranges::any_of(status.runs, [&](const FinishedRun& record) {
    return !record.closed && record.lap == status.lap && context.test(record.step).kind->loadsTheNode();
  });
}

bool isLapDue(const Context& context, const ResultStatus& status) {
  const auto& [count, duration] = context.spec.repeat;
  return duration ? status.timeUnderLoad < *duration && canStillLoad(context, status)
                  : status.lap + 1 < count;
}

auto findRecord(auto& records, std::string_view test, int groupSize) {
  return std::ranges::find_if(records, [&](const FinishedRun& record) {
    return record.groupSize == groupSize && record.test == test;
  });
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
  return context.test(step).iterations * partners;
}

void finishTurn(const Context& context, Member& member) {
  auto& status = member.edit();
  if (++status.turn >= turnsIn(context, status.nextStep)) leaveStep(context, member);
}

void leaveStep(const Context& context, Member& member) {
  auto& status = member.edit();
  status.turn = 0;
  if (++status.nextStep < context.stepCount() || !isLapDue(context, status)) return;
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

const FinishedRun* recordOf(const ResultStatus& status, std::string_view test, int groupSize) {
  const auto found = findRecord(status.runs, test, groupSize);
  return found == status.runs.end() ? nullptr : &*found;
}

FinishedRun& editRecord(Member& member, const std::string& test, int groupSize) {
  auto& records = member.edit().runs;
  const auto found = findRecord(records, test, groupSize);
  return found == records.end() ? records.emplace_back(FinishedRun{test, groupSize}) : *found;
}

bool hasLeft(const ResultStatus& status, const Step& step) {
  const bool isSized = step.shape == Shape::Fixed;
  return std::ranges::any_of(status.runs, [&](const FinishedRun& record) {
    return record.closed && record.test == step.test->name &&
           (!isSized || record.groupSize <= step.groupSize);
  });
}

bool isAccused(const ResultStatus& status) {
  return !status.verdict && std::ranges::count(status.runs, Verdict::Failed, &FinishedRun::verdict) > 0;
}

bool isHeadingFor(const Context& context, const ResultStatus& status, Position position) {
  return !status.verdict && positionOf(context, status) <= position && !isAccused(status) &&
         !hasLeft(status, context.step(position.step));
}

Hardware hardwareOf(const Context& context, const Member& member) {
  if (member.node == nullptr) return {.devices = member.result->spec.expectedDevices};
  return {member.domain("nvidia.com/gpu.product"), devicesToTest(context, member)};
}

}  // namespace burnin
