#include "core/campaign/agreement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/campaign/course.hpp"
#include "core/campaign/election.hpp"
#include "core/campaign/runs.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

/// The nodes that reported one key in one step.
struct Electorate {
  Members members;
  std::vector<const Ballot*> ballots;

  void add(Member* member, const Ballot* ballot) {
    members.push_back(member);
    ballots.push_back(ballot);
  }
};

bool isPending(const Ballot* ballot) { return ballot->agreement == Agreement::Pending; }

const Ballot* ballotOf(const ResultStatus& status, const Step& step) {
  const auto* run = recordOf(status, step.test->name, 1);
  return run != nullptr && run->ballot ? &*run->ballot : nullptr;
}

Finding findingOf(const Context& context, const Member& member, int step, const Ruling& ruling,
                  const std::string& peer) {
  auto inputs = inputsOf(context, member, step);
  inputs.fault.clear();
  inputs.seed = firstSeed(context, step);
  const auto replay = fmt::format(
      "burnin-worker {}", fmt::join(context.step(step).test->kind->invocation(inputs, {}).arguments, " "));
  Finding finding{.details = {{"step", std::to_string(ruling.step)},
                              {"seed", std::to_string(inputs.seed)},
                              {"fingerprint", formatHash(ruling.own)},
                              {"comparedNodes", std::to_string(ruling.voters)},
                              {"agreeingNodes", std::to_string(ruling.holders)},
                              {"replay", replay}}};
  if (ruling.agreement == Agreement::NoMajority) {
    finding.reason = "NoMajority";
    finding.severity = Severity::Warn;
    finding.message =
        fmt::format("{} like nodes differ from step {} of seed {}, and at most {} of them agree",
                    ruling.voters, ruling.step, inputs.seed, ruling.holders);
    return finding;
  }
  finding.reason = "DataCorruption";
  finding.details.insert({{"expected", formatHash(ruling.common)}, {"peer", peer}});
  finding.message = fmt::format(
      "from step {} of seed {}, its results differ from those on which {} like nodes agree: its fingerprint "
      "is {} and theirs {}; replay with `{}`",
      ruling.step, inputs.seed, ruling.holders, formatHash(ruling.own), formatHash(ruling.common), replay);
  return finding;
}

void record(const Context& context, Member& member, int step, const Ruling& ruling, const std::string& peer) {
  auto& status = member.edit();
  auto& run = editRecord(member, context.test(step).name, 1);
  run.ballot->agreement = ruling.agreement;
  const bool outvoted = ruling.agreement == Agreement::Outvoted;
  if (!outvoted && (ruling.agreement != Agreement::NoMajority || run.verdict == Verdict::Failed)) return;

  const auto finding = findingOf(context, member, step, ruling, peer);
  run.closed = !outvoted;
  run.verdict = outvoted ? Verdict::Failed : Verdict::Inconclusive;
  run.cause = {finding.reason, finding.message};
  status.newEvidence.push_back({run.test, run.groupSize, {finding}});
  if (!outvoted || status.verdict == Verdict::Failed) return;
  // This is never a drill: a worker does not pass a run that it has corrupted.
  convict(context, member, run);
}

void judge(const Context& context, int step, const Electorate& electorate, size_t outstanding) {
  const auto& [members, ballots] = electorate;
  if (std::ranges::none_of(ballots, isPending)) return;
  const auto rulings = elect(ballots, outstanding);
  for (size_t i = 0; i < members.size(); ++i) {
    if (!isPending(ballots[i]) || rulings[i].agreement == Agreement::Pending) continue;
    record(context, *members[i], step, rulings[i], members[rulings[i].holder]->name());
  }
}

void compareStep(const Context& context, const Members& members, int step) {
  std::map<std::string_view, Electorate> byKey;
  size_t outstanding = 0;
  for (auto* member : members) {
    if (const auto* ballot = ballotOf(member->result->status, context.step(step))) {
      byKey[ballot->key].add(member, ballot);
    } else if (isHeadingFor(context, member->result->status, {0, step})) {
      ++outstanding;
    }
  }
  for (const auto& [key, electorate] : byKey) judge(context, step, electorate, outstanding);
}

/// The steps in which some member's comparison is pending.
std::vector<int> pendingSteps(const Context& context, const Members& members) {
  std::unordered_set<std::string_view> tests;
  for (const auto* member : members) {
    for (const auto& run : member->status().runs) {
      if (run.awaitsComparison()) tests.insert(run.test);
    }
  }
  std::vector<int> steps;
  for (int step = 0; step < context.stepCount(); ++step) {
    if (context.step(step).groupSize == 1 && tests.contains(context.step(step).test->name))
      steps.push_back(step);
  }
  return steps;
}

}  // namespace

void compareNodes(const Context& context, const Members& members) {
  for (const int step : pendingSteps(context, members)) compareStep(context, members, step);
}

}  // namespace burnin
