#include "core/campaign/judge/kernel_proofs.hpp"

#include <fmt/core.h>

#include "core/api/reasons.hpp"
#include "core/campaign/model/progress.hpp"
#include "core/campaign/verdict/transitions.hpp"
#include "core/formats/sdc_names.hpp"

namespace burnin {
namespace {

std::string parameterOf(const StepTally& tally, const char* name) {
  const auto found = tally.parameters->find(name);
  return found == tally.parameters->end() ? "" : found->second;
}

/// The parameter outlasts a failure, so that failing one node does not change the count for the next.
bool wasUnwitnessed(const StepTally& tally) {
  return !parameterOf(tally, sdc::kUnwitnessedParameter).empty();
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
  Testimony testimony;
  for (const auto* member : members) {
    const auto* tally = tallyOf(member->status(), own.test, 1);
    if (tally != nullptr && (wasUnwitnessed(*tally) || tally->passes > 0)) {
      if (parameterOf(*tally, sdc::kPlatformParameter) != platform) continue;
      ++(wasUnwitnessed(*tally) ? testimony.wrong : testimony.right);
    } else if (member->model == model && isHeadingFor(context, member->status(), {own.lap, own.step})) {
      ++testimony.outstanding;
    }
  }
  return testimony;
}

void applyTestimony(const Context& context, CampaignNode& member, size_t index, const Testimony& testimony) {
  // A fault of the software may spare some nodes, so the right ones must outnumber the other wrong ones.
  const int lead = testimony.right - (testimony.wrong - 1);
  if (lead > testimony.outstanding) {
    auto& tally = member.edit().runs[index];
    const auto message = fmt::format("like nodes with the same software got right what this one did not: {}",
                                     tally.cause.message);
    failStep(context, member, tally,
             {parameterOf(tally, sdc::kUnwitnessedParameter), reasons::kDataCorruption, message});
  } else if (lead + testimony.outstanding > 0 && member.next.kind == NextTask::Kind::Verdict) {
    member.next = {};
  }
}

}  // namespace

void applyKernelProofs(const Context& context, const CampaignNodes& members) {
  std::map<std::tuple<int, int, std::string>, Testimony> testimonies;
  for (auto* member : members) {
    for (size_t i = 0; i < member->status().runs.size() && !member->status().verdict; ++i) {
      const auto& tally = member->status().runs[i];
      if (tally.cause.reason != reasons::kBackendUnreliable || !wasUnwitnessed(tally)) continue;
      // A run that is under way on it ends first.
      if (member->node == nullptr || member->status().current) continue;
      const auto [entry, isNew] =
          testimonies.try_emplace({member->model, tally.step, parameterOf(tally, sdc::kPlatformParameter)});
      if (isNew) entry->second = gatherTestimony(context, members, member->model, tally);
      applyTestimony(context, *member, i, entry->second);
    }
  }
}

}  // namespace burnin
