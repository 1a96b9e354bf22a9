#include "cli/report/node_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/report/coverage.hpp"
#include "cli/report/facts.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

bool holds(const std::vector<DeviceReport>& devices, const DeviceReport& device) {
  return std::ranges::any_of(devices, [&](const DeviceReport& each) { return isSameGpu(each, device); });
}

/// The first of `present` that sits where `attempt` saw another GPU.
const DeviceReport* newSince(const Attempt& attempt, const std::vector<DeviceReport>& present) {
  const auto seen = gpusOf(*attempt.result);
  const auto found = std::ranges::find_if(present, [&](const DeviceReport& device) {
    return !holds(seen, device) && std::ranges::count(seen, device.name, &DeviceReport::name) > 0;
  });
  return found == present.end() ? nullptr : &*found;
}

class Judge {
 public:
  Judge(const Sources& sources, NodeSignOff& node) : sources_(sources), node_(node) {}

  std::vector<DeviceReport> judge() {
    findMachine();
    const auto& latest = node_.attempts.back();
    take(latest);
    for (const auto& attempt : node_.attempts) {
      if (attempt.ofThisMachine && attempt.ended(Verdict::Passed)) take(attempt);
    }
    for (const auto& attempt : node_.attempts) {
      if (sources_.named.contains(attempt.name())) require(attempt);
    }
    for (auto& attempt : node_.attempts) {
      if (!attempt.ofThisMachine || !attempt.ended(Verdict::Failed)) continue;
      attempt.clearedBy = disproofOf(attempt);
      if (attempt.clearedBy.empty()) take(attempt);
    }
    return present_;
  }

 private:
  Attempts after(const Attempt& attempt) const {
    return {&attempt + 1, node_.attempts.data() + node_.attempts.size()};
  }

  /// A Node that was registered anew is the same machine if it has any of the same GPUs.
  void findMachine() {
    std::set<std::string> uids;
    for (auto attempt = node_.attempts.rbegin(); attempt != node_.attempts.rend(); ++attempt) {
      const auto& uid = attempt->result->spec.nodeUid;
      const auto seen = gpusOf(*attempt->result);
      attempt->ofThisMachine =
          uid.empty() || uids.empty() || uids.contains(uid) ||
          std::ranges::any_of(seen, [&](const auto& each) { return holds(present_, each); });
      if (!attempt->ofThisMachine) continue;
      if (!uid.empty()) uids.insert(uid);
      node_.underLoad += attempt->result->status.timeUnderLoad;
      if (node_.model.empty()) node_.model = modelOf(*attempt->result);
      for (const auto& device : seen) {
        if (!holds(present_, device) && std::ranges::count(present_, device.name, &DeviceReport::name) == 0)
          present_.push_back(device);
      }
    }
  }

  void take(const Attempt& attempt) {
    node_.verdict = attempt.verdict();
    node_.cause = attempt.cause();
    node_.drill = attempt.result->status.drill;
    if (node_.attempts.size() > 1) node_.cause.message.insert(0, "campaign " + attempt.name() + ": ");
  }

  bool speaksForNow(const Attempt& attempt) const {
    return attempt.ofThisMachine && newSince(attempt, present_) == nullptr;
  }

  /// The machine, with the GPUs that it has now, has to have passed all the tests of the attempt's campaign.
  void require(const Attempt& attempt) {
    if (attempt.ended(Verdict::Passed) && speaksForNow(attempt)) return;
    // What did not run casts no doubt on an earlier pass.
    const auto* first = attempt.ended(Verdict::Untested) ? node_.attempts.data() : &attempt;
    std::vector<Attempt> valid;
    for (const auto& each : node_.attempts) {
      if (&each >= first && speaksForNow(each)) valid.push_back(each);
    }
    const bool passedSince =
        std::ranges::any_of(valid, [](const Attempt& each) { return each.ended(Verdict::Passed); });
    const auto left = testsLeft(*attempt.campaign, valid);
    if (passedSince && left.empty()) return noteSmallerGroups(*attempt.campaign, valid);
    const bool isOwnDoubt = !attempt.ended(Verdict::Passed) && !attempt.ended(Verdict::Failed);
    if (attempt.ofThisMachine && isOwnDoubt && !passedSince) {
      take(attempt);
      if (hasRun()) node_.verdict = Verdict::Inconclusive;
      return;
    }
    node_.verdict = hasRun() ? Verdict::Inconclusive : Verdict::Untested;
    node_.cause = {reasons::kTestsMissing,
                   fmt::format("{}it has not passed {} of campaign {}", whatChanged(attempt),
                               left.empty() ? "all the tests" : listed(left, 6), attempt.name())};
    node_.drill = false;
  }

