#include "workload-images/worker/training/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/api/text.hpp"
#include "core/formats/training_names.hpp"
#include "workload-images/worker/tool_death.hpp"
#include "workload-images/worker/training/speed.hpp"

namespace burnin::worker {
namespace {

/// Such as "driver is 570.1, not 580.2".
std::vector<std::string> differences(const Identity& own, const Identity& other) {
  std::vector<std::string> found;
  for (const auto& [name, value] : own) {
    if (other.contains(name) && other.at(name) != value)
      found.push_back(fmt::format("{} is '{}', not '{}'", name, value, other.at(name)));
  }
  return found;
}

std::optional<Inconclusive> unlikeRanks(const Transcript& transcript) {
  for (const auto& rank : transcript.ranks()) {
    if (!rank.start || rank.start->identity == transcript.identity()) continue;
    return {
        {reasons::kUnlikeRanks,
         fmt::format("the ranks cannot be compared: for {} on {}, {}", rank.start->device, rank.start->node,
                     fmt::join(differences(rank.start->identity, transcript.identity()), "; "))}};
  }
  return std::nullopt;
}

bool failsToRepeat(const RankStory& rank) { return rank.start && !rank.start->repeats; }

/// Why some rank did not train to its end.
std::optional<Inconclusive> whyUnfinished(const Training& training) {
  const auto& [transcript, run] = training;
  if (transcript.obstacle()) return transcript.obstacle();
  if (run.endedEarly) return run.endedEarly;
  if (!run.exit.succeeded()) return toolDeath("training", run, transcript.cause());
  if (std::ranges::any_of(transcript.ranks(), failsToRepeat)) {
    return {{reasons::kNotDeterministic,
             "one batch gave different gradients twice, so this model and precision prove "
             "nothing here; choose others"}};
  }
  const auto& ranks = transcript.ranks();
  const auto silent = std::ranges::find_if(ranks, [](const RankStory& rank) { return !rank.end; });
  if (silent == ranks.end()) return std::nullopt;
  return {{reasons::kNoEvidence,
           fmt::format("rank {} of {} did not report its end", silent - ranks.begin(), ranks.size())}};
}

std::string describe(const Dissent& dissent) {
  const auto& own = dissent.own;
  const char* part = own.weights != dissent.right.weights       ? "weights differ"
                     : own.gradients != dissent.right.gradients ? "gradients differ"
                                                                : "earlier fingerprints differ";
  std::string others = "the reference's";
  if (dissent.basis == Dissent::Basis::Majority)
    others = fmt::format("those on which {} ranks agree", dissent.agreeing);
  if (dissent.basis == Dissent::Basis::Repetition) others = "those that a second training bore out";
  return fmt::format("at step {}, rank {}'s {} from {}{}", own.step, dissent.rank, part, others,
                     own.finite ? "" : ", and are not finite");
}

class Judge {
 public:
  explicit Judge(const TrainingOutcome& outcome)
      : outcome_(outcome),
        options_(outcome.options),
        transcript_(outcome.first.transcript),
        tally_(transcript_.tally()) {}

  ResultDocument document() const {
    auto document = verdict();
    document.parameters = transcript_.identity();
    if (!options_.fault.empty()) document.parameters["inject"] = options_.fault;
    // A group's devices are reported by their own nodes.
    if (!isGroup()) document.devices = devices(document.verdict == Verdict::Passed);
    document.log = outcome_.first.run.log;
    return document;
  }

 private:
  bool isGroup() const { return outcome_.nodes > 1; }

  ResultDocument verdict() const {
    if (const auto unlike = unlikeRanks(transcript_)) return unlike->document();
    if (auto findings = culprits(); !findings.empty()) return failure(std::move(findings));
    if (!tally_.offReference().empty()) return offReference();
    if (!tally_.unsettled().empty()) return unsettled();
    if (const auto doubt = whyUnfinished(outcome_.first)) return doubt->document();
    if (const auto doubt = whyUnproven()) return doubt->document();
    return pass();
  }

