#include "core/campaign/isolate/sides.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/api/reasons.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/rules/common_cause.hpp"

namespace burnin {
namespace {

/// Of passes and of failures each. A fault that strikes half of its runs repeats them all once in 256 times.
constexpr int kRepeats = 4;
/// A neighbour may never be free.
constexpr size_t kMostTrialsWithoutNeighbours = 12;

int repeatsIn(const std::map<std::string, int>& runs) {
  int repeats = 0;
  for (const auto& [partner, count] : runs) repeats += count - 1;
  return repeats;
}

std::string namesIn(const std::map<std::string, int>& runs) {
  std::vector<std::string_view> names;
  names.reserve(runs.size());
  for (const auto& [partner, count] : runs) names.push_back(partner);
  return fmt::format("{}", fmt::join(names, ", "));
}

}  // namespace

bool mayBeCutOff(const Context& context, const CampaignNode& suspect) {
  const auto& inquiry = *suspect.status().inquiry;
  return suspect.node != nullptr && !hasDomain(context, suspect) && !isWrongItself(context, inquiry) &&
         context.campaign.status.summary.total > 2 * kFewestAlike;
}

std::vector<std::string> untriedNeighbours(const Context& context, const CampaignNode& suspect) {
  const auto& inquiry = *suspect.status().inquiry;
  if (!mayBeCutOff(context, suspect) || inquiry.trials.size() >= kMostTrialsWithoutNeighbours) return {};
  const Step pairs{context.step(inquiry.step).test, 2};
  const auto couldRun = [&](const Result* other) {
    const auto& status = other->status;
    return other->spec.product == suspect.result->spec.product && !awaitsDomain(status) &&
           !hasLeft(status, pairs) &&
           (!status.verdict || (status.verdict != Verdict::Failed && isThrough(context, status)));
  };
  std::vector<std::string> names;
  const auto addFirstOf = [&](const auto& begin, const auto& end) {
    const auto found = std::find_if(begin, end, couldRun);
    if (found == end) return;
    const auto& name = (*found)->spec.node;
    const bool wasItsPair = inquiry.groupSize == 2 && std::ranges::count(inquiry.partners, name) > 0;
    if (!wasItsPair && std::ranges::count(inquiry.trials, name, &Trial::partner) == 0) names.push_back(name);
  };
  const auto& results = context.index.resultsByCampaign[context.campaign.meta.uid];
  const auto own = results.begin() + suspect.seat;
  addFirstOf(std::reverse_iterator{own}, results.rend());
  addFirstOf(own + 1, results.end());
  return names;
}

Sides::Sides(const Context& context, const CampaignNode& suspect) : context_(context), suspect_(suspect) {
  if (!mayBeCutOff(context, suspect)) return;
  for (const auto& trial : suspect.status().inquiry->trials) {
    if (trial.symptom == Symptom::None) ++passed_[trial.partner];
    if (trial.partnerProven && isUnexplained(context, trial)) ++failed_[trial.partner];
  }
}

bool Sides::mayBeSplit() const {
  return !passed_.empty() && failed_.size() > 1 &&
         std::ranges::none_of(failed_, [&](const auto& entry) { return passed_.contains(entry.first); });
}

bool Sides::isSplit() const {
  return mayBeSplit() && std::min(repeatsIn(passed_), repeatsIn(failed_)) >= kRepeats;
}

const std::map<std::string, int>& Sides::toRepeat() const {
  return repeatsIn(passed_) <= repeatsIn(failed_) ? passed_ : failed_;
}

SharedFault Sides::fault() const {
  return {
      .id =
          fmt::format("{}/{}/", context_.test(suspect_.status().inquiry->step).name, reasons::kNetworkSplit),
      .cause = {reasons::kNetworkSplit,
                fmt::format("{} passes with {} and fails with {}, which points at the network between them",
                            suspect_.name(), namesIn(passed_), namesIn(failed_))}};
}

}  // namespace burnin
