#include "cli/report/shared_faults.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/report/coverage.hpp"
#include "core/api/reasons.hpp"

namespace burnin::cli {
namespace {

/// Whether a later campaign shows that a finding's fault is gone.
class Disproof {
 public:
  Disproof(const StoredCampaign& campaign, const SharedFinding& finding, const StoredCampaign& later)
      : campaign_(campaign), finding_(finding), later_(later) {}

  bool passesItsNodes() const {
    const auto passesIfAffected = [&](const StoredResult& earlier) {
      const bool isAffected =
          std::ranges::count(finding_.nodes, earlier.spec.node) > 0 ||
          std::ranges::count(earlier.status.sharedFaults, finding_.test, &SharedFault::test) > 0;
      return !isAffected || passesAgain(earlier);
    };
    return !finding_.nodes.empty() && later_.status.findings.empty() &&
           std::ranges::all_of(campaign_.results, passesIfAffected);
  }

  /// Nodes behind a bad uplink pass among themselves. Empty if the way to the others was tested too.
  std::string whatItLeftOut() const {
    std::string domain;
    bool liesOnTheWayOut = false;
    for (const auto& earlier : campaign_.results) {
      for (const auto& fault : earlier.status.sharedFaults) {
        if (!isOfTheWayOut(fault, earlier)) continue;
        if (!fault.domain.empty() && hasCrossed(earlier, fault.domain)) return "";
        liesOnTheWayOut = true;
        domain = fault.domain;
      }
    }
    if (!liesOnTheWayOut) return "";
    if (!domain.empty()) return "no group that passed is known to reach out of " + domain;
    const auto isMissing = [&](const StoredResult& earlier) {
      return earlier.status.verdict == Verdict::Passed && !passesAgain(earlier);
    };
    return std::ranges::any_of(campaign_.results, isMissing)
               ? "no label says where the fault lies, so all nodes must run again"
               : "";
  }

 private:
  bool passesAgain(const StoredResult& earlier) const {
    const auto* result = later_.resultOf(earlier.spec.node);
    if (result == nullptr || result->status.verdict != Verdict::Passed) return false;
    const Attempt attempt{&later_, result};
    return std::ranges::count(testsLeft(campaign_, {&attempt, 1}), finding_.test) == 0;
  }

  /// Other findings name the nodes at both ends.
  bool isOfTheWayOut(const SharedFault& fault, const StoredResult& earlier) const {
    const auto& reason = finding_.cause.reason;
    return fault.groupSize > 1 && fault.test == finding_.test && fault.cause.reason == reason &&
           std::ranges::count(finding_.nodes, earlier.spec.node) > 0 &&
           (reason == reasons::kDomainFault || reason == reasons::kNodeOrUplink ||
            reason == reasons::kNetworkSplit);
  }

  bool hasCrossed(const StoredResult& earlier, const std::string& domain) const {
    const auto* result = later_.resultOf(earlier.spec.node);
    return result != nullptr && std::ranges::any_of(result->status.crossings, [&](const Crossing& crossing) {
             return crossing.test == finding_.test && domain.starts_with(crossing.key + "=");
           });
  }

  const StoredCampaign& campaign_;
  const SharedFinding& finding_;
  const StoredCampaign& later_;
};

}  // namespace

void addSharedFaults(Report& report, const StoredCampaign& campaign) {
  const auto& all = report.sources->campaigns;
  for (const auto& finding : campaign.status.findings) {
    auto& entry = report.findings.emplace_back(CampaignFinding{&campaign, &finding});
    std::string note;
    for (const auto* later = &campaign + 1; later != all.data() + all.size() && entry.clearedBy.empty();
         ++later) {
      const Disproof disproof{campaign, finding, *later};
      if (!later->spec || later->spec->retest || !disproof.passesItsNodes()) continue;
      if (const auto gap = disproof.whatItLeftOut(); !gap.empty()) {
        note = fmt::format("campaign {} does not clear {}: {}", later->meta.name, finding.cause.reason, gap);
      } else {
        entry.clearedBy = later->meta.name;
      }
    }
    if (entry.clearedBy.empty() && !note.empty()) report.notes.push_back(note);
  }
}

}  // namespace burnin::cli
