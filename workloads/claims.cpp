#include "workloads/claims.hpp"

#include "core/api/digest.hpp"
#include "core/api/json_fields.hpp"
#include "core/campaign/model/vendors.hpp"

namespace burnin::workloads {
namespace {

std::string channelTemplateName(const CreateWorkload& workload) { return workload.run.name + "-imex"; }

}  // namespace

bool claimsGpus(const CreateWorkload& workload) {
  return workload.attachments.claimsGpus && workload.inputs.devices > 0;
}

std::string gpuTemplateName(const CreateWorkload& workload) {
  return "burnin-" + shortDigest(workload.campaign.uid) + "-gpus-" + std::to_string(workload.inputs.devices);
}

nlohmann::json gpuTemplateSpec(const CreateWorkload& workload) {
  nlohmann::json spec;
  spec["spec"]["devices"]["requests"].push_back(
      {{"name", "gpus"}, {"exactly", {{"deviceClassName", kGpuDriver}, {"count", workload.inputs.devices}}}});
  return spec;
}

nlohmann::json computeDomainSpec(const CreateWorkload& workload) {
  return {{"numNodes", workload.nodes.size()},
          {"channel", {{"resourceClaimTemplate", {{"name", channelTemplateName(workload)}}}}}};
}

void addClaims(nlohmann::json& podSpec, const CreateWorkload& workload) {
  const auto claimFrom = [&](const char* name, const std::string& source) {
    podSpec["resourceClaims"].push_back({{"name", name}, {"resourceClaimTemplateName", source}});
  };
  if (claimsGpus(workload)) claimFrom("burnin-gpus", gpuTemplateName(workload));
  if (workload.attachments.hasComputeDomain) claimFrom("burnin-imex", channelTemplateName(workload));
  for (const auto& claim : member(podSpec, "resourceClaims"))
    podSpec["containers"][0]["resources"]["claims"].push_back({{"name", claim.at("name")}});
}

}  // namespace burnin::workloads
