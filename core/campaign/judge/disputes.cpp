#include "core/campaign/judge/disputes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/isolate/trials.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/purposes.hpp"
#include "core/campaign/model/run_inputs.hpp"
#include "core/campaign/verdict/transitions.hpp"

namespace burnin {
namespace {

bool isDisputed(const Ruling& ruling) {
  return ruling.agreement == Agreement::Outvoted || ruling.agreement == Agreement::NoMajority;
}

Finding findingOf(const Context& context, const HeldFingerprints& held, const Ruling& ruling,
                  const std::string& peer) {
  const auto& kind = *context.test(held.step()).kind;
  const RunInputs inputs{.devices = hardwareOf(context, *held.member).devices,
                         .seed = kind.seedUsed(seedOf(context, held.step(), held.fingerprints->pass))};
  const auto replay = fmt::format("burnin-worker {}", fmt::join(kind.invocation(inputs).arguments, " "));
  const bool isGroup = held.tally->groupSize > 1;
  const auto* voters = isGroup ? "groups" : "nodes";
  Finding finding{
      .details = {{"step", std::to_string(ruling.step)},
                  {"seed", std::to_string(inputs.seed)},
                  {"fingerprint", formatHash(ruling.own)},
                  {isGroup ? "comparedGroups" : "comparedNodes", std::to_string(ruling.voters)},
                  {isGroup ? "agreeingGroups" : "agreeingNodes", std::to_string(ruling.holders)}}};
  if (!isGroup) finding.details["replay"] = replay;
  if (ruling.agreement == Agreement::NoMajority) {
    finding.reason = reasons::kNoMajority;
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

/// False if the fingerprints have just made way for later ones.
bool settle(StepTally& tally, const RunFingerprints& stored, Agreement agreement) {
  const auto later = std::ranges::find(tally.laterFingerprints, stored.pass, &RunFingerprints::pass);
  if (later == tally.laterFingerprints.end() && tally.fingerprints->pass != stored.pass) return false;
  auto& fingerprints = later == tally.laterFingerprints.end() ? *tally.fingerprints : *later;
  fingerprints.agreement = agreement;
  fingerprints.run.reset();
  return true;
}

void judgeNode(const Context& context, CampaignNode& member, StepTally& tally, const Finding& finding) {
  const bool outvoted = finding.severity == Severity::Fail;
  if (!outvoted && tally.verdict == Verdict::Failed) return;
  tally.closed = !outvoted;
  tally.verdict = outvoted ? Verdict::Failed : Verdict::Inconclusive;
  tally.cause = {finding.reason, finding.message};
  member.edit().newEvidence.push_back({tally.test, tally.groupSize, {finding}});
  if (!outvoted) return;
  const auto fault = drilledFault(context, member, tally.step);
  failUnlessShared(context, member, tally, !fault.empty() && fault != "slow");
}

/// A planned run of a group counted as a pass when it ended.
void judgePlannedRun(const Context& context, CampaignNode& member, const CurrentRun& run,
                     const Finding& finding) {
  const Cause cause{finding.reason, finding.message};
  if (finding.severity == Severity::Fail) return judgeGroupRun(context, member, run, {Symptom::Wrong, cause});
  closeStep(context, member, run.step, run.groupSize, cause);
  member.edit().newEvidence.push_back({run.test, run.groupSize, {finding}});
}

/// A trial or a replay has waited for this. A pair that nobody bears out neither clears nor accuses.
void judgeEvidence(const Context& context, const HeldFingerprints& held, const Ruling& ruling,
                   const std::string& peer) {
  auto& member = *held.member;
  const auto& run = *held.fingerprints->run;
  auto& tally = editTally(member, run.test, run.groupSize);
  const bool isReplay = run.purpose == Purpose::Replay;
  const bool isRight = isReplay ? !isDisputed(ruling) : ruling.agreement == Agreement::Agreed;
  if (isRight && tally.review == Review::Pending) {
    tally.reviewed = held.fingerprints->run;
    return;
  }
  if (!tally.reviewed) tally.review = Review::Done;
  if (isRight) return judgeGroupRun(context, member, run, {});
  if (!isReplay && ruling.agreement != Agreement::Outvoted) return noteDoubtfulRun(context, member, run);
  const Cause cause{reasons::kDataCorruption, findingOf(context, held, ruling, peer).message};
  judgeGroupRun(context, member, run, {Symptom::Wrong, cause});
}

}  // namespace

void applyRuling(const Context& context, const HeldFingerprints& held, const Ruling& ruling,
                 const std::string& peer, bool isExplained) {
  auto& member = *held.member;
  auto& tally = editTally(member, held.tally->test, held.tally->groupSize);
  if (!settle(tally, *held.fingerprints, ruling.agreement)) return;
  const auto& run = held.fingerprints->run;
  if (run && isEvidence(*run)) return judgeEvidence(context, held, ruling, peer);
  if (!isDisputed(ruling) || isExplained) return;
  const auto finding = findingOf(context, held, ruling, peer);
  if (run) return judgePlannedRun(context, member, *run, finding);
  judgeNode(context, member, tally, finding);
}

}  // namespace burnin
