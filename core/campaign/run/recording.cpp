#include "core/campaign/run/recording.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/campaign/isolate/trials.hpp"
#include "core/campaign/judge/fingerprints.hpp"
#include "core/campaign/judge/group_peers.hpp"
#include "core/campaign/judge/limits.hpp"
#include "core/campaign/model/eligibility.hpp"
#include "core/campaign/model/hiding.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/model/purposes.hpp"
#include "core/campaign/model/run_inputs.hpp"
#include "core/campaign/rules/norm.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/campaign/verdict/warnings.hpp"

namespace burnin {
namespace {

using namespace std::chrono_literals;

constexpr size_t kMessageBytes = 500;
constexpr size_t kLogBytes = 2048;
constexpr size_t kOutputBytes = 3072;

// After a crash, so that one that strikes every other run shows itself again.
constexpr int kMostRunsOwed = 3;

/// An injected fault can only corrupt its own data, and `slow` does not even that. Any other failure is real.
bool isInjected(const ResultDocument& report, std::string_view fault) {
  const auto* injected = reasons::kDataCorruption;
  if (fault == "host-memory") injected = reasons::kMemoryMiscompare;
  if (fault == "host-disk") injected = reasons::kDiskMiscompare;
  const auto isReal = [&](const Finding& finding) {
    return finding.severity == Severity::Fail && finding.reason != injected;
  };
  return !fault.empty() && fault != "slow" && report.reason == injected &&
         std::ranges::none_of(report.findings, isReal);
}

void noteGpus(ResultProgress& status, const ResultDocument& report) {
  constexpr size_t kMostGpus = 64;
  for (auto& tag : gpuTagsOf(report)) {
    if (status.gpus.size() < kMostGpus && std::ranges::count(status.gpus, tag) == 0)
      status.gpus.push_back(std::move(tag));
  }
}

NewEvidence evidenceIn(const ResultDocument& report, const std::string& test, int groupSize) {
  return {.test = test,
          .groupSize = groupSize,
          .findings = report.findings,
          .devices = report.devices,
          .output = tail(report.log, kOutputBytes)};
}

class Recorder {
 public:
  Recorder(const Context& context, CampaignNode& member, Outcome outcome)
      : context_(context),
        member_(member),
        status_(member.edit()),
        run_(*status_.current),
        outcome_(std::move(outcome)),
        report_(outcome_.report) {}

  void record() {
    status_.current.reset();
    status_.waiting.reset();
    for (const auto& finding : report_.findings) {
      if (finding.severity == Severity::Warn) rememberWarning(status_, finding);
    }
    noteGpus(status_, report_);
    if (run_.purpose == Purpose::Inspection) return recordInspection();
    if (reasons::isSkip(report_.reason) && tallyOf(member_.status(), run_.test, 1) == nullptr)
      return skipTest(member_, run_.test, cause().message);
    const auto limits = limitsFor(context_, member_, run_.step, run_.groupSize);
    auto doubt = whyUnmeasured(limits, report_);
    if (!doubt) doubt = lossUnderTest();
    if (doubt) {
      report_.verdict = Verdict::Inconclusive;
      report_.reason = doubt->reason;
      report_.message = doubt->message;
    }
    if (report_.verdict == Verdict::Passed) return recordPass(limits);
    if (report_.verdict == Verdict::Failed) return recordFailure();
    if (run_.groupSize > 1 && (!outcome_.wrongAnswer.empty() || reasons::isUnfinished(report_.reason))) {
      return recordGroupFailure();
    }
    if (reasons::isUnfinished(report_.reason) && context_.spec.retries > 0) return recordCrash();
    recordDoubt();
  }

 private:
  bool isForOthers() const { return run_.purpose == Purpose::StandIn || run_.purpose == Purpose::Partner; }

  /// The new inventory replaces the earlier one, so this is the moment to compare them.
  std::optional<Cause> lossUnderTest() const {
    if (report_.verdict != Verdict::Passed || report_.inventory.empty()) return std::nullopt;
    const auto losses = lossesSince(*status_.inventory, report_.inventory);
    if (losses.empty()) return std::nullopt;
    return {{reasons::kLessHardware, fmt::format("{} has {}; earlier in this campaign it had {}",
                                                 member_.name(), losses.front().own, losses.front().usual)}};
  }

