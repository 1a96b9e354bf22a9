#include "core/campaign/disputes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/campaign/course.hpp"
#include "core/campaign/purposes.hpp"
#include "core/campaign/reasons.hpp"
#include "core/campaign/runs.hpp"
#include "core/campaign/trials.hpp"
#include "core/campaign/verdicts.hpp"

namespace burnin {
namespace {

bool isDisputed(const Ruling& ruling) {
  return ruling.agreement == Agreement::Outvoted || ruling.agreement == Agreement::NoMajority;
}

Finding findingOf(const Context& context, const Holding& holding, const Ruling& ruling,
                  const std::string& peer) {
  const auto& kind = *context.test(holding.step()).kind;
  const RunInputs inputs{.devices = hardwareOf(context, *holding.member).devices,
                         .seed = kind.seedUsed(seedOf(context, holding.step(), holding.ballot->pass))};
  const auto replay = fmt::format("burnin-worker {}", fmt::join(kind.invocation(inputs, {}).arguments, " "));
  const bool isGroup = holding.record->groupSize > 1;
  const auto* voters = isGroup ? "groups" : "nodes";
  Finding finding{
      .details = {{"step", std::to_string(ruling.step)},
                  {"seed", std::to_string(inputs.seed)},
                  {"fingerprint", formatHash(ruling.own)},
                  {isGroup ? "comparedGroups" : "comparedNodes", std::to_string(ruling.voters)},
                  {isGroup ? "agreeingGroups" : "agreeingNodes", std::to_string(ruling.holders)}}};
  if (!isGroup) finding.details["replay"] = replay;
  if (ruling.agreement == Agreement::NoMajority) {
    finding.reason = "NoMajority";
    finding.severity = Severity::Warn;
    finding.message = fmt::format("{} like {} differ from step {} of seed {}, and at most {} of them agree",
                                  ruling.voters, voters, ruling.step, inputs.seed, ruling.holders);
    return finding;
  }
  finding.reason = reasons::kDataCorruption;
  finding.details.insert({{"expected", formatHash(ruling.common)}, {"peer", peer}});
  finding.message = fmt::format(
      "from step {} of seed {}, {} results differ from those on which {} like {} agree: "
      "its fingerprint is {} and theirs {}",
      ruling.step, inputs.seed, isGroup ? "the group's" : "its", ruling.holders, voters,
      formatHash(ruling.own), formatHash(ruling.common));
  if (!isGroup) finding.message += fmt::format("; replay with `{}`", replay);
  return finding;
}

/// False if the ballot has just made way for a later one.
bool settle(FinishedRun& record, const Ballot& stored, Agreement agreement) {
  const auto later = std::ranges::find(record.laterBallots, stored.pass, &Ballot::pass);
  if (later == record.laterBallots.end() && record.ballot->pass != stored.pass) return false;
  auto& ballot = later == record.laterBallots.end() ? *record.ballot : *later;
  ballot.agreement = agreement;
  ballot.run.reset();
  return true;
}

void judgeNode(const Context& context, Member& member, FinishedRun& record, const Finding& finding) {
  const bool outvoted = finding.severity == Severity::Fail;
  if (!outvoted && record.verdict == Verdict::Failed) return;
  record.closed = !outvoted;
  record.verdict = outvoted ? Verdict::Failed : Verdict::Inconclusive;
  record.cause = {finding.reason, finding.message};
  auto& status = member.edit();
  status.newEvidence.push_back({record.test, record.groupSize, {finding}});
  if (!outvoted || status.verdict == Verdict::Failed) return;
  const auto fault = drilledFault(context, member, record.step);
  status.drill = !fault.empty() && fault != "slow";
  convict(context, member, record);
}

/// A planned run of a group counted as a pass when it ended.
void judgePlannedRun(const Context& context, Member& member, const CurrentRun& run, const Finding& finding) {
  const Cause cause{finding.reason, finding.message};
  if (finding.severity == Severity::Fail) return judgeGroupRun(context, member, run, {Symptom::Wrong, cause});
  closeStep(context, member, run.step, run.groupSize, cause);
  member.edit().newEvidence.push_back({run.test, run.groupSize, {finding}});
}

/// A trial or a replay has waited for this. A pair that nobody bears out neither clears nor accuses.
void judgeEvidence(const Context& context, const Holding& holding, const Ruling& ruling,
                   const std::string& peer) {
  auto& member = *holding.member;
  const auto& run = *holding.ballot->run;
  auto& record = editRecord(member, run.test, run.groupSize);
  const bool isReplay = run.purpose == Purpose::Replay;
  const bool isRight = isReplay ? !isDisputed(ruling) : ruling.agreement == Agreement::Agreed;
  if (isRight && record.review == Review::Pending) {
    record.reviewed = holding.ballot->run;
    return;
  }
  if (!record.reviewed) record.review = Review::Done;
  if (isRight) return judgeGroupRun(context, member, run, {});
  if (!isReplay && ruling.agreement != Agreement::Outvoted) return noteDoubtfulRun(context, member, run);
  const Cause cause{reasons::kDataCorruption, findingOf(context, holding, ruling, peer).message};
  judgeGroupRun(context, member, run, {Symptom::Wrong, cause});
}

}  // namespace

void applyRuling(const Context& context, const Holding& holding, const Ruling& ruling,
                 const std::string& peer, bool isExplained) {
  auto& member = *holding.member;
  auto& record = editRecord(member, holding.record->test, holding.record->groupSize);
  if (!settle(record, *holding.ballot, ruling.agreement)) return;
  const auto& run = holding.ballot->run;
  if (run && isEvidence(*run)) return judgeEvidence(context, holding, ruling, peer);
  if (!isDisputed(ruling) || isExplained) return;
  const auto finding = findingOf(context, holding, ruling, peer);
  if (run) return judgePlannedRun(context, member, *run, finding);
  judgeNode(context, member, record, finding);
}

}  // namespace burnin