  Finding findingOn(int rank, uint64_t step, const std::string& message) const {
    const auto& start = transcript_.ranks().at(rank).start.value();
    Finding finding{.device = isGroup() ? start.device + training::kDeviceOnNode + start.node : start.device,
                    .reason = reasons::kDataCorruption,
                    .message = message,
                    .details = {{"rank", std::to_string(rank)},
                                {"step", std::to_string(step)},
                                {"seed", std::to_string(options_.seed)}}};
    if (!start.uuid.empty()) finding.details["uuid"] = start.uuid;
    return finding;
  }

  /// The ranks' prints at the unsettled step of the second training; empty unless all got there.
  Prints repeatedPrints() const {
    Prints prints;
    for (int rank = 0; outcome_.second && rank < std::ssize(transcript_.ranks()); ++rank) {
      prints[rank] = outcome_.second->transcript.tally().latest(rank);
      if (prints[rank].step != tally_.unsettled().begin()->second.step) return {};
    }
    return prints;
  }

  std::vector<Finding> culprits() const {
    std::vector<Finding> findings;
    const auto& ranks = transcript_.ranks();
    const auto repeating =
        std::ranges::count_if(ranks, [](const RankStory& rank) { return rank.start && rank.start->repeats; });
    for (int rank = 0; rank < std::ssize(ranks) && 2 * repeating > std::ssize(ranks); ++rank) {
      if (!failsToRepeat(ranks[rank])) continue;
      findings.push_back(
          findingOn(rank, 0,
                    fmt::format("rank {} got different gradients from one batch twice, and {} others did not",
                                rank, repeating)));
    }
    auto dissents = tally_.dissents();
    if (dissents.empty()) dissents = dissentsAfterRepeating(tally_.unsettled(), repeatedPrints());
    for (const auto& dissent : dissents) {
      findings.push_back(findingOn(dissent.rank, dissent.own.step, describe(dissent)));
      findings.back().details.insert({{"fingerprint", dissent.own.chain}, {"expected", dissent.right.chain}});
    }
    return findings;
  }

  static ResultDocument failure(std::vector<Finding> findings) {
    const auto& first = findings.front();
    auto message = first.device.empty() ? first.message : fmt::format("{}: {}", first.device, first.message);
    if (findings.size() > 1) message += fmt::format(" (and {} more)", findings.size() - 1);
    return {.verdict = Verdict::Failed,
            .reason = reasons::kDataCorruption,
            .message = message,
            .findings = std::move(findings)};
  }

  /// Ranks that train together share any damage, so none of them can be named.
  ResultDocument failureOfAll(const Prints& prints, const std::string& message) const {
    const auto step = prints.begin()->second.step;
    // A launcher's finding without a node would be held against its own.
    if (isGroup())
      return {.verdict = Verdict::Failed, .reason = reasons::kDataCorruption, .message = message};
    if (options_.isDistributed() && prints.size() > 1)
      return failure({{.reason = reasons::kDataCorruption,
                       .message = message,
                       .details = {{"step", std::to_string(step)}}}});
    std::vector<Finding> findings;
    for (const auto& [rank, print] : prints) findings.push_back(findingOn(rank, step, message));
    return failure(std::move(findings));
  }

  ResultDocument offReference() const {
    const auto& print = tally_.offReference().begin()->second;
    return failureOfAll(
        tally_.offReference(),
        fmt::format("at step {}, the fingerprint is {} and that of the reference {} is {}", print.step,
                    print.chain, options_.reference, tally_.reference().at(print.step)));
  }

