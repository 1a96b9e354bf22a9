#include "core/campaign/model/run_inputs.hpp"

#include <fmt/core.h>

#include "core/api/digest.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin {

uint64_t seedOf(const Context& context, int step, int passes) {
  const auto first = digest(fmt::format("{}/{}", context.campaign.meta.uid, step));
  return passes == 0 ? first : digest(fmt::format("{}/{}", first, passes));
}

std::string drilledFault(const Context& context, const CampaignNode& member, int step) {
  const auto& drill = context.spec.drill;
  const bool drilled =
      drill && drill->node == member.name() && context.test(step).kind->canInject(drill->fault);
  return drilled ? drill->fault : "";
}

RunInputs inputsOf(const Context& context, const CampaignNode& member, int step) {
  const auto& run = member.status().current;
  const auto* tally = tallyOf(member.status(), context.test(step).name, run ? run->groupSize : 1);
  return {.devices = hardwareOf(context, member).devices,
          .seed = seedOf(context, step, tally != nullptr ? tally->passes : 0),
          .fault = drilledFault(context, member, step)};
}

}  // namespace burnin
