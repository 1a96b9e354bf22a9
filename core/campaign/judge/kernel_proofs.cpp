#include "core/campaign/judge/kernel_proofs.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/formats/lines.hpp"
#include "core/formats/sdc_names.hpp"

namespace burnin {
namespace {

std::string parameterOf(const StepTally& tally, const char* name) {
  const auto found = tally.parameters->find(name);
  return found == tally.parameters->end() ? "" : found->second;
}

/// The parameter that names its wrong device; null if it has nothing to be borne out.
const char* errorOf(const StepTally& tally) {
  if (tally.cause.reason == reasons::kBackendUnreliable &&
      !parameterOf(tally, sdc::kUnwitnessedParameter).empty())
    return sdc::kUnwitnessedParameter;
  return tally.verdict == Verdict::Passed && !parameterOf(tally, sdc::kSetAsideParameter).empty()
             ? sdc::kSetAsideParameter
             : nullptr;
}

/// Like nodes do the same cases in the same order, but the faster get further.
bool hasDoneItsCase(const ResultStatus& theirs, const StepTally& own) {
  const auto iteration = numberIn<double>(parameterOf(own, sdc::kIterationParameter)).value_or(0);
  return iteration == 0 || std::ranges::any_of(theirs.measurements.unpack(), [&](const auto& each) {
           return each.name == "iterations" && each.test == own.test && each.value > iteration;
         });
}

/// Of the nodes with one platform.
struct Testimony {
  int right = 0;
  int wrong = 0;
  int outstanding = 0;
};

Testimony gatherTestimony(const Context& context, const CampaignNodes& members, int model,
                          const StepTally& own) {
  const auto platform = parameterOf(own, sdc::kPlatformParameter);
  const auto* error = errorOf(own);
  Testimony testimony;
  for (const auto* member : members) {
    const auto* tally = tallyOf(member->status(), own.test, 1);
    // The parameter outlasts a verdict, so that judging one node does not change the count for the next.
    const bool wasWrong = tally != nullptr && !parameterOf(*tally, error).empty();
    if (wasWrong || (tally != nullptr && tally->passes > 0)) {
      if (parameterOf(*tally, sdc::kPlatformParameter) != platform) continue;
      testimony.wrong += wasWrong ? 1 : 0;
      testimony.right += !wasWrong && hasDoneItsCase(member->status(), own) ? 1 : 0;
    } else if (member->model == model && isHeadingFor(context, member->status(), {own.lap, own.step})) {
      ++testimony.outstanding;
    }
  }
  return testimony;
}

void bearOut(const Context& context, CampaignNode& member, StepTally& tally) {
  const auto* proof = "like nodes with the same software got right what this one did not";
  if (tally.verdict != Verdict::Passed) {
    return failStep(context, member, tally,
                    {parameterOf(tally, sdc::kUnwitnessedParameter), reasons::kDataCorruption,
                     fmt::format("{}: {}", proof, tally.cause.message)});
  }
  closeStep(context, member, tally.step, 1,
            {reasons::kBackendUnreliable,
             fmt::format("{}, on {}, but in a kernel whose library is known to be faulty", proof,
                         parameterOf(tally, sdc::kSetAsideParameter))});
}

void applyTestimony(const Context& context, CampaignNode& member, size_t index, const Testimony& testimony) {
  // A fault of the software may spare some nodes, so the right ones must outnumber the other wrong ones.
  const int lead = testimony.right - (testimony.wrong - 1);
  if (lead > testimony.outstanding) {
    bearOut(context, member, member.edit().runs[index]);
  } else if (lead + testimony.outstanding > 0 && member.next.kind == NextTask::Kind::Verdict) {
    member.next = {};
  }
}

}  // namespace

void applyKernelProofs(const Context& context, const CampaignNodes& members) {
  std::map<std::tuple<int, int, std::string, std::string>, Testimony> testimonies;
  for (auto* member : members) {
    for (size_t i = 0; i < member->status().runs.size() && !member->status().verdict; ++i) {
      const auto& tally = member->status().runs[i];
      const auto* error = errorOf(tally);
      // A run that is under way on it ends first.
      if (error == nullptr || member->node == nullptr || member->status().current) continue;
      const auto [entry, isNew] =
          testimonies.try_emplace({member->model, tally.step, parameterOf(tally, sdc::kPlatformParameter),
                                   error + parameterOf(tally, sdc::kIterationParameter)});
      if (isNew) entry->second = gatherTestimony(context, members, member->model, tally);
      applyTestimony(context, *member, i, entry->second);
    }
  }
}

}  // namespace burnin