  ResultDocument unsettled() const {
    const auto& prints = tally_.unsettled();
    const auto step = prints.begin()->second.step;
    const auto isFinite = [](const auto& entry) { return entry.second.finite; };
    const bool isTie = std::ranges::any_of(prints, isFinite);
    const auto problem =
        isTie ? fmt::format("at step {}, {} ranks differ with no majority", step, prints.size())
              : fmt::format("by step {}, the weights or gradients are not finite", step);
    const auto again = repeatedPrints();
    if (!isTie && !again.empty() && std::ranges::all_of(again, isFinite))
      return failureOfAll(prints, problem + ", but in a second training they were");
    // Trials with other partners will tell a bad node from a bad setting.
    if (isGroup()) return failureOfAll(prints, problem);
    if (const auto doubt = outcome_.second ? whyUnfinished(*outcome_.second) : std::nullopt)
      return Inconclusive(doubt->document().reason,
                          fmt::format("{}; in a second training, {}", problem, doubt->what()))
          .document();
    if (isTie)
      return Inconclusive(reasons::kNoMajority, problem + "; a reference would tell which is wrong")
          .document();
    return Inconclusive(reasons::kNotFinite, problem + "; choose another precision or batchSize").document();
  }

  std::optional<Inconclusive> whyUnproven() const {
    const auto isUntimed = [](const RankStory& rank) {
      return !rank.end || rank.end->timedSteps == 0 || rank.end->computeMs <= 0;
    };
    if (tally_.agreed().empty() || std::ranges::any_of(transcript_.ranks(), isUntimed))
      return {{reasons::kNoEvidence, "the ranks share no fingerprinted step, or timed none"}};
    if (tally_.reference().empty() || tally_.stepsMatchingReference() > 0) return std::nullopt;
    return {{reasons::kNoSharedStep,
             fmt::format("the run shares no step with the reference {}, whose first is {}",
                         options_.reference, tally_.reference().begin()->first)}};
  }

  Finding notComparable() const {
    std::vector<std::string> fewest;
    for (const auto& entry : outcome_.reference.entries) {
      auto found = differences(transcript_.identity(), entry.about);
      if (!found.empty() && (fewest.empty() || found.size() < fewest.size())) fewest = std::move(found);
    }
    return {.reason = reasons::kNotComparable,
            .message = fmt::format("the run is not comparable with the reference {}{}{}", options_.reference,
                                   fewest.empty() ? "" : ": its ", fmt::join(fewest, "; its ")),
            .severity = Severity::Warn};
  }

  ResultDocument pass() const {
    const auto ranks = transcript_.ranks().size();
    const auto agreed = tally_.agreed();
    ResultDocument document{
        .verdict = Verdict::Passed,
        .message = fmt::format("{} up to step {}",
                               ranks > 1 ? fmt::format("{} ranks agree", ranks) : "one rank trained",
                               agreed.rbegin()->first),
        .measurements = speedOf(transcript_.ranks()),
        .fingerprints = Fingerprints{keyOf(transcript_.identity()), agreed}};
    if (tally_.stepsMatchingReference() > 0) {
      document.message += fmt::format(", as in the reference {}", options_.reference);
      document.measurements["referenceSteps"] = static_cast<double>(tally_.stepsMatchingReference());
    } else if (!options_.reference.empty()) {
      document.findings.push_back(notComparable());
    }
    return document;
  }

  std::vector<DeviceReport> devices(bool areTimed) const {
    std::vector<DeviceReport> reports;
    for (const auto& [start, end] : transcript_.ranks()) {
      if (!start) continue;
      auto& report = reports.emplace_back(
          DeviceReport{start->device, head(start->identity.at("hardware"), kMaxIdentityBytes), start->uuid});
      if (areTimed && end) report.measurements = speedOf(*start, *end);
      report.measurements.erase("fingerprintPercent");
      // Ranks that train together all take as long as the slowest, so a limit would name any of them.
      if (options_.isDistributed()) report.measurements.erase("stepTimeMs");
    }
    return reports;
  }

  const TrainingOutcome& outcome_;
  const TrainingOptions& options_;
  const Transcript& transcript_;
  const Tally& tally_;
};

}  // namespace

std::optional<uint64_t> stepToRepeat(const Training& training) {
  const auto& tally = training.transcript.tally();
  if (tally.unsettled().empty() || !tally.dissents().empty() || training.run.endedEarly ||
      unlikeRanks(training.transcript)) {
    return std::nullopt;
  }
  return tally.unsettled().begin()->second.step;
}

ResultDocument judgeTraining(const TrainingOutcome& outcome) { return Judge(outcome).document(); }

}  // namespace burnin::worker