  Cause cause() const {
    return {report_.reason, report_.message.empty() ? report_.reason : head(report_.message, kMessageBytes)};
  }

  /// Nothing erases a failure, and only a failure erases the reason for which a step was closed.
  StepTally& store() {
    auto& tally = editTally(member_, run_.test, run_.groupSize);
    if (tally.verdict == Verdict::Failed || (tally.closed && report_.verdict != Verdict::Failed))
      return tally;
    tally.verdict = report_.verdict;
    tally.cause = {report_.reason.empty() ? reasons::kPassed : report_.reason};
    tally.name = run_.name;
    tally.step = run_.step;
    tally.lap = run_.lap;
    // Keeping a group's job would keep its workers on their nodes.
    tally.pendingLog = report_.abridged && run_.groupSize == 1 ? run_.name : "";
    tally.partners = run_.partners;
    if (run_.groupSize > 1 && report_.traits.contains("transport")) noteTransport(tally);
    status_.measurements.setStep(run_.test, run_.groupSize, report_.measurements);
    keepEvidence(status_, tally, report_);
    return tally;
  }

  /// Samples of one transport say nothing of another.
  void noteTransport(StepTally& tally) const {
    const bool wasOverNvlink = isOverNvlink(tally);
    tally.traits = report_.traits;
    if (isOverNvlink(tally) != wasOverNvlink) tally.series.clear();
  }

  /// Of a run that leaves no tally, as a group's that says nothing about this node yet.
  void keepTrace() {
    status_.newEvidence.push_back(evidenceIn(report_, run_.test, run_.groupSize));
    status_.logExcerpt = tail(report_.log, kLogBytes);
  }

  /// A matrix of all pairs has room for one figure of each.
  void keepPairFigure(const std::vector<Limit>& limits) {
    const auto& measured = report_.measurements;
    auto figure = limits.empty() ? measured.end() : measured.find(limits.front().measurement);
    if (figure == measured.end())
      figure = std::ranges::find_if(measured, [](const auto& entry) { return isSpeed(entry.first); });
    if (figure == measured.end() || run_.partners.size() != 1) return;
    status_.newEvidence.push_back({.test = run_.test,
                                   .groupSize = 2,
                                   .partner = run_.partners.front(),
                                   .ofPair = Measurement{figure->first, figure->second}});
  }

  void recordPass(const std::vector<Limit>& limits) {
    auto& tally = store();
    if (context_.step(run_.step).shape == Shape::AllPairs) keepPairFigure(limits);
    ++tally.passes;
    const bool awaitsComparison = keepFingerprints(tally, run_, report_);
    if (run_.purpose == Purpose::Repeat) tally.owed = std::max(0, tally.owed - 1);
    if (!isForOthers()) status_.retries = 0;
    if (context_.test(run_.step).kind->loadsTheNode()) {
      const auto elapsed = context_.now - run_.started.value_or(run_.created);
      status_.timeUnderLoad += std::max(1s, std::chrono::round<std::chrono::seconds>(elapsed));
    }
    // Under a cap, a group's earlier run may still be waiting for peers. Only one run can wait: the slower.
    const bool hasUnjudged = tally.reviewed && isPlanned(*tally.reviewed);
    if (hasUnjudged && run_.purpose == Purpose::Partner) return;
    if (tally.verdict == Verdict::Passed) addSamples(tally, limits, report_);
    if (run_.groupSize == 1 && !tally.series.empty()) {
      recallPast(context_, member_, tally);
      tally.sampled = context_.now;
      if (run_.purpose != Purpose::Repeat || !tally.turnBegan) tally.turnBegan = run_.created;
    }
    if (awaitsComparison) return;
    if (run_.groupSize > 1 && tally.review == Review::Pending) {
      if (!(hasUnjudged && isPlanned(run_) && putWorseRunLast(tally, limits)))
        tally.reviewed = std::make_shared<const CurrentRun>(run_);
    } else if (run_.groupSize > 1) {
      judgeGroupRun(context_, member_, run_, {});
    }
    if (run_.purpose == Purpose::Turn) finishTurn(context_, member_);
  }

