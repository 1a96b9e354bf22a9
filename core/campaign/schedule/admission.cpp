#include "core/campaign/schedule/admission.hpp"

#include <algorithm>

#include "core/campaign/model/fabric.hpp"
#include "core/campaign/model/progress.hpp"

namespace burnin {

std::vector<CreateWorkload> sampleWorkloads(const Context& context, const std::vector<CampaignNodes>& pools) {
  std::vector<CreateWorkload> samples;
  for (const auto& pool : pools) {
    std::set<std::pair<const Test*, int>> seen;
    for (int step = 0; step < context.stepCount(); ++step) {
      const auto& test = context.test(step);
      const int size = std::min(context.step(step).groupSize, 2);
      const CampaignNodes group(static_cast<size_t>(size), pool.front());
      if (std::ssize(pool) < size || !seen.emplace(&test, size).second ||
          !hasWorkIn(context, *pool.front(), test, size))
        continue;
      samples.push_back({.campaign = context.campaign.meta,
                         .spec = context.campaign.spec,
                         .run = {.name = "burnin-sample",
                                 .step = step,
                                 .test = test.name,
                                 .kind = size > 1 ? WorkloadKind::Job : WorkloadKind::Pod,
                                 .groupSize = size},
                         .nodes = std::vector<std::string>(group.size(), pool.front()->name()),
                         .inputs = {.devices = hardwareOf(context, *pool.front()).devices},
                         .attachments = attachmentsOf(context, test, group)});
    }
  }
  return samples;
}

std::optional<TryPods> admissionToTry(const Context& context, const CampaignNodes& members,
                                      const std::vector<CampaignNodes>& pools) {
  const auto hasBegun = [](const CampaignNode* member) { return member->status().runsStarted > 0; };
  if (!context.observed.triesPods || context.observed.admissions.contains(context.campaign.meta.uid) ||
      std::ranges::any_of(members, hasBegun))
    return std::nullopt;
  auto samples = sampleWorkloads(context, pools);
  std::erase_if(samples, [&](const CreateWorkload& sample) {
    const auto& asks = context.test(sample.run.step).asks;
    return !asks.locksMemory.value_or(sample.attachments.hasRdma) && asks.readsKernelLog != true &&
           !asks.hostNetwork;
  });
  if (samples.empty()) return std::nullopt;
  return {{context.campaign.meta, std::move(samples)}};
}

}  // namespace burnin