  void noteSmallerGroups(const StoredCampaign& campaign, const std::vector<Attempt>& valid) {
    const auto largestOf = [](const Result& result) {
      return result.status.runs.empty()
                 ? 0
                 : std::ranges::max_element(result.status.runs, {}, &StepTally::groupSize)->groupSize;
    };
    int own = 0;
    int others = 0;
    for (const auto& attempt : valid) own = std::max(own, largestOf(*attempt.result));
    for (const auto& result : campaign.results) others = std::max(others, largestOf(result));
    if (own == 2 && others > own)
      node_.notes.push_back(fmt::format("it was retested in pairs, where campaign {} ran groups of up to {}",
                                        campaign.meta.name, others));
    if (own > 2 && others > own)
      node_.notes.push_back(fmt::format("it passed in groups of up to {}, where campaign {} ran {}", own,
                                        campaign.meta.name, others));
  }

  bool hasRun() const {
    return std::ranges::any_of(node_.attempts, [](const Attempt& each) {
      return each.ofThisMachine && each.verdict() != Verdict::Untested;
    });
  }

  std::string whatChanged(const Attempt& attempt) const {
    if (!attempt.ofThisMachine) return "it is another machine now, and ";
    const auto* device = newSince(attempt, present_);
    return device == nullptr ? "" : fmt::format("since {} was replaced, ", device->name);
  }

  /// Without a finding that names one, every GPU is suspect.
  bool areBlamedGone(const Attempt& failure) const {
    const auto seen = gpusOf(*failure.result);
    const auto isBlamed = [&](const DeviceReport& device) { return blames(*failure.result, device); };
    const bool namesAny = std::ranges::any_of(seen, isBlamed);
    return !seen.empty() && std::ranges::none_of(seen, [&](const DeviceReport& device) {
      return (!namesAny || isBlamed(device)) && holds(present_, device);
    });
  }

  /// The later campaign in which the node passed what it had failed; empty if there is none.
  std::string disproofOf(const Attempt& failure) const {
    const auto& status = failure.result->status;
    const auto failedAt = failure.result->meta.created;
    const bool mayRerun =
        !reasons::isCorruption(status.cause.reason) || status.drill || areBlamedGone(failure) ||
        std::ranges::any_of(node_.releases, [&](const Release& each) { return each.time >= failedAt; });
    for (const auto& later : after(failure)) {
      if (!later.ended(Verdict::Passed)) continue;
      // The operator applies these rules to a retest, for its failure and for those which that one joined.
      const auto& spec = later.campaign->spec;
      const bool isVetted =
          spec && spec->retest && spec->retest->node == node_.name && !spec->retest->resultUid.empty();
      if (isVetted && spec->retest->resultUid == failure.result->meta.uid) return later.name();
      const auto left = testsLeft(*failure.campaign, {&later, 1});
      const auto isLeft = [&](const StepTally& run) {
        return run.verdict == Verdict::Failed && std::ranges::count(left, run.test) > 0;
      };
      const bool namesATest = std::ranges::count(status.runs, Verdict::Failed, &StepTally::verdict) > 0;
      if ((mayRerun || isVetted) && (namesATest ? std::ranges::none_of(status.runs, isLeft) : left.empty()))
        return later.name();
    }
    return "";
  }

  const Sources& sources_;
  NodeSignOff& node_;
  std::vector<DeviceReport> present_;
};

}  // namespace

std::vector<DeviceReport> judgeNode(const Sources& sources, NodeSignOff& node) {
  return Judge{sources, node}.judge();
}

}  // namespace burnin::cli