  void recordFailure() {
    auto& tally = editTally(member_, run_.test, run_.groupSize);
    // A fault of its own outweighs one that its rack may share.
    if (awaitsDomain(member_.status())) tally.verdict = Verdict::Inconclusive;
    store();
    failUnlessShared(context_, member_, tally,
                     isInjected(report_, drilledFault(context_, member_, run_.step)));
  }

  /// It is none of the campaign's steps, so it has no tally. A node whose devices are back simply goes on.
  void recordInspection() {
    keepTrace();
    if (report_.verdict == Verdict::Failed) return failNode(context_, member_, cause());
    const auto obstacle = member_.node != nullptr ? obstacleOf(context_, member_) : std::nullopt;
    if (!obstacle || obstacle->kind != Obstacle::Kind::DevicesWithheld) return;
    if (reasons::isTransient(report_.reason) && ++status_.retries <= context_.spec.retries) return;
    auto doubt = obstacle->cause;
    if (report_.verdict == Verdict::Passed) {
      doubt.message.insert(0, "a health test found no fault, but ");
    } else {
      doubt = {report_.reason,
               "its device plugin withholds devices, and a health test ended: " + cause().message};
    }
    concludeInconclusive(member_, doubt);
  }

  void recordGroupFailure() {
    keepTrace();
    const bool isWrong = !outcome_.wrongAnswer.empty();
    judgeGroupRun(context_, member_, run_,
                  {isWrong ? Symptom::Wrong : Symptom::Unfinished,
                   {isWrong ? outcome_.wrongAnswer : report_.reason, cause().message}});
  }

  void recordCrash() {
    auto& tally = store();
    ++tally.unfinished;
    tally.owed += std::min(kMostRunsOwed, context_.test(run_.step).iterations - 1);
    warn(member_, run_.test, 1,
         {.reason = reasons::kRunDidNotFinish,
          .message = fmt::format("a run of {} did not finish: {}", run_.test, cause().message)});
  }

  void recordDoubt() {
    const bool isExcused = reasons::isExcused(report_.reason);
    const bool isTransient = reasons::isTransient(report_.reason);
    const bool goesOn = isForOthers()
                            ? isExcused || isTransient || !outcome_.isOwn
                            : isExcused || (isTransient && ++status_.retries <= context_.spec.retries);
    if (run_.groupSize == 1 || !goesOn) {
      store();
    } else {
      keepTrace();
    }
    if (report_.reason == reasons::kPartnerFailed) {
      warn(member_, run_.test, run_.groupSize,
           {.reason = report_.reason,
            .message = fmt::format("a run of {} was lost to another node: {}", run_.test, cause().message)});
    }
    if (goesOn) return;
    closeStep(context_, member_, run_.step, run_.groupSize, cause());
    if (status_.inquiry) abandonInquiry(context_, member_, "its trial ended with " + report_.reason);
  }

  const Context& context_;
  CampaignNode& member_;
  ResultProgress& status_;
  CurrentRun run_;
  Outcome outcome_;
  ResultDocument& report_;
};

}  // namespace

void recordRun(const Context& context, CampaignNode& member, Outcome outcome) {
  outcome.report = withoutSecrets(context.spec, std::move(outcome.report));
  Recorder{context, member, std::move(outcome)}.record();
}

void keepEvidence(ResultProgress& status, StepTally& tally, const ResultDocument& document) {
  // A comparison with other nodes may have overruled the document.
  if (tally.verdict == document.verdict && !tally.closed)
    tally.cause.message = head(document.message, kMessageBytes);
  // A log does not know its pod's image.
  auto parameters = document.parameters;
  if (const auto image = tally.parameters->find("image"); image != tally.parameters->end())
    parameters.insert(*image);
  tally.parameters = std::move(parameters);
  tally.abridged = document.abridged;
  status.newEvidence.push_back(evidenceIn(document, tally.test, tally.groupSize));
  if (tally.groupSize == 1 && !document.inventory.empty()) {
    auto inventory = *status.inventory;
    updateInventory(inventory, document.inventory);
    status.inventory = std::move(inventory);
  }
  if (document.verdict != Verdict::Passed) status.logExcerpt = tail(document.log, kLogBytes);
}

}  // namespace burnin
